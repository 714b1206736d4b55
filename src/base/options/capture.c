/* Packet captures and sessions. */
#include "base/options.h"

const option_spec capture_options[] = {
    {{0}, 0, 0, 0},
};
