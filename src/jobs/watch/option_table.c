/* Watching a stream. */
#include "base/options.h"

const option_spec watch_options[] = {
    {{"keep-for", "TIME", NULL, "Drop the loads whose rows are all older than this, such as 90d", 0},
     OPTION_DURATION,
     1,
     36500 * 86400.0},
    {{0}, 0, 0, 0},
};
