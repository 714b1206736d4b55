/* Serving HTTP. */
#include "base/options.h"

const option_spec http_options[] = {
    {{"listen", "HOST:PORT", NULL, "Answer HTTP requests there; a port alone is on 127.0.0.1", 0},
     OPTION_TEXT,
     0,
     0},
    {{"token-file", "FILE", NULL, "Requests must bring the token that this file holds", 0},
     OPTION_TEXT,
     0,
     0},
    {{"no-token", NULL, NULL, "Listen beyond loopback, and let anyone in", 0}, OPTION_SWITCH, 0, 0},
    {{0}, 0, 0, 0},
};
