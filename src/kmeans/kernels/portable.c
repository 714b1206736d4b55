/* The compiler's own vectors of four, which become SSE2 or NEON. */
#include "kmeans/kernels/kernels.h"

#define TARGET

enum { LANES = 4, ACCUMULATORS = 10 };
typedef float vector __attribute__((vector_size(16), may_alias));

static inline vector spread(float value) {
    return (vector){value, value, value, value};
}

static inline vector multiply_add(vector left, vector right, vector added) {
    return left * right + added;
}

static inline vector lower(vector left, vector right) {
    for (int lane = 0; lane < LANES; lane++)
        left[lane] = MIN(left[lane], right[lane]);
    return left;
}

static inline vector higher(vector left, vector right) {
    for (int lane = 0; lane < LANES; lane++)
        left[lane] = MAX(left[lane], right[lane]);
    return left;
}

static inline vector lowest(vector lanes) {
    lanes = lower(lanes, (vector){lanes[2], lanes[3], lanes[0], lanes[1]});
    return lower(lanes, (vector){lanes[1], lanes[0], lanes[3], lanes[2]});
}

#include "kmeans/kernels/template.h"

const kernels portable_kernels = {LANES, find_distances, find_nearest, add_dense};
