/* Preparing a log for upload. */
#include "base/options.h"

const option_spec scrub_options[] = {
    {{"keep", "COLUMNS", NULL, "Further columns to keep, separated by commas", 0}, OPTION_TEXTS, 0, 0},
    {{"key-file", "FILE", NULL, "The secret behind the pseudonyms (default: a new one for this run)", 0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
