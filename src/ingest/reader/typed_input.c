#include "ingest/reader/typed_input.h"

#include <pthread.h>

enum { BLOCK_BYTES = 256 << 10 };

/* A part of the source that is being read, by one thread at a time. */
typedef struct open_part {
    typed_source *rows;
    uint64_t rows_before, progress;
} open_part;

struct typed_input {
    typed_source *from;
    const tacit_options *options;
    section_binder *bind;
    void *context;

    pthread_mutex_t lock;
    section *part;
    uint64_t sequence;
    open_part whole;
    bool by_parts;
    size_t next_part;
    GQueue idle_parts;
    bool failed;
};

typed_input *typed_input_new(typed_source *from, const tacit_options *options, section_binder *bind,
                             void *context) {
    typed_input *self = g_new(typed_input, 1);
    *self = (typed_input){.from = from,
                          .whole = {.rows = from},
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
    if (!(self->part = section_open(shape, SLICE(""), self->bind, self->context, error)))
        return false;
    section_settle_columns(self->part);
    self->by_parts = self->part->in_any_order && self->from->parts;
    return true;
}

/* Under the lock. */
static void give(typed_input *self, open_part *from, typed_rows some, row_block *out) {
    out->text = SLICE("");
    out->typed = typed_rows_keep(some);
    out->part = g_atomic_rc_box_acquire(self->part);
    out->opens_section = !self->sequence;
    out->sequence = self->sequence++;
    out->rows_before = from->rows_before;
    from->rows_before += some.count;
    out->input_bytes = typed_source_progress(from->rows) - from->progress;
    from->progress += out->input_bytes;
}

static void close_part(void *address) {
    typed_source_close(((open_part *)address)->rows);
    g_free(address);
}

/* Under the lock, which it lets go while it decodes. */
static bool next_of_a_part(typed_input *self, row_block *out, tacit_error **error) {
    while (!out->part && (self->idle_parts.length || self->next_part < self->from->parts)) {
        open_part *part = g_queue_pop_head(&self->idle_parts);
        if (!part) {
            part = g_new0(open_part, 1);
            part->rows = self->from->open_part(self->from, self->next_part++, &part->rows_before);
        }
        typed_rows some;
        pthread_mutex_unlock(&self->lock);
        bool ok = typed_source_next(part->rows, SIZE_MAX, &some, error);
        pthread_mutex_lock(&self->lock);
        if (ok && some.batch) {
            give(self, part, some, out);
            g_queue_push_head(&self->idle_parts, part);
            continue;
        }
        close_part(part);
        if (!ok)
            return false;
    }
    return true;
}

static bool next_in_order(typed_input *self, row_block *out, tacit_error **error) {
    typed_rows some;
    if (!typed_source_next(self->from, BLOCK_BYTES, &some, error))
        return false;
    if (some.batch)
        give(self, &self->whole, some, out);
    return true;
}

bool typed_input_next(typed_input *self, row_block *out, tacit_error **error) {
    pthread_mutex_lock(&self->lock);
    bool ok = self->failed || ((self->part || open_section(self, error)) &&
                               (self->by_parts ? next_of_a_part : next_in_order)(self, out, error));
    self->failed |= !ok;
    pthread_mutex_unlock(&self->lock);
    return ok;
}

void typed_input_free(typed_input *self) {
    if (!self)
        return;
    g_queue_clear_full(&self->idle_parts, close_part);
    section_release(&self->part);
    typed_source_close(self->from);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}
