/* Map and reduce steps for cluster engines. */
#include "base/options.h"

const option_spec partial_options[] = {
    {{"step", "NAME", NULL, "One job of the paper's chain, or of K-means: see below", 0}, OPTION_TEXT, 0, 0},
    {{"engine", "FOLDER", NULL, "For tacit-hadoop and tacit-spark: hand each pass to the driver there", 0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
