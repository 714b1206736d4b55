/* The repository and the jobs that change it. */
#include "base/options.h"

const option_spec repository_options[] = {
    {{"db", "FILE", NULL, "The repository", 0}, OPTION_TEXT, 0, 0},
    {{"wait", "TIME", "30s", "How long to wait while another process writes to it", 0},
     OPTION_DURATION,
     0,
     864000},
    {{"updates", "N", "1", "Show this many of the last updates", 0}, OPTION_INTEGER, 1, 1e12},
    {{"brand", "NAME", NULL, "The model's brand", 0}, OPTION_TEXT, 0, 0},
    {{0}, 0, 0, 0},
};
