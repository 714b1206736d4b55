#include "jobs/watch/events.h"

#include "base/json_text.h"

#include <inttypes.h>

static void start_object(buffer *out, slice key) {
    buffer_printf(out, "%s{\"tac\":", out->size ? "," : "");
    json_add_string(out, key);
}

static void add_answer(buffer *out, const device_record *added) {
    start_object(out, added->key);
    json_add_text_member(out, ",\"model\":", added->found.model);
    json_add_text_member(out, ",\"brand\":", added->found.brand);
    json_add_text_member(out, ",\"family\":", added->found.family);
    json_add_text_member(out, ",\"status\":", answer_status_name(added->found.status));
    buffer_add(out, SLICE(",\"confidence\":"));
    json_add_number(out, added->found.confidence, 3);
    buffer_printf(out, ",\"handsets\":%" PRIu64 ",\"records\":%" PRIu64 "}", added->handsets, added->records);
}

void stage_events_add_new_device(stage_events *self, const device_record *added) {
    add_answer(&self->new_devices, added);
    self->all_new++;
}

void stage_events_add_named(stage_events *self, const device_record *named) {
    add_answer(&self->named, named);
}

void stage_events_add_disagreement(stage_events *self, slice key, const char *model, const char *rival,
                                   double share, uint64_t handsets) {
    buffer *out = &self->disagreeing;
    start_object(out, key);
    json_add_text_member(out, ",\"model\":", model);
    json_add_text_member(out, ",\"recent_model\":", rival);
    buffer_add(out, SLICE(",\"share\":"));
    json_add_number(out, share, 3);
    buffer_printf(out, ",\"least_handsets\":%" PRIu64 "}", handsets);
    self->all_disagreeing++;
}

size_t stage_events_size(const stage_events *self) {
    return self->new_devices.size + self->named.size + self->disagreeing.size;
}

void stage_events_publish(stage_events *self, buffer *out) {
    buffer_add(out, SLICE("\"new\":["));
    buffer_add(out, buffer_text(&self->new_devices));
    buffer_add(out, SLICE("],\"disagreeing\":["));
    buffer_add(out, buffer_text(&self->disagreeing));
    buffer_add(out, SLICE("],\"named\":["));
    buffer_add(out, buffer_text(&self->named));
    buffer_add_char(out, ']');
    out->failed = out->failed || self->new_devices.failed || self->named.failed || self->disagreeing.failed;
    self->new_devices.size = self->named.size = self->disagreeing.size = 0;
}

void stage_events_free(stage_events *self) {
    buffer_free(&self->new_devices);
    buffer_free(&self->named);
    buffer_free(&self->disagreeing);
}
