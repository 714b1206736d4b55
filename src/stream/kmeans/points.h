/* A queue of points, oldest first: those in the window, then those that wait. They are held in blocks, which
 * are the unit of parallel work and are freed as the window leaves them. */
#pragma once

#include "base/memory.h"

enum { BLOCK_ROWS = 4096, NO_LABEL = UINT16_MAX };
/* A kernel may read this far beyond a dense row. */
enum { OVERREAD_BYTES = 128 };

typedef enum { POINT_DENSE, POINT_BINARY, POINT_SPARSE } point_kind;

/* Borrowed. A dense point has `count` values, and a sparse one an index for each, none twice. A binary point
 * has `count` words of bits, and `scale` wherever a bit is set. */
typedef struct point {
    point_kind kind;
    size_t count;
    const float *values;
    const uint32_t *indices;
    const uint64_t *bits;
    float scale;
} point;

/* Most binary points have few ones, and are also kept as a list of them in one word. A byte of it is a
 * coordinate plus LISTED_ONES, or its own number if it is left over. Other points have NOT_LISTED. */
enum { LISTED_ONES = 8, LISTED_DIMENSIONS = 256 - LISTED_ONES, NOT_LISTED = 0 };

static inline size_t listed_one(uint64_t list, int number) {
    return list >> 8 * number & 255;
}

typedef struct point_move {
    uint16_t row, from;
} point_move;

typedef struct point_block {
    point_kind kind;
    uint64_t first; /* the number in the stream of row 0 */
    size_t count, capacity;
    size_t width;  /* values or words in a row; for sparse rows, the room for all their values */
    float *values; /* for binary rows, each one's scale */
    uint64_t *bits, *lists;
    uint32_t *starts, *indices;
    float *counts; /* with `keeps_counts`, sparse values as they were added */

    /* Lloyd's working memory. */
    uint16_t *labels;
    float *margins;
    point_move *moves;
    size_t move_count;
    char *slab;       /* that it lies in, if it is the last there */
    size_t slab_used; /* up to its end; 0 for a block that is in none */
} point_block;

/* The owner sets the fields above the gap and zeroes the rest. */
typedef struct point_queue {
    bool cosine;       /* points are scaled to length 1 */
    bool packs;        /* points of zeros and ones are kept as bits, until another kind comes */
    bool keeps_counts; /* so that sparse values can be weighed again */
    size_t dimensions; /* sparse points raise it */

    point_block **blocks;
    size_t block_count, block_capacity;
    uint64_t departed;
    size_t window, count, bytes;
    bool has_bits;
} point_queue;

/* Adds a waiting point; `indices` is NULL for a dense one. With `cosine` it must not be all zeros. False when
 * out of memory. */
bool points_add(point_queue *self, const float *values, const uint32_t *indices, size_t count);
/* Adds a point as another queue holds it. Its bits need not be aligned. */
bool points_add_copy(point_queue *self, point copied);
void points_admit(point_queue *self, size_t count);
void points_evict(point_queue *self, size_t count);
/* Keeps the owner's fields. */
void points_free(point_queue *self);

/* The block and row at a place in the queue. */
point_block *points_find(const point_queue *self, size_t place, size_t *row);
point points_at(const point_queue *self, size_t place);

/* A block's rows that are in the window, and the place in the queue of its row 0, which may be negative. */
typedef struct row_range {
    size_t begin, end;
    ptrdiff_t offset;
} row_range;

static inline row_range window_rows(const point_queue *self, const point_block *block) {
    ptrdiff_t offset = (ptrdiff_t)(block->first - self->departed), count = (ptrdiff_t)block->count;
    return (row_range){(size_t)CLAMP(-offset, 0, count),
                       (size_t)CLAMP((ptrdiff_t)self->window - offset, 0, count), offset};
}

static inline point block_point(const point_block *block, size_t row) {
    switch (block->kind) {
    case POINT_DENSE:
        return (point){POINT_DENSE, block->width, block->values + row * block->width, NULL, NULL, 1};
    case POINT_BINARY:
        return (point){POINT_BINARY,      block->width, NULL, NULL, block->bits + row * block->width,
                       block->values[row]};
    default: {
        uint32_t start = block->starts[row];
        return (point){POINT_SPARSE,
                       block->starts[row + 1] - start,
                       block->values + start,
                       block->indices + start,
                       NULL,
                       1};
    }
    }
}

/* The start of a row; the processor follows a long one by itself. */
static inline void block_prefetch(const point_block *block, size_t row) {
    if (block->kind == POINT_BINARY) {
        __builtin_prefetch(block->lists + row);
        __builtin_prefetch(block->bits + row * block->width);
        __builtin_prefetch(block->values + row);
    }
    for (size_t index = 0; block->kind == POINT_DENSE && index < MIN(block->width + 15, 256); index += 16)
        __builtin_prefetch(block->values + row * block->width + MIN(index, block->width));
}

/* Adds `weight` times the point to a vector. */
static inline void point_add_to(point added, double weight, double *vector) {
    if (added.kind == POINT_DENSE)
        for (size_t index = 0; index < added.count; index++)
            vector[index] += weight * added.values[index];
    else if (added.kind == POINT_SPARSE)
        for (size_t entry = 0; entry < added.count; entry++)
            vector[added.indices[entry]] += weight * added.values[entry];
    else
        for (size_t word = 0; word < added.count; word++)
            for (uint64_t bits = added.bits[word]; bits; bits &= bits - 1)
                vector[64 * word + (size_t)__builtin_ctzll(bits)] += weight * added.scale;
}

/* Scales the values to length 1, unless they are all zeros. */
void scale_to_unit(float *values, size_t count);
