#include "report/history.h"

#include <math.h>
#include <string.h>

size_t length_of(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

double member_number(json_object *object, const char *name) {
    json_object *value = json_object_object_get(object, name);
    bool is_number =
        json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    return is_number && isfinite(json_object_get_double(value)) ? json_object_get_double(value) : NAN;
}

double spread_mean(const spread *self) {
    return self->count ? self->sum / (double)self->count : NAN;
}

bool has_metric(json_object *stage, const char *metric) {
    const char *own = json_object_get_string(json_object_object_get(stage, "metric"));
    return own && !strcmp(own, metric);
}

double stage_misfit(json_object *stage) {
    double mean = member_number(stage, "cost") / member_number(stage, "window");
    return has_metric(stage, "euclidean") ? sqrt(mean) : mean;
}

static history_slot slot_of(json_object *stage) {
    static const char *const members[SERIES_COUNT] = {"rate",    "added",      "window", "renewal", "seconds",
                                                      "latency", "iterations", "lag",    "cost",    "tacs"};
    history_slot slot = {.stage = member_number(stage, "stage"),
                         .time = member_number(stage, "time"),
                         .stages = 1,
                         .drifts = (uint64_t)json_object_get_boolean(json_object_object_get(stage, "drift"))};
    for (series each = 0; each < SERIES_COUNT; each++) {
        double value = each == SERIES_MISFIT ? stage_misfit(stage) : member_number(stage, members[each]);
        if (isfinite(value))
            slot.values[each] = (spread){value, value, value, 1};
    }
    return slot;
}

static history_slot merged(const history_slot *earlier, history_slot later) {
    later.stages += earlier->stages;
    later.drifts += earlier->drifts;
    for (series each = 0; each < SERIES_COUNT; each++) {
        spread one = earlier->values[each], other = later.values[each];
        later.values[each] = !one.count ? other
                             : !other.count
                                 ? one
                                 : (spread){fmin(one.least, other.least), fmax(one.most, other.most),
                                            one.sum + other.sum, one.count + other.count};
    }
    return later;
}

void history_add(history *self, json_object *stage) {
    history_slot added = slot_of(stage);
    self->whole = merged(&self->whole, added);
    self->last_drift = added.drifts ? added.stage : self->last_drift;
    if (self->count && self->slots[self->count - 1].stages < (uint64_t)1 << self->halvings) {
        self->slots[self->count - 1] = merged(&self->slots[self->count - 1], added);
        return;
    }
    if (self->count == HISTORY_SLOTS) {
        self->count /= 2;
        self->halvings++;
        for (size_t index = 0; index < self->count; index++)
            self->slots[index] = merged(&self->slots[2 * index], self->slots[2 * index + 1]);
    }
    self->slots[self->count++] = added;
}
