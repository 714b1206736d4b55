/* Map and reduce steps for cluster engines. */
#include "base/options.h"

const option_spec engine_options[] = {
    {{"head", "FILE", NULL, "The input is a later piece of this log: take its format and columns", 0},
     OPTION_TEXT,
     0,
     0},
    {{"step", "extract|count-tacs|filter|count-keywords|coefficient", NULL, "One job of the paper's chain",
      0},
     OPTION_CHOICE,
     0,
     0},
    {{"load-id", "NAME", NULL, "With --format partial and --db: count this batch once (default: by content)",
      0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
