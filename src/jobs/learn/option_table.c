/* How logs enter a repository. */
#include "base/options.h"

const option_spec learn_options[] = {
    {{"load-id", "NAME", NULL, "With --format partial and --db: count this batch once (default: by content)",
      0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
