/* Map and reduce steps for cluster engines. */
#include "base/options.h"

const option_spec engine_options[] = {
    {{0}, 0, 0, 0},
};
