/* Map and reduce steps for cluster engines. */
#include "base/options.h"

const option_spec engine_options[] = {
    {{"head", "FILE", NULL, "The input is a later piece of this log: take its format and columns", 0},
     OPTION_TEXT,
     0,
     0},
    {{"step", "NAME", NULL, "One job of the paper's chain, or of K-means: see below", 0}, OPTION_TEXT, 0, 0},
    {{"engine", "FOLDER", NULL, "For tacit-hadoop and tacit-spark: hand each pass to the driver there", 0},
     OPTION_TEXT,
     0,
     0},
    {{"load-id", "NAME", NULL, "With --format partial and --db: count this batch once (default: by content)",
      0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
