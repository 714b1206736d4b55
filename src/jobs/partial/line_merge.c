#include "base/error.h"
#include "base/timestamp.h"
#include "jobs/partial/line_text.h"

bool count_add(uint64_t *sum, uint64_t more, tacit_error **error) {
    *sum += more;
    return *sum <= INT64_MAX || fail(error, "the counts add up to more than 2^63, which is the limit");
}

static void merge_sums(cluster_sum *self, const cluster_sum *other, size_t size) {
    size_t dimensions = (size - sizeof *self) / (2 * sizeof(double));
    double *vectors = (double *)(self + 1);
    const double *others = (const double *)(other + 1);
    self->moved += other->moved;
    self->cost += other->cost;
    for (size_t index = 0; index < dimensions; index++)
        vectors[index] += others[index];
    if (other->farthest > self->farthest ||
        (other->farthest == self->farthest && other->farthest_number < self->farthest_number)) {
        self->farthest = other->farthest;
        self->farthest_number = other->farthest_number;
        memcpy(vectors + dimensions, others + dimensions, dimensions * sizeof(double));
    }
}

bool line_merge(partial_line *self, const partial_line *other, tacit_error **error) {
    if (self->kind == LINE_PAIR || self->kind == LINE_SCORE || self->kind == LINE_CENTRE ||
        self->kind == LINE_POINTS || self->payload_size != other->payload_size)
        return fail(error, "this key comes twice, and its lines don't merge; give each step's output once");
    if (self->kind == LINE_SUM)
        merge_sums(self->payload, other->payload, self->payload_size);
    if (self->kind == LINE_AGENT && self->is_first_version)
        sketch_merge(&self->sample, &other->sample);
    if (is_device(self->kind)) {
        if (self->first_seen == NO_TIME ||
            (other->first_seen != NO_TIME && other->first_seen < self->first_seen))
            self->first_seen = other->first_seen;
        self->last_seen = MAX(self->last_seen, other->last_seen);
    }
    if (!handset_set_merge(&self->handsets, &other->handsets))
        return fail_memory(error);
    return count_add(&self->count, other->count, error);
}
