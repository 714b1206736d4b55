/* An Arrow stream back with each row's device beside it. The input's own columns are lent, never copied. */
#include "base/error.h"
#include "base/options.h"
#include "ingest/reader/input.h"
#include "ingest/reader/inputs.h"
#include "jobs/enrich/append.h"
#include "lookup/devices.h"
#include "model/table.h"

#include <errno.h>
#include <inttypes.h>

static const char input_name[] = "the table";

typedef struct enriched_stream {
    const tacit_devices *devices;
    const tacit_options *options;
    GArray *columns;
    struct ArrowArrayStream given;
    session_table *sessions;
    input *blocks;
    row_block current; /* the next to be enriched; without a section at the end */
    record_reader reader;
    arrow_builder added;
    read_counts counts;
    uint64_t named;
    char *reading;
    bool has_ended;
    tacit_error *error;
} enriched_stream;

static bool bind_columns(void *context, section *part, slice opening, tacit_error **error) {
    enriched_stream *self = context;
    log_section *bound = part->binding = g_new0(log_section, 1);
    log_plan plan = {.options = self->options, .sessions = self->sessions};
    sample first_rows;
    bool ok = sample_read(&first_rows, part->shape, opening, error) &&
              log_bind(&bound->columns, part->shape, &first_rows, &plan, NULL, 0, error);
    sample_free(&first_rows);
    for (guint index = 0; ok && index < self->columns->len; index++) {
        int column = g_array_index(self->columns, int, index);
        g_autofree char *name = name_apart_from(part->shape, devices_column_name(self->devices, column));
        arrow_add_column(&self->added, name, arrow_type_of(column_type(column)));
    }
    self->reading = ok ? log_describe(&bound->columns, part->shape) : NULL;
    return ok;
}

static void add_device(enriched_stream *self, slice key) {
    size_t row = key.size ? devices_find_parsed(self->devices, key) : ROW_NO_DEVICE;
    self->named += *devices_cell(self->devices, row, COLUMN_MODEL) != '\0';
    for (guint index = 0; index < self->columns->len; index++) {
        int column = g_array_index(self->columns, int, index);
        g_autofree char *tac = column == COLUMN_TAC ? g_utf8_make_valid(key.data, (gssize)key.size) : NULL;
        arrow_add_value(&self->added,
                        tac ? cell_value(tac, TACIT_TEXT) : devices_value(self->devices, row, column));
    }
}

static bool take(void *context, const scan_step *step, tacit_error **error G_GNUC_UNUSED) {
    const record *next = step->records->items, *end = next + step->records->count;
    for (size_t row = 0; row < step->batch->count; row++)
        add_device(context, next < end && next->row == row ? next++->key : SLICE(""));
    return true;
}

static void release_lent(struct ArrowArray *array) {
    for (int64_t index = 0; index <= array->n_children; index++) {
        struct ArrowArray *part = index < array->n_children ? array->children[index] : array->dictionary;
        if (part && part->release)
            part->release(part);
        g_free(part);
    }
    g_free((void *)array->children);
    typed_rows_release(&(typed_rows){.batch = array->private_data});
    array->release = NULL;
}

/* Another array over the same buffers, which keeps their batch alive. */
static struct ArrowArray lend(const struct ArrowArray *array, typed_rows owner) {
    struct ArrowArray lent = *array;
    lent.release = release_lent;
    lent.private_data = typed_rows_keep(owner).batch;
    lent.children = g_new(struct ArrowArray *, array->n_children);
    for (int64_t index = 0; index < array->n_children; index++)
        *(lent.children[index] = g_new(struct ArrowArray, 1)) = lend(array->children[index], owner);
    if (array->dictionary)
        *(lent.dictionary = g_new(struct ArrowArray, 1)) = lend(array->dictionary, owner);
    return lent;
}

static bool export_batch(enriched_stream *self, struct ArrowArray *out) {
    const struct ArrowArray *own = &self->current.typed.batch->array;
    struct ArrowArray added;
    if (!arrow_export_rows(&self->added, &added, &self->error))
        return false;
    arrow_struct_array(out, (size_t)(own->n_children + added.n_children), (size_t)own->length);
    for (int64_t index = 0; index < own->n_children; index++) {
        struct ArrowArray *column = out->children[index];
        *column = lend(own->children[index], self->current.typed);
        if (column->length != own->length && column->null_count)
            column->null_count = -1;
        column->offset += own->offset;
        column->length = own->length;
    }
    for (int64_t index = 0; index < added.n_children; index++) {
        *out->children[own->n_children + index] = *added.children[index];
        added.children[index]->release = NULL;
    }
    added.release(&added);
    return true;
}

static bool enrich_block(enriched_stream *self) {
    if (!options_check_cancel(self->options, &self->error) ||
        !record_reader_read(&self->reader, &self->current, self->current.rows_before, take, self,
                            &self->error))
        return self->reader.log.other_header_line &&
               log_fail_other_header(input_name, self->reader.log.other_header_line, &self->error);
    read_counts_add(&self->counts, &self->reader.counts, 0);
    say_progress(self->options, 0, 0, self->counts.rows);
    return skips_check(&self->counts.skipped, self->options, input_name, "row", &self->error);
}

static bool finish(enriched_stream *self) {
    const read_counts *counts = &self->counts;
    const char *futility = read_counts_futility(counts, false);
    self->has_ended = true;
    if (futility)
        return fail(&self->error, "%s: no usable row: %s", input_name, futility);
    read_counts_report(counts, self->options, input_name, "row");
    say(self->options, TACIT_SUMMARY, "%" PRIu64 " row%s (%" PRIu64 " skipped; %s): %" PRIu64 " with a model",
        counts->rows, plural(counts->rows), skips_total(&counts->skipped), self->reading, self->named);
    return true;
}

/* The reader cuts a batch into blocks. The next batch is asked for only when it is wanted. */
static bool next_batch(enriched_stream *self, struct ArrowArray *out) {
    for (const typed_rows *some = &self->current.typed; !out->release && !self->has_ended;) {
        if (!self->current.part && !input_next(self->blocks, &self->current, &self->error))
            return false;
        if (!self->current.part)
            return finish(self);
        if (!enrich_block(self) ||
            (some->count && some->first + some->count == (size_t)some->batch->array.length &&
             !export_batch(self, out)))
            return false;
        section_release(&self->current.part);
    }
    return true;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    enriched_stream *self = stream->private_data;
    out->release = NULL;
    if (!self->error && next_batch(self, out))
        return 0;
    return self->error && tacit_error_get_code(self->error) == TACIT_ERROR_CANCELLED ? ECANCELED : EIO;
}

static void move_fields(struct ArrowSchema *from, struct ArrowSchema **to) {
    for (int64_t index = 0; index < from->n_children; index++) {
        *to[index] = *from->children[index];
        from->children[index]->release = NULL;
    }
    from->release(from);
}

/* The table's metadata stays behind: Spark keeps its list of columns there, and would not see ours. */
static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    enriched_stream *self = stream->private_data;
    struct ArrowSchema own, added;
    int problem = self->given.get_schema(&self->given, &own);
    if (problem)
        return problem;
    arrow_export_schema(&self->added, &added);
    arrow_struct_schema(out, (size_t)(own.n_children + added.n_children));
    move_fields(&added, out->children + own.n_children);
    move_fields(&own, out->children);
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    enriched_stream *self = stream->private_data;
    return self->error ? tacit_error_message(self->error) : self->given.get_last_error(&self->given);
}

static void release_stream(struct ArrowArrayStream *stream) {
    enriched_stream *self = stream->private_data;
    record_reader_free(&self->reader);
    block_free(&self->current);
    input_free(self->blocks);
    if (self->given.release)
        self->given.release(&self->given);
    session_table_free(self->sessions);
    arrow_builder_free(&self->added);
    g_clear_pointer(&self->columns, g_array_unref);
    g_free(self->reading);
    tacit_error_free(self->error);
    g_free(self);
    stream->release = NULL;
}

static void release_nothing(struct ArrowArrayStream *stream) {
    stream->release = NULL;
}

bool tacit_enrich_arrow(const tacit_devices *devices, struct ArrowArrayStream *table,
                        const tacit_options *options, struct ArrowArrayStream *out, tacit_error **error) {
    enriched_stream *self = g_new(enriched_stream, 1);
    *self = (enriched_stream){.devices = devices, .options = options, .given = *table};
    /* The reader only borrows the stream, as we too ask it for schemas. */
    table->release = table->release ? release_nothing : NULL;
    self->blocks =
        input_new((input_content){.typed = typed_source_of_arrow(table)}, options, bind_columns, self);
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, self};
    if (devices_check_key(devices, options, error) &&
        (self->columns = devices_choose(devices, FOR_ENRICH, options, error)) &&
        sessions_load(options, &self->sessions, error) && input_next(self->blocks, &self->current, error))
        return true;
    release_stream(out);
    return false;
}
