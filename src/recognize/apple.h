/* Apple's hardware identifiers, such as iPhone15,2, and the names that the devices are sold under. */
#pragma once

#include "base/slice.h"

/* "iPhone 14 Pro" for iPhone15,2, in any letter case. NULL for one that is not in the table. */
const char *apple_name(slice identifier);

/* The reverse, ignoring case and punctuation. NULL also for a name that several identifiers share. */
const char *apple_identifier(slice name);

/* "phone", "tablet" or "watch", also for an identifier that is newer than the table. Otherwise NULL. */
const char *apple_type(slice identifier);
