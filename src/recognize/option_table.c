/* How evidence becomes answers. */
#include "base/options.h"

const option_spec recognize_options[] = {
    {{"method", "learned|jaccard", "learned", "Our method, or the paper's", 0}, OPTION_CHOICE, 0, 0},
    {{"candidates", "N", NULL, "Candidates kept for each TAC (default with jaccard: 8)", 0},
     OPTION_INTEGER,
     1,
     1000},
    {{"stop-words", "FILE", NULL, "Words to ignore, in place of the built-in list", 0}, OPTION_TEXT, 0, 0},
    {{0}, 0, 0, 0},
};
