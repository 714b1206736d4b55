#include "stream/kmeans/centres.h"

#include <math.h>

bool centres_reset(centres *self, size_t count, size_t dimensions) {
    if (self->values && self->count == count && self->dimensions == dimensions) {
        memset(self->values, 0, count * dimensions * sizeof *self->values);
        return true;
    }
    free(self->values);
    *self = (centres){self->cosine, count, dimensions, calloc(count * dimensions + 1, sizeof *self->values)};
    return self->values;
}

bool centres_copy(centres *self, const centres *other) {
    centres copy = {.cosine = other->cosine};
    if (!centres_reset(&copy, other->count, other->dimensions))
        return false;
    memcpy(copy.values, other->values, other->count * other->dimensions * sizeof *copy.values);
    free(self->values);
    *self = copy;
    return true;
}

bool centres_remap(centres *self, const uint32_t *map, size_t dimensions) {
    if (!map && dimensions <= self->dimensions)
        return true;
    centres moved = {.cosine = self->cosine};
    if (!centres_reset(&moved, self->count, dimensions))
        return false;
    for (size_t cluster = 0; cluster < self->count; cluster++)
        for (size_t index = 0; index < self->dimensions; index++)
            if (!map || map[index] != UINT32_MAX)
                centre_row(&moved, cluster)[map ? map[index] : index] = centre_row(self, cluster)[index];
    free(self->values);
    *self = moved;
    return true;
}

void centres_set(centres *self, size_t cluster, point position) {
    double *row = memset(centre_row(self, cluster), 0, self->dimensions * sizeof *row);
    point_add_to(position, 1, row);
}

bool centres_normalise(centres *self) {
    bool all = true;
    for (size_t cluster = 0; cluster < self->count; cluster++) {
        double *row = centre_row(self, cluster), length = sqrt(squared_length(row, self->dimensions));
        all = all && length > 0;
        for (size_t index = 0; length > 0 && index < self->dimensions; index++)
            row[index] /= length;
    }
    return all;
}

bool centres_drop_empty(centres *self, const uint64_t *sizes) {
    size_t before = self->count;
    self->count = 0;
    for (size_t cluster = 0; cluster < before; cluster++)
        if (sizes[cluster] && self->count++ != cluster)
            memcpy(centre_row(self, self->count - 1), centre_row(self, cluster),
                   self->dimensions * sizeof *self->values);
    return self->count < before;
}

void centres_free(centres *self) {
    free(self->values);
    *self = (centres){.cosine = self->cosine};
}

bool partial_reset(partial *self, size_t count, size_t dimensions) {
    free(self->sizes);
    self->sizes = calloc(count + 1, sizeof *self->sizes);
    return self->sizes && centres_reset(&self->sums, count, dimensions);
}

void partial_merge(partial *self, const partial *other) {
    for (size_t cluster = 0; cluster < self->sums.count; cluster++)
        self->sizes[cluster] += other->sizes[cluster];
    for (size_t index = 0; index < self->sums.count * self->sums.dimensions; index++)
        self->sums.values[index] += other->sums.values[index];
}

void partial_free(partial *self) {
    centres_free(&self->sums);
    free(self->sizes);
    self->sizes = NULL;
}

/* Pairs of running sums, so that additions are vectorised and don't wait for each other. */
typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

static double scaled_gap(const double *left, double scale, const double *right, size_t dimensions) {
    pair sums[2] = {{0}};
    size_t index = 0;
    for (; index + 4 <= dimensions; index += 4)
        for (size_t half = 0; half < 2; half++) {
            pair gap = ((const pair *)(left + index))[half] * scale - ((const pair *)(right + index))[half];
            sums[half] += gap * gap;
        }
    double total = sums[0][0] + sums[0][1] + sums[1][0] + sums[1][1];
    for (; index < dimensions; index++)
        total += (left[index] * scale - right[index]) * (left[index] * scale - right[index]);
    return total;
}

double squared_length(const double *vector, size_t dimensions) {
    return scaled_gap(vector, 0, vector, dimensions);
}

double squared_gap(const double *left, const double *right, size_t dimensions) {
    return scaled_gap(left, 1, right, dimensions);
}

static double dense_distance(point from, const double *centre) {
    pair sums[2] = {{0}};
    size_t index = 0;
    for (; index + 4 <= from.count; index += 4)
        for (size_t half = 0; half < 2; half++) {
            const float *values = from.values + index + 2 * half;
            pair gap = (pair){values[0], values[1]} - ((const pair *)(centre + index))[half];
            sums[half] += gap * gap;
        }
    double total = sums[0][0] + sums[0][1] + sums[1][0] + sums[1][1];
    for (; index < from.count; index++)
        total += (from.values[index] - centre[index]) * (from.values[index] - centre[index]);
    return total;
}

double squared_distance(point from, const double *centre, double length) {
    if (from.kind == POINT_DENSE)
        return dense_distance(from, centre);
    for (size_t entry = 0; from.kind == POINT_SPARSE && entry < from.count; entry++)
        length += from.values[entry] * (from.values[entry] - 2 * centre[from.indices[entry]]);
    for (size_t word = 0; from.kind == POINT_BINARY && word < from.count; word++)
        for (uint64_t bits = from.bits[word]; bits; bits &= bits - 1)
            length += from.scale * (from.scale - 2 * centre[64 * word + (size_t)__builtin_ctzll(bits)]);
    return MAX(length, 0);
}

double centres_update(centres *self, const partial *total, double *shifts) {
    double longest = 0;
    for (size_t cluster = 0; cluster < self->count; cluster++) {
        const double *sums = centre_row(&total->sums, cluster);
        double *row = centre_row(self, cluster), shift = 0, size = (double)total->sizes[cluster];
        double divisor = self->cosine ? sqrt(squared_length(sums, self->dimensions)) : size;
        /* Points that cancel out have no mean direction. */
        if (size && divisor > 1e-9) {
            shift = sqrt(scaled_gap(sums, 1 / divisor, row, self->dimensions));
            for (size_t index = 0; index < self->dimensions; index++)
                row[index] = sums[index] / divisor;
        }
        if (shifts)
            shifts[cluster] = shift;
        longest = MAX(longest, shift);
    }
    return longest;
}
