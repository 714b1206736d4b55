/* How evidence becomes answers. */
#include "base/options.h"

const option_spec method_options[] = {
    {{"method", "learned|jaccard", "learned", "Our method, or the paper's", 0}, OPTION_CHOICE, 0, 0},
    {{"candidates", "N", NULL, "Candidates kept for each TAC (default with jaccard: 8)", 0},
     OPTION_INTEGER,
     1,
     1000},
    {{"stop-words", "FILE", NULL, "Words to ignore, in place of the built-in list", 0}, OPTION_TEXT, 0, 0},
    {{"coverage", "SHARE", "1", "Print only the busiest TACs that hold this share of records", 0},
     OPTION_NUMBER,
     1e-9,
     1},
    {{"misses", NULL, NULL, "List the wrong and missing answers, busiest first, in place of the figures", 0},
     OPTION_SWITCH,
     0,
     0},
    {{0}, 0, 0, 0},
};
