#include "ingest/reader/typed_input.h"

#include <pthread.h>

enum { BLOCK_BYTES = 256 << 10 };

struct typed_input {
    typed_source *from;
    const tacit_options *options;
    section_binder *bind;
    void *context;

    pthread_mutex_t lock;
    section *part;
    uint64_t sequence, progress;
    bool failed;
};

typed_input *typed_input_new(typed_source *from, const tacit_options *options, section_binder *bind,
                             void *context) {
    typed_input *self = g_new(typed_input, 1);
    *self = (typed_input){.from = from,
                          .options = options,
                          .bind = bind,
                          .context = context,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    return self;
}

static bool open_section(typed_input *self, tacit_error **error) {
    if (!typed_source_peek(self->from, SAMPLE_ROWS, error))
        return false;
    g_autoptr(GArray) first_rows = g_array_new(FALSE, FALSE, sizeof(typed_rows));
    for (const GList *link = self->from->waiting.head; link; link = link->next)
        g_array_append_vals(first_rows, link->data, 1);
    if (!first_rows->len)
        return true;
    layout *shape =
        layout_of_typed((typed_rows *)(void *)first_rows->data, first_rows->len, self->options, error);
    return (self->part = section_open(shape, SLICE(""), self->bind, self->context, error));
}

bool typed_input_next(typed_input *self, row_block *out, tacit_error **error) {
    typed_rows some = {0};
    pthread_mutex_lock(&self->lock);
    bool ok = self->failed || ((self->part || open_section(self, error)) &&
                               typed_source_next(self->from, BLOCK_BYTES, &some, error));
    self->failed |= !ok;
    if (some.batch) {
        out->text = SLICE("");
        out->typed = typed_rows_keep(some);
        out->part = g_atomic_rc_box_acquire(self->part);
        out->opens_section = !self->sequence;
        out->sequence = self->sequence++;
        out->input_bytes = typed_source_progress(self->from) - self->progress;
        self->progress += out->input_bytes;
    }
    pthread_mutex_unlock(&self->lock);
    return ok;
}

void typed_input_free(typed_input *self) {
    if (!self)
        return;
    section_release(&self->part);
    typed_source_close(self->from);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}
