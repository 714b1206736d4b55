/* Host names as logs spell them. */
#pragma once

#include "base/memory.h"

/* The name in a URL or a Host header, without the user, the port or a last dot. */
slice host_in(slice cell);
/* Appends a name in lower case, from after the last label that holds an id, is a number or is no label at
 * all, and with eight labels at most. An address leaves nothing. */
void scrub_host(slice name, buffer *out);
