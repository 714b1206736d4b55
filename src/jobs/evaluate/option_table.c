/* Scoring answers. */
#include "base/options.h"

const option_spec evaluate_options[] = {
    {{"misses", NULL, NULL, "List the wrong and missing answers, busiest first, in place of the figures", 0},
     OPTION_SWITCH,
     0,
     0},
    {{0}, 0, 0, 0},
};
