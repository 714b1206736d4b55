#include "stream/kmeans/points.h"

#include <math.h>

/* A row costs its label, its margin, its move, and the distance that a search keeps for it. */
enum { BLOCK_VALUES = 64 << 10, SPARSE_BLOCK_VALUES = 16 << 10, ROW_BYTES = 2 + 4 + 4 + 4, MOST_WORDS = 8 };

enum { SLAB_BYTES = 4 << 20, SLABS_FROM = 8 * SLAB_BYTES };

static size_t row_bytes(const point_queue *self, point row) {
    size_t each = row.kind == POINT_DENSE ? 4 : row.kind == POINT_SPARSE && self->keeps_counts ? 12 : 8;
    return ROW_BYTES + 4 * (row.kind != POINT_DENSE) + 8 * (row.kind == POINT_BINARY) + each * row.count;
}

static void *carve(char **room, size_t size) {
    *room += size;
    return *room - size;
}

/* A pass over many points is faster on huge pages, so their blocks share slabs of those. Blocks leave in
 * order, so the newest in a slab owns it. */
static point_block *allocate_block(const point_queue *self, size_t size) {
    size = (size + 63) / 64 * 64;
    if (self->bytes < SLABS_FROM || size > SLAB_BYTES / 8) {
        point_block *block = malloc(size);
        return block ? memset(block, 0, sizeof *block) : NULL;
    }
    point_block *last = self->blocks[self->block_count - 1];
    bool fits = last->slab && last->slab_used + size <= SLAB_BYTES;
    char *slab = fits ? g_steal_pointer(&last->slab) : pages_new(SLAB_BYTES);
    size_t start = fits ? last->slab_used : 0;
    if (!slab)
        return NULL;
    point_block *block = (void *)(slab + start);
    *block = (point_block){.slab = slab, .slab_used = start + size};
    return block;
}

static void block_free(point_block *self) {
    if (self->slab_used)
        pages_free(self->slab, SLAB_BYTES);
    else
        free(self);
}

static point_block *block_new(const point_queue *self, point_kind kind, size_t count) {
    bool sparse = kind == POINT_SPARSE;
    size_t width = sparse ? MAX(count, SPARSE_BLOCK_VALUES) : count;
    size_t rows = sparse ? BLOCK_ROWS / 2 : CLAMP(BLOCK_VALUES / MAX(width, 1), 1, BLOCK_ROWS);
    size_t lists = kind == POINT_BINARY ? rows : 0, words = lists * width;
    size_t values = sparse ? width : kind == POINT_BINARY ? rows : rows * width;
    size_t counts = sparse && self->keeps_counts ? width : 0, starts = sparse ? rows + 1 : 0;
    size_t indices = sparse ? width : 0;
    point_block *block =
        allocate_block(self, sizeof *block + 8 * (words + lists) + 4 * (values + counts + starts + indices) +
                                 10 * rows + OVERREAD_BYTES);
    if (!block)
        return NULL;
    char *room = (char *)(block + 1);
    block->kind = kind;
    block->first = self->departed + self->count;
    block->capacity = rows;
    block->width = width;
    block->bits = carve(&room, 8 * words);
    block->lists = carve(&room, 8 * lists);
    block->values = carve(&room, 4 * values);
    block->counts = carve(&room, 4 * counts);
    block->starts = carve(&room, 4 * starts);
    block->indices = carve(&room, 4 * indices);
    block->margins = carve(&room, 4 * rows);
    block->moves = carve(&room, 4 * rows);
    block->labels = carve(&room, 2 * rows);
    if (sparse)
        block->starts[0] = 0;
    return block;
}

static bool has_room(const point_block *block, point added) {
    if (block->kind != added.kind || block->count == block->capacity)
        return false;
    return added.kind == POINT_SPARSE ? block->starts[block->count] + added.count <= block->width
                                      : added.count == block->width;
}

static uint64_t list_ones(const uint64_t *words, size_t word_count) {
    uint64_t list = 0x0706050403020100;
    int count = 0;
    for (size_t word = 0; word < word_count; word++)
        for (uint64_t bits = words[word]; bits; bits &= bits - 1, count++) {
            uint64_t index = 64 * word + (uint64_t)__builtin_ctzll(bits);
            if (count == LISTED_ONES || index >= LISTED_DIMENSIONS)
                return NOT_LISTED;
            list += (index + LISTED_ONES - (uint64_t)count) << 8 * count;
        }
    return list;
}

/* Returns where the point's values now are, or NULL when out of memory. */
static float *append(point_queue *self, point added) {
    if (!self->block_count || !has_room(self->blocks[self->block_count - 1], added)) {
        if (!RESERVE(self->blocks, self->block_capacity, self->block_count + 1) ||
            !(self->blocks[self->block_count] = block_new(self, added.kind, added.count)))
            return NULL;
        self->block_count++;
    }
    point_block *block = self->blocks[self->block_count - 1];
    size_t row = block->count++, start = row * block->width;
    block->labels[row] = NO_LABEL;
    self->count++;
    self->bytes += row_bytes(self, added);
    if (added.kind == POINT_BINARY) {
        self->has_bits = true;
        memcpy(block->bits + start, added.bits, added.count * sizeof *added.bits);
        block->lists[row] = list_ones(block->bits + start, added.count);
        block->values[row] = added.scale;
        return block->values + row;
    }
    if (added.kind == POINT_SPARSE) {
        start = block->starts[row];
        block->starts[row + 1] = (uint32_t)(start + added.count);
        for (size_t entry = 0; entry < added.count; entry++) {
            block->indices[start + entry] = added.indices[entry];
            self->dimensions = MAX(self->dimensions, (size_t)added.indices[entry] + 1);
            if (self->keeps_counts)
                block->counts[start + entry] = added.values[entry];
        }
    }
    if (added.count)
        memcpy(block->values + start, added.values, added.count * sizeof *added.values);
    return block->values + start;
}

bool points_add_copy(point_queue *self, point copied) {
    return append(self, copied);
}

void scale_to_unit(float *values, size_t count) {
    double squares = 0;
    for (size_t index = 0; index < count; index++)
        squares += (double)values[index] * values[index];
    double scale = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t index = 0; index < count; index++)
        values[index] = (float)(values[index] * scale);
}

/* Returns how many bits it set, or -1 when the point is not binary. */
static int pack(const point_queue *self, point added, uint64_t bits[MOST_WORDS]) {
    int ones = 0;
    for (size_t entry = 0; entry < added.count; entry++) {
        size_t index = added.indices ? added.indices[entry] : entry;
        bool one = added.values[entry] == 1;
        if ((!one & (added.values[entry] != 0)) || index >= self->dimensions)
            return -1;
        bits[index / 64] |= (uint64_t)one << index % 64;
        ones += one;
    }
    return ones;
}

bool points_add(point_queue *self, const float *values, const uint32_t *indices, size_t count) {
    point added = {indices ? POINT_SPARSE : POINT_DENSE, count, values, indices, NULL, 1};
    if (!indices)
        self->dimensions = count;
    uint64_t bits[MOST_WORDS] = {0};
    size_t words = (self->dimensions + 63) / 64;
    int ones = self->packs && words <= MOST_WORDS ? pack(self, added, bits) : -1;
    if (ones >= 0)
        return append(self, (point){POINT_BINARY, words, NULL, NULL, bits,
                                    self->cosine && ones ? (float)(1 / sqrt(ones)) : 1});
    self->packs = false;
    float *stored = append(self, added);
    if (stored && self->cosine)
        scale_to_unit(stored, count);
    return stored;
}

void points_admit(point_queue *self, size_t count) {
    self->window += count;
}

void points_evict(point_queue *self, size_t count) {
    size_t emptied = 0;
    for (size_t left = count; left;) {
        point_block *block = self->blocks[emptied];
        size_t row = (size_t)(self->departed - block->first), end = MIN(block->count, row + left);
        left -= end - row;
        self->departed += end - row;
        for (; row < end; row++)
            self->bytes -= row_bytes(self, block_point(block, row));
        if (end == block->count)
            block_free(self->blocks[emptied++]);
    }
    if (emptied)
        memmove((void *)self->blocks, (void *)(self->blocks + emptied),
                (self->block_count -= emptied) * sizeof *self->blocks);
    self->window -= count;
    self->count -= count;
}

void points_free(point_queue *self) {
    for (size_t index = 0; index < self->block_count; index++)
        block_free(self->blocks[index]);
    free((void *)self->blocks);
    *self = (point_queue){.cosine = self->cosine,
                          .packs = self->packs,
                          .keeps_counts = self->keeps_counts,
                          .dimensions = self->dimensions};
}

point_block *points_find(const point_queue *self, size_t place, size_t *row) {
    uint64_t number = self->departed + place;
    size_t low = 0;
    for (size_t high = self->block_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(self->blocks[middle]->first <= number ? &low : &high) = middle;
    }
    *row = (size_t)(number - self->blocks[low]->first);
    return self->blocks[low];
}

point points_at(const point_queue *self, size_t place) {
    size_t row;
    const point_block *block = points_find(self, place, &row);
    return block_point(block, row);
}
