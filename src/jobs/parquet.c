/* Parquet files as one Arrow stream with their own types, and a stream as a Parquet file. */
#include "ingest/parquet/parquet.h"
#include "base/error.h"
#include "ingest/parquet/library.h"
#include "ingest/reader/paths.h"

#include <errno.h>

enum { BATCH_BYTES = 8 << 20 };

typedef struct file_chain {
    path_list files;
    size_t next_file;
    open_parquet current;
    int next_group;
    struct ArrowArrayStream group, first; /* the first file's, for its schema */
    tacit_error *error;
} file_chain;

static void release_stream(struct ArrowArrayStream *stream) {
    if (stream->release)
        stream->release(stream);
}

static bool same_type(const struct ArrowSchema *one, const struct ArrowSchema *other, int depth) {
    if (!one || !other)
        return one == other;
    /* Writers name a list's items as they like. */
    bool same = !strcmp(one->format, other->format) && (depth != 1 || !g_strcmp0(one->name, other->name)) &&
                one->n_children == other->n_children &&
                same_type(one->dictionary, other->dictionary, depth + 1);
    for (int64_t index = 0; same && index < one->n_children; index++)
        same = same_type(one->children[index], other->children[index],
                         *one->format == '+' && one->format[1] == 's' ? 1 : depth + 1);
    return same;
}

static bool check_columns(file_chain *self) {
    struct ArrowSchema first = {0}, own = {0};
    bool same = !self->first.get_schema(&self->first, &first) &&
                !self->group.get_schema(&self->group, &own) && same_type(&first, &own, 0);
    if (first.release)
        first.release(&first);
    if (own.release)
        own.release(&own);
    return same || fail(&self->error, "the inputs differ in their columns or types; give each on its own");
}

static bool open_next_file(file_chain *self) {
    const char *path = self->files.paths->pdata[self->next_file++];
    tacit_error **error = &self->error;
    open_parquet_close(&self->current);
    self->next_group = 0;
    source *bytes = source_decompress(source_open_file(path, error), error);
    slice start;
    if (!bytes || !source_peek(bytes, 4, &start, error) || !parquet_matches(start)) {
        source_close(bytes);
        return fail_as(error, TACIT_ERROR_FOREIGN, "this is not a Parquet file");
    }
    parquet_request no_rows = {.group = -1};
    return open_parquet_open(&self->current, bytes, path, error) &&
           (self->first.release || open_parquet_read(&self->current, no_rows, &self->first, error)) &&
           open_parquet_read(&self->current, no_rows, &self->group, error) && check_columns(self);
}

static bool name_the_file(file_chain *self) {
    return error_prefix(&self->error, source_name(self->files.paths->pdata[self->next_file - 1]));
}

static bool next_batch(file_chain *self, struct ArrowArray *out) {
    for (out->release = NULL; self->group.release;) {
        if (self->group.get_next(&self->group, out))
            return parquet_fail_damaged(self->group.get_last_error(&self->group), &self->error);
        if (out->release)
            break;
        release_stream(&self->group);
        parquet_request request = {.group = self->next_group++, .batch_bytes = BATCH_BYTES};
        if (request.group < self->current.plugin->groups(self->current.file)
                ? !open_parquet_read(&self->current, request, &self->group, &self->error)
                : self->next_file < self->files.paths->len && !open_next_file(self))
            return false;
    }
    return true;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    file_chain *self = stream->private_data;
    return !self->error && (next_batch(self, out) || name_the_file(self)) ? 0 : EIO;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    file_chain *self = stream->private_data;
    return self->first.get_schema(&self->first, out);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const file_chain *self = stream->private_data;
    return self->error ? tacit_error_message(self->error) : NULL;
}

static void release_chain(struct ArrowArrayStream *stream) {
    file_chain *self = stream->private_data;
    release_stream(&self->group);
    release_stream(&self->first);
    open_parquet_close(&self->current);
    path_list_free(&self->files);
    tacit_error_free(self->error);
    g_free(self);
    stream->release = NULL;
}

bool tacit_parquet_read(const char *const *inputs, size_t input_count, struct ArrowArrayStream *out,
                        tacit_error **error) {
    file_chain *self = g_new0(file_chain, 1);
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_chain, self};
    if ((input_count || fail_misuse(error, "no input: name files or folders")) &&
        path_list_expand(&self->files, inputs, input_count, NULL, error) &&
        (open_next_file(self) || name_the_file(self)))
        return true;
    error_move(error, g_steal_pointer(&self->error));
    release_chain(out);
    return false;
}

typedef struct sink {
    tacit_writer *write;
    void *context;
    tacit_error **error;
} sink;

static bool pass_on(void *context, const char *data, size_t size) {
    const sink *to = context;
    return to->write(to->context, data, size, to->error);
}

bool tacit_parquet_write(struct ArrowArrayStream *rows, tacit_writer *write, void *context,
                         tacit_error **error) {
    const parquet_plugin *plugin = parquet_plugin_load(error);
    g_autofree char *problem = NULL;
    bool ok = plugin && (plugin->write(rows, pass_on, &(sink){write, context, error}, &problem) ||
                         fail(error, "%s", problem));
    release_stream(rows);
    return ok;
}
