/* The compiler's own vectors of four, which become SSE2 or NEON. */
#include "stream/kmeans/kernels/kernels.h"

#include <math.h>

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

static inline vector root(vector lanes) {
    return (vector){sqrtf(lanes[0]), sqrtf(lanes[1]), sqrtf(lanes[2]), sqrtf(lanes[3])};
}

static inline unsigned signs(vector lanes) {
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (unsigned)!!signbit(lanes[lane]) << lane;
    return bits;
}

static inline vector evens(vector left, vector right) {
    return (vector){left[0], left[2], right[0], right[2]};
}

static inline vector odds(vector left, vector right) {
    return (vector){left[1], left[3], right[1], right[3]};
}

#include "stream/kmeans/kernels/template.h"

const kernels portable_kernels = {LANES,         find_distances, NULL,      find_nearest,
                                  spend_margins, add_dense,      add_binary};
