#include "jobs/watch/news.h"

#include "base/json_text.h"

#include <inttypes.h>

static void start_object(buffer *out, slice key) {
    buffer_printf(out, "%s{\"tac\":", out->size ? "," : "");
    json_add_string(out, key);
}

void news_add_newcomer(news *self, const stored_answer *newcomer) {
    buffer *out = &self->newcomers;
    start_object(out, newcomer->key);
    json_add_text_member(out, ",\"model\":", newcomer->found.model);
    json_add_text_member(out, ",\"brand\":", newcomer->found.brand);
    json_add_text_member(out, ",\"family\":", newcomer->found.family);
    json_add_text_member(out, ",\"status\":", answer_status_name(newcomer->found.status));
    buffer_add(out, SLICE(",\"confidence\":"));
    json_add_number(out, newcomer->found.confidence, 3);
    buffer_printf(out, ",\"handsets\":%" PRIu64 ",\"records\":%" PRIu64 "}", newcomer->handsets,
                  newcomer->records);
    self->all_newcomers++;
}

void news_add_dissent(news *self, slice key, const char *model, const char *rival, double share,
                      uint64_t handsets) {
    buffer *out = &self->dissent;
    start_object(out, key);
    json_add_text_member(out, ",\"model\":", model);
    json_add_text_member(out, ",\"recent_model\":", rival);
    buffer_add(out, SLICE(",\"share\":"));
    json_add_number(out, share, 3);
    buffer_printf(out, ",\"least_handsets\":%" PRIu64 "}", handsets);
    self->all_dissent++;
}

void news_publish(news *self, buffer *out) {
    buffer_add(out, SLICE("\"new\":["));
    buffer_add(out, buffer_text(&self->newcomers));
    buffer_add(out, SLICE("],\"disagreeing\":["));
    buffer_add(out, buffer_text(&self->dissent));
    buffer_add_char(out, ']');
    out->failed = out->failed || self->newcomers.failed || self->dissent.failed;
    self->newcomers.size = self->dissent.size = 0;
}

void news_free(news *self) {
    buffer_free(&self->newcomers);
    buffer_free(&self->dissent);
}
