#include "ingest/typed/source.h"

#include "base/error.h"
#include "model/arrow_builder.h"

void *typed_source_new(const typed_source_kind *kind, size_t size, source *bytes) {
    typed_source *self = g_malloc0(size);
    self->kind = kind;
    self->bytes = bytes;
    return self;
}

static bool read_batch(typed_source *self, tacit_error **error) {
    typed_batch *batch = NULL;
    bool ok = self->kind->read(self, &batch, error);
    self->ended = !batch;
    if (batch)
        g_queue_push_tail(
            &self->waiting,
            g_memdup2(&(typed_rows){batch, self->repeated, (size_t)batch->array.length - self->repeated},
                      sizeof(typed_rows)));
    return ok;
}

bool typed_source_peek(typed_source *self, size_t rows, tacit_error **error) {
    size_t held = 0;
    for (const GList *link = self->waiting.head; link; link = link->next)
        held += ((const typed_rows *)link->data)->count;
    while (held < rows && !self->ended) {
        if (!read_batch(self, error))
            return false;
        held += self->ended ? 0 : ((const typed_rows *)g_queue_peek_tail(&self->waiting))->count;
    }
    return true;
}

bool typed_source_next(typed_source *self, size_t most_bytes, typed_rows *out, tacit_error **error) {
    typed_rows_release(&self->given);
    *out = self->given;
    if (!self->waiting.length && !self->ended && !read_batch(self, error))
        return false;
    g_autofree typed_rows *oldest = g_queue_pop_head(&self->waiting);
    if (!oldest)
        return true;
    self->given = *oldest;
    size_t fitting = MAX(1, most_bytes / (typed_rows_bytes(*oldest) / MAX(oldest->count, 1) + 1));
    typed_source_unread(self, oldest->count - MIN(oldest->count, fitting));
    *out = self->given;
    return true;
}

void typed_source_unread(typed_source *self, size_t count) {
    self->given.count -= count;
    if (!count)
        return;
    typed_rows rest =
        typed_rows_keep((typed_rows){self->given.batch, self->given.first + self->given.count, count});
    g_queue_push_head(&self->waiting, g_memdup2(&rest, sizeof rest));
}

uint64_t typed_source_progress(const typed_source *self) {
    return self->bytes ? source_progress(self->bytes) : self->progress;
}

static void free_rows(void *address) {
    typed_rows_release(address);
    g_free(address);
}

void typed_source_close(typed_source *self) {
    if (!self)
        return;
    typed_rows_release(&self->given);
    g_queue_clear_full(&self->waiting, free_rows);
    self->kind->release(self);
    column_choice_release(self->choice);
    source_close(self->bytes);
    g_free(self);
}

typedef struct arrow_source {
    typed_source base;
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    bool gave_batch;
} arrow_source;

/* So that a stream without batches still shows its columns. */
static void make_empty(const struct ArrowSchema *schema, struct ArrowArray *out) {
    arrow_struct_array(out, (size_t)schema->n_children, 0);
    for (int64_t index = 0; index < schema->n_children; index++)
        make_empty(schema->children[index], out->children[index]);
}

static bool read_arrow(typed_source *base, typed_batch **batch, tacit_error **error) {
    arrow_source *self = (arrow_source *)base;
    struct ArrowArrayStream *stream = &self->stream;
    struct ArrowArray array = {0};
    if (!stream->release)
        return fail_misuse(error, "the Arrow stream was already released");
    int problem = self->schema.release ? 0 : stream->get_schema(stream, &self->schema);
    if (problem || (problem = stream->get_next(stream, &array))) {
        const char *message = stream->get_last_error(stream);
        return fail(error, "%s", message ? message : g_strerror(problem));
    }
    if (!array.release && !self->gave_batch)
        make_empty(&self->schema, &array);
    self->gave_batch = true;
    return !array.release || (*batch = typed_batch_new(&self->schema, &array, error));
}

static void release_arrow(typed_source *base) {
    arrow_source *self = (arrow_source *)base;
    if (self->schema.release)
        self->schema.release(&self->schema);
    if (self->stream.release)
        self->stream.release(&self->stream);
}

typed_source *typed_source_of_arrow(struct ArrowArrayStream *stream) {
    static const typed_source_kind kind = {read_arrow, release_arrow};
    arrow_source *self = typed_source_new(&kind, sizeof *self, NULL);
    self->stream = *stream;
    stream->release = NULL;
    return &self->base;
}
