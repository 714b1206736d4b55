/* Streams, their window and K-means. */
#include "base/options.h"

const option_spec stream_options[] = {
    {{0}, 0, 0, 0},
};
