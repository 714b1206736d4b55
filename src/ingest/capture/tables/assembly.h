/* Puts pieces together by their position, which may wrap: IP fragments and TCP segments. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

enum { LONGEST_ASSEMBLY = 1 << 16, MOST_RUNS = 32 };

/* Starts as {0}. */
typedef struct assembly {
    buffer bytes;
    uint32_t base; /* the position of the first byte */
    uint32_t run_count;
    struct run {
        uint32_t from, to;
    } runs[MOST_RUNS]; /* the offsets that are filled; they never touch */
} assembly;

/* Adds nothing and is false when the piece contradicts what is held, lies too far from it, or finds no
 * memory, which sets bytes.failed. */
bool assembly_add(assembly *self, uint32_t position, slice piece);
/* The bytes from `position` up to the first gap. */
slice assembly_from(const assembly *self, uint32_t position);
/* Forgets what precedes `position`. */
void assembly_drop_before(assembly *self, uint32_t position);

static inline void assembly_clear(assembly *self) {
    self->run_count = 0;
    self->bytes.size = 0;
}
