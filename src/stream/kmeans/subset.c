#include "stream/kmeans/subset.h"

/* Room for one point as indices and values. */
typedef struct entries {
    uint32_t *indices;
    float *values;
} entries;

static point as_sparse(point given, entries room) {
    if (given.kind == POINT_SPARSE)
        return given;
    size_t count = 0, width = given.kind == POINT_DENSE ? given.count : 64 * given.count;
    for (size_t index = 0; index < width; index++) {
        float value = given.kind == POINT_DENSE
                          ? given.values[index]
                          : given.scale * (float)(given.bits[index / 64] >> index % 64 & 1);
        if (value != 0) {
            room.indices[count] = (uint32_t)index;
            room.values[count++] = value;
        }
    }
    return (point){POINT_SPARSE, count, room.values, room.indices, NULL, 1};
}

static bool take_narrowed(subset *self, const point_queue *window, const size_t *places, size_t count,
                          uint32_t least_uses) {
    size_t dimensions = window->dimensions + 1;
    g_autofree uint32_t *uses = g_try_new0(uint32_t, dimensions), *indices = g_try_new(uint32_t, dimensions);
    g_autofree float *values = g_try_new(float, dimensions);
    self->to_subset = g_try_new(uint32_t, dimensions);
    self->to_window = g_try_new(uint32_t, dimensions);
    if (!uses || !indices || !values || !self->to_subset || !self->to_window)
        return false;
    memset(self->to_subset, 0xFF, dimensions * sizeof(uint32_t));
    for (size_t index = 0; least_uses && index < count; index++) {
        point each = as_sparse(points_at(window, places[index]), (entries){indices, values});
        for (size_t entry = 0; entry < each.count; entry++)
            uses[each.indices[entry]]++;
    }
    uint32_t used = 0;
    for (size_t index = 0; index < count; index++) {
        point each = as_sparse(points_at(window, places[index]), (entries){indices, values});
        size_t kept = 0;
        for (size_t entry = 0; entry < each.count; entry++) {
            uint32_t coordinate = each.indices[entry];
            if (uses[coordinate] < least_uses)
                continue;
            if (self->to_subset[coordinate] == UINT32_MAX)
                self->to_window[self->to_subset[coordinate] = used++] = coordinate;
            indices[kept] = self->to_subset[coordinate];
            values[kept++] = each.values[entry];
        }
        if (!points_add_copy(&self->points, (point){POINT_SPARSE, kept, values, indices, NULL, 1}))
            return false;
    }
    return true;
}

bool subset_take(subset *self, const lloyd *whole, const size_t *places, size_t count, uint32_t least_uses) {
    const point_queue *window = whole->points;
    *self = (subset){.state = {.points = &self->points,
                               .means.cosine = whole->means.cosine,
                               .distances.using = whole->distances.using},
                     .window_dimensions = window->dimensions};
    bool ok = true;
    if (least_uses || window->blocks[0]->kind == POINT_SPARSE) {
        ok = take_narrowed(self, window, places, count, least_uses);
    } else {
        self->points.dimensions = window->dimensions;
        for (size_t index = 0; ok && index < count; index++)
            ok = points_add_copy(&self->points, points_at(window, places[index]));
    }
    points_admit(&self->points, self->points.count);
    return ok;
}

bool subset_import(subset *self, const centres *means) {
    centres *own = &self->state.means;
    if (!centres_reset(own, means->count, self->points.dimensions))
        return false;
    for (size_t cluster = 0; cluster < means->count; cluster++)
        for (size_t index = 0; index < own->dimensions; index++) {
            size_t from = self->to_window ? self->to_window[index] : index;
            centre_row(own, cluster)[index] = from < means->dimensions ? centre_row(means, cluster)[from] : 0;
        }
    return true;
}

bool subset_export(const subset *self, centres *means) {
    return centres_remap(means, self->to_window, self->window_dimensions);
}

void subset_free(subset *self) {
    points_free(&self->points);
    lloyd_free(&self->state);
    g_clear_pointer(&self->to_subset, g_free);
    g_clear_pointer(&self->to_window, g_free);
}
