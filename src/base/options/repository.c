/* The repository and the jobs that use it. */
#include "base/options.h"

const option_spec repository_options[] = {
    {{0}, 0, 0, 0},
};
