#include "jobs/partial/assign.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>

enum { LINE_BYTES = 48 << 10, HELD_BYTES = 64 << 20, MOST_BINARY_WORDS = 8 };

/* Before each point's indices, and its values or words. */
typedef struct point_header {
    uint32_t kind, count;
    float scale;
} point_header;

struct assignment {
    line_writer *out;
    buffer given; /* for each cluster, its centre and then its former one */
    size_t clusters;
    uint64_t first;
    point_queue points;
    lloyd now, before;
    uint64_t *numbers; /* by place in the queue */
    uint16_t *former_labels;
    size_t number_capacity, label_capacity;
};

static bool write_numbered(partial_line line, uint64_t number, buffer *payload, line_writer *out,
                           tacit_error **error) {
    char digits[24];
    line.group = (slice){digits, (size_t)g_snprintf(digits, sizeof digits, "%" PRIu64, number)};
    line.payload = payload->data;
    line.payload_size = payload->size;
    payload->size = 0;
    return payload->failed ? fail_memory(error) : line_write(out, &line, error);
}

static void add_bytes(buffer *out, const void *data, size_t size) {
    buffer_add(out, (slice){data, size});
}

bool points_write(const point_queue *points, size_t begin, size_t end, line_writer *out,
                  tacit_error **error) {
    buffer payload = {0};
    bool ok = true;
    for (size_t place = begin, start = begin; ok && place < end; place++) {
        point each = points_at(points, place);
        add_bytes(&payload, &(point_header){each.kind, (uint32_t)each.count, each.scale},
                  sizeof(point_header));
        if (each.kind == POINT_SPARSE)
            add_bytes(&payload, each.indices, each.count * sizeof *each.indices);
        if (each.kind == POINT_BINARY)
            add_bytes(&payload, each.bits, each.count * sizeof *each.bits);
        else
            add_bytes(&payload, each.values, each.count * sizeof *each.values);
        if (payload.size < LINE_BYTES && place + 1 < end)
            continue;
        partial_line line = {.kind = LINE_POINTS, .count = place + 1 - start};
        ok = write_numbered(line, points->departed + start + 1, &payload, out, error);
        start = place + 1;
    }
    buffer_free(&payload);
    return ok;
}

bool centres_write(const centres *means, const centres *former, uint64_t first, line_writer *out,
                   tacit_error **error) {
    partial_line line = {
        .kind = LINE_CENTRE, .name = slice_of(means->cosine ? "cosine" : "euclidean"), .count = first};
    buffer payload = {0};
    bool ok = true;
    for (size_t cluster = 0; ok && cluster < means->count; cluster++) {
        add_bytes(&payload, centre_row(means, cluster), means->dimensions * sizeof(double));
        add_bytes(&payload, centre_row(former, cluster), means->dimensions * sizeof(double));
        ok = write_numbered(line, cluster, &payload, out, error);
    }
    buffer_free(&payload);
    return ok;
}

assignment *assignment_new(compute using, line_writer *out) {
    assignment *self = g_new0(assignment, 1);
    self->out = out;
    self->now = self->before = (lloyd){.points = &self->points, .distances.using = using};
    return self;
}

void assignment_free(assignment *self) {
    if (!self)
        return;
    buffer_free(&self->given);
    points_free(&self->points);
    lloyd_free(&self->now);
    lloyd_free(&self->before);
    free(self->numbers);
    free(self->former_labels);
    g_free(self);
}

/* The readers of points allow less. Within this, no squared distance overflows a float. */
static bool is_modest(double value) {
    return fabs(value) <= 1e16;
}

static bool take_centre(assignment *self, const partial_line *line, tacit_error **error) {
    size_t dimensions = line->payload_size / (2 * sizeof(double));
    if (line->number != self->clusters || self->clusters == MOST_CLUSTERS || self->numbers || !dimensions ||
        (self->clusters && dimensions != self->points.dimensions))
        return fail(error, "--step assign takes one set of centres, in order, and then points");
    const double *values = line->payload;
    for (size_t index = 0; index < 2 * dimensions; index++)
        if (!is_modest(values[index]) || dimensions > MOST_ENGINE_DIMENSIONS)
            return fail(error, "this centre is damaged");
    self->clusters++;
    self->first = line->count;
    self->points.dimensions = dimensions;
    self->points.cosine = slice_equal(line->name, SLICE("cosine"));
    add_bytes(&self->given, line->payload, 2 * dimensions * sizeof(double));
    return !self->given.failed || fail_memory(error);
}

static bool assign_to(assignment *self, lloyd *state, bool former) {
    size_t size = self->points.dimensions * sizeof(double);
    state->means.cosine = self->points.cosine;
    if (!centres_reset(&state->means, self->clusters, self->points.dimensions))
        return false;
    for (size_t cluster = 0; cluster < self->clusters; cluster++)
        memcpy(centre_row(&state->means, cluster), self->given.data + (2 * cluster + former) * size, size);
    return lloyd_assign(state);
}

/* Labels the points by the former centres and then by the present ones, and counts those that differ. */
static bool assign_twice(assignment *self, uint64_t *moved) {
    const point_queue *points = &self->points;
    if (!RESERVE(self->former_labels, self->label_capacity, points->count))
        return false;
    for (int former = 1; former >= 0; former--) {
        if (!assign_to(self, former ? &self->before : &self->now, former))
            return false;
        uint16_t *kept = self->former_labels;
        for (size_t index = 0; index < points->block_count; index++)
            for (size_t row = 0; row < points->blocks[index]->count; row++, kept++) {
                uint16_t label = points->blocks[index]->labels[row];
                moved[label] += !former && label != *kept;
                *kept = label;
            }
    }
    return true;
}

static bool write_sum(assignment *self, size_t cluster, uint64_t moved, cluster_survey survey,
                      tacit_error **error) {
    size_t dimensions = self->points.dimensions;
    double *farthest = g_new0(double, dimensions);
    point_add_to(points_at(&self->points, survey.farthest_place), 1, farthest);
    cluster_sum head = {(double)moved, survey.cost, survey.farthest,
                        (double)self->numbers[survey.farthest_place]};
    buffer payload = {0};
    add_bytes(&payload, &head, sizeof head);
    add_bytes(&payload, centre_row(&self->now.total.sums, cluster), dimensions * sizeof(double));
    add_bytes(&payload, farthest, dimensions * sizeof(double));
    g_free(farthest);
    partial_line line = {.kind = LINE_SUM, .count = self->now.total.sizes[cluster]};
    bool ok = write_numbered(line, cluster, &payload, self->out, error);
    buffer_free(&payload);
    return ok;
}

bool assignment_finish(assignment *self, tacit_error **error) {
    if (!self->points.count)
        return true;
    points_admit(&self->points, self->points.count);
    uint64_t *moved = g_new0(uint64_t, self->clusters);
    cluster_survey *surveys = g_new(cluster_survey, self->clusters);
    double cost;
    bool ok = (assign_twice(self, moved) && lloyd_survey(&self->now, &cost, surveys)) || fail_memory(error);
    for (size_t cluster = 0; ok && cluster < self->clusters; cluster++)
        ok = !self->now.total.sizes[cluster] ||
             write_sum(self, cluster, moved[cluster], surveys[cluster], error);
    g_free(moved);
    g_free(surveys);
    points_free(&self->points);
    return ok;
}

static bool fits_centres(point read, size_t dimensions) {
    if (read.kind == POINT_BINARY) {
        uint64_t last;
        if (read.count != (dimensions + 63) / 64 || read.count > MOST_BINARY_WORDS)
            return false;
        memcpy(&last, (const char *)read.bits + (read.count - 1) * sizeof last, sizeof last);
        return !(dimensions % 64 && last >> dimensions % 64) && is_modest(read.scale);
    }
    bool fits = read.kind == POINT_SPARSE ? read.count <= dimensions : read.count == dimensions;
    for (size_t entry = 0; entry < read.count; entry++)
        fits &=
            is_modest(read.values[entry]) && (read.kind == POINT_DENSE || read.indices[entry] < dimensions);
    return fits;
}

static bool take_point(slice *rest, size_t dimensions, point *read) {
    point_header header;
    if (rest->size < sizeof header)
        return false;
    memcpy(&header, rest->data, sizeof header);
    const void *data = rest->data + sizeof header;
    size_t size = sizeof header + (size_t)header.count * (header.kind == POINT_DENSE ? 4 : 8);
    if (header.kind > POINT_SPARSE || size > rest->size)
        return false;
    const float *values = (const float *)data + (header.kind == POINT_SPARSE ? header.count : 0);
    *read = (point){(point_kind)header.kind, header.count, values, data, data, header.scale};
    *rest = slice_from(*rest, size);
    return fits_centres(*read, dimensions);
}

bool assignment_take(void *context, const partial_line *line, tacit_error **error) {
    assignment *self = context;
    if (line->kind == LINE_CENTRE)
        return take_centre(self, line, error);
    if (line->kind != LINE_POINTS || !self->clusters)
        return fail(error, "--step assign takes one set of centres, in order, and then points");
    slice rest = {line->payload, line->payload_size};
    for (uint64_t number = line->number; number - line->number < line->count; number++) {
        point read;
        if (!take_point(&rest, self->points.dimensions, &read))
            return fail(error, "these points are damaged, or don't fit the centres");
        if (number < self->first)
            continue;
        if (!RESERVE(self->numbers, self->number_capacity, self->points.count + 1) ||
            !points_add_copy(&self->points, read))
            return fail_memory(error);
        self->numbers[self->points.count - 1] = number;
    }
    return self->points.bytes < HELD_BYTES || assignment_finish(self, error);
}
