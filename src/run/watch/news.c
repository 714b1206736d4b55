#include "run/watch/news.h"

#include "base/json_text.h"

#include <inttypes.h>

static void start_object(buffer *out, slice key) {
    buffer_printf(out, "%s{\"tac\":", out->size ? "," : "");
    json_add_string(out, key);
}

static void add_text(buffer *out, const char *name, const char *text) {
    buffer_printf(out, ",\"%s\":%s", name, text ? "" : "null");
    if (text)
        json_add_string(out, slice_of(text));
}

void news_add_newcomer(news *self, const stored_answer *newcomer) {
    buffer *out = &self->newcomers;
    start_object(out, newcomer->key);
    add_text(out, "model", newcomer->found.model);
    add_text(out, "brand", newcomer->found.brand);
    add_text(out, "family", newcomer->found.family);
    add_text(out, "status", answer_status_name(newcomer->found.status));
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
    add_text(out, "model", model);
    add_text(out, "recent_model", rival);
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
