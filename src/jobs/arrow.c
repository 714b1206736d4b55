/* Files of any table format as one Arrow stream, and a stream as a Parquet file. */
#include "base/error.h"
#include "ingest/parquet/library.h"
#include "ingest/parquet/parquet.h"
#include "ingest/reader/paths.h"
#include "ingest/reader/table_reader.h"
#include "model/arrow_builder.h"

#include <errno.h>

enum { BATCH_BYTES = 8 << 20, WIDEST_VALUE = 32 };

/* Where the open file has one of the first file's columns. */
typedef struct column_place {
    int64_t index;
    int64_t null_buffers; /* not 0 if it has no type there, being all null: the buffers of the first's type */
} column_place;

typedef struct file_chain {
    const tacit_options *options;
    path_list files;
    size_t next_file;
    tacit_error *error;

    /* The file that is open is Parquet, */
    open_parquet parquet;
    int next_group;
    struct ArrowArrayStream group;
    /* or text. */
    table_reader *text;
    arrow_builder cells;

    /* The first file's columns, as the one or the other. */
    struct ArrowArrayStream first_group;
    arrow_builder first_cells;
    column_place *places;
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

static bool export_schema(struct ArrowArrayStream *group, const arrow_builder *cells,
                          struct ArrowSchema *out) {
    if (group->release)
        return !group->get_schema(group, out);
    arrow_export_schema(cells, out);
    return true;
}

/* 0 for a type whose nulls need more than zeroed buffers. */
static int64_t plain_buffers(const struct ArrowSchema *type) {
    return type->dictionary || strchr("+nvw", *type->format) ? 0 : strchr("uUzZ", *type->format) ? 3 : 2;
}

/* Two columns may have one name. */
static bool is_taken(const column_place *places, int64_t count, int64_t index) {
    for (int64_t column = 0; column < count; column++)
        if (places[column].index == index)
            return true;
    return false;
}

static bool place_columns(const struct ArrowSchema *first, const struct ArrowSchema *own,
                          column_place *places) {
    if (first->n_children != own->n_children)
        return false;
    for (int64_t column = 0; column < first->n_children; column++) {
        const struct ArrowSchema *wanted = first->children[column];
        int64_t index = 0;
        while (index < own->n_children &&
               (g_strcmp0(own->children[index]->name, wanted->name) || is_taken(places, column, index)))
            index++;
        if (index == own->n_children)
            return false;
        bool may_fill = *own->children[index]->format == 'n' && wanted->flags & ARROW_FLAG_NULLABLE;
        places[column] = (column_place){index, may_fill ? plain_buffers(wanted) : 0};
        if (!places[column].null_buffers && !same_type(wanted, own->children[index], 1))
            return false;
    }
    return true;
}

static void release_nulls(struct ArrowArray *array) {
    g_free(array->private_data);
    g_free((void *)array->buffers);
    array->release = NULL;
}

static void fill_with_nulls(struct ArrowArray *column, int64_t buffer_count) {
    int64_t length = column->length;
    void *zeros = g_malloc0_n((size_t)length + 1, WIDEST_VALUE);
    const void *buffers[] = {zeros, zeros, zeros};
    column->release(column);
    *column = (struct ArrowArray){.length = length,
                                  .null_count = length,
                                  .n_buffers = buffer_count,
                                  .buffers = (const void **)g_memdup2((void *)buffers, sizeof buffers),
                                  .release = release_nulls,
                                  .private_data = zeros};
}

static void arrange_columns(const column_place *places, struct ArrowArray *batch) {
    struct ArrowArray *given = g_new(struct ArrowArray, batch->n_children);
    for (int64_t column = 0; column < batch->n_children; column++)
        given[column] = *batch->children[column];
    for (int64_t column = 0; column < batch->n_children; column++) {
        *batch->children[column] = given[places[column].index];
        if (places[column].null_buffers)
            fill_with_nulls(batch->children[column], places[column].null_buffers);
    }
    g_free(given);
}

static bool check_columns(file_chain *self) {
    struct ArrowSchema first = {0}, own = {0};
    bool same = export_schema(&self->first_group, &self->first_cells, &first) &&
                export_schema(&self->group, &self->cells, &own);
    self->places = g_renew(column_place, self->places, first.n_children);
    same = same && place_columns(&first, &own, self->places);
    if (first.release)
        first.release(&first);
    if (own.release)
        own.release(&own);
    return same || fail(&self->error, "the inputs differ in their columns or types; give each on its own");
}

static const char *current_path(const file_chain *self) {
    return self->files.paths->pdata[self->next_file - 1];
}

static bool name_the_file(file_chain *self) {
    return error_prefix(&self->error, source_name(current_path(self)));
}

static bool open_groups(file_chain *self, source *bytes) {
    parquet_request no_rows = {.group = -1};
    self->next_group = 0;
    return (open_parquet_open(&self->parquet, bytes, current_path(self), &self->error) &&
            (self->next_file > 1 ||
             open_parquet_read(&self->parquet, no_rows, &self->first_group, &self->error)) &&
            open_parquet_read(&self->parquet, no_rows, &self->group, &self->error)) ||
           name_the_file(self);
}

static bool open_text(file_chain *self, source *bytes) {
    const char *name = source_name(current_path(self));
    input_content opened;
    if (!content_open(&opened, bytes, (content_request){.name = name}, &self->error))
        return name_the_file(self);
    if (!(self->text = table_reader_over(opened, name, self->options, &self->error)))
        return false;
    const layout *shape = table_reader_layout(self->text);
    for (size_t column = 0; column < shape->width; column++) {
        arrow_add_column(&self->cells, shape->names[column], ARROW_TEXT);
        if (self->next_file == 1)
            arrow_add_column(&self->first_cells, shape->names[column], ARROW_TEXT);
    }
    return true;
}

static void close_file(file_chain *self) {
    release_stream(&self->group);
    open_parquet_close(&self->parquet);
    table_reader_close(g_steal_pointer(&self->text));
    arrow_builder_free(&self->cells);
}

static bool open_next_file(file_chain *self) {
    self->next_file++;
    source *bytes = source_decompress(source_open_file(current_path(self), &self->error), &self->error);
    slice start;
    if (!bytes || !source_peek(bytes, 4, &start, &self->error)) {
        source_close(bytes);
        return name_the_file(self);
    }
    return (parquet_matches(start) ? open_groups : open_text)(self, bytes) &&
           (check_columns(self) || name_the_file(self));
}

/* These two leave `out` released at the file's end. */
static bool next_of_groups(file_chain *self, struct ArrowArray *out) {
    while (!self->group.get_next(&self->group, out)) {
        if (out->release || self->next_group == self->parquet.plugin->groups(self->parquet.file))
            return true;
        release_stream(&self->group);
        if (!open_parquet_read(&self->parquet,
                               (parquet_request){.group = self->next_group++, .batch_bytes = BATCH_BYTES},
                               &self->group, &self->error))
            return name_the_file(self);
    }
    parquet_fail_damaged(self->group.get_last_error(&self->group), &self->error);
    return name_the_file(self);
}

static bool next_of_text(file_chain *self, struct ArrowArray *out) {
    arrow_builder *cells = &self->cells;
    for (const slice *row; cells->text_bytes + cells->rows * cells->width < BATCH_BYTES;) {
        if (!table_reader_next(self->text, &row, &self->error))
            return false;
        if (!row)
            break;
        for (const slice *cell = row; cell < row + cells->width; cell++) {
            g_autofree char *mended = g_utf8_validate_len(cell->data, cell->size, NULL)
                                          ? NULL
                                          : g_utf8_make_valid(cell->data, (gssize)cell->size);
            if (cell->size)
                arrow_add_text(cells, mended ? slice_of(mended) : *cell);
            else
                arrow_add_null(cells);
        }
    }
    return cells->rows ? arrow_export_rows(cells, out, &self->error)
                       : table_reader_finish(self->text, self->options, &self->error);
}

static bool next_batch(file_chain *self, struct ArrowArray *out) {
    for (out->release = NULL; self->text || self->group.release;) {
        if (!(self->text ? next_of_text : next_of_groups)(self, out))
            return false;
        if (out->release) {
            arrange_columns(self->places, out);
            break;
        }
        close_file(self);
        if (self->next_file < self->files.paths->len && !open_next_file(self))
            return false;
    }
    return true;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    file_chain *self = stream->private_data;
    return !self->error && next_batch(self, out) ? 0 : EIO;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    file_chain *self = stream->private_data;
    return export_schema(&self->first_group, &self->first_cells, out) ? 0 : EIO;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const file_chain *self = stream->private_data;
    return self->error ? tacit_error_message(self->error) : NULL;
}

static void release_chain(struct ArrowArrayStream *stream) {
    file_chain *self = stream->private_data;
    close_file(self);
    release_stream(&self->first_group);
    arrow_builder_free(&self->first_cells);
    g_free(self->places);
    path_list_free(&self->files);
    tacit_error_free(self->error);
    g_free(self);
    stream->release = NULL;
}

bool tacit_arrow_read(const char *const *inputs, size_t input_count, const tacit_options *options,
                      struct ArrowArrayStream *out, tacit_error **error) {
    file_chain *self = g_new0(file_chain, 1);
    self->options = options;
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_chain, self};
    if ((input_count || fail_misuse(error, "no input: name files or folders")) &&
        path_list_expand(&self->files, inputs, input_count, options, error) && open_next_file(self))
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

bool tacit_parquet_write(struct ArrowArrayStream *table, tacit_writer *write, void *context,
                         tacit_error **error) {
    const parquet_plugin *plugin = parquet_plugin_load(error);
    g_autofree char *problem = NULL;
    bool ok = plugin && (plugin->write(table, pass_on, &(sink){write, context, error}, &problem) ||
                         fail(error, "%s", problem));
    release_stream(table);
    return ok;
}
