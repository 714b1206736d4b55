/* One request in a log: what a format hands to a task. */
#pragma once

#include "base/imei.h"
#include "base/sketch.h"
#include "base/timestamp.h"

enum { LONGEST_AGENT = 8192, LONGEST_KEY = 256 };

typedef struct record {
    slice key;   /* the TAC, which points into `id`, or the --key column */
    slice agent; /* not yet scrubbed */
    slice hint;  /* Sec-CH-UA-Model, or empty */
    int64_t time;
    imei id; /* its size is 0 when a row has a --key and no IMEI */
    handset_code handset;
    uint16_t row; /* in its batch */
} record;
