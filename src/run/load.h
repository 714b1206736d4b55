/* Reads logs into a repository, one whole file at a time. */
#pragma once

#include "run/inputs.h"
#include "run/update.h"

/* When a file cannot be read, those before it are committed. Otherwise the caller finishes the update. */
bool load_logs(update *into, inputs *all, tacit_error **error);
