/* The repository. */
#include "base/options.h"

const option_spec store_options[] = {
    {{"db", "FILE", NULL, "The repository", 0}, OPTION_TEXT, 0, 0},
    {{"wait", "TIME", "30s", "How long to wait while another process writes to it", 0},
     OPTION_DURATION,
     0,
     864000},
    {{0}, 0, 0, 0},
};
