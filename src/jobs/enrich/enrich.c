/* A log back with each row's model beside it. */
#include "base/error.h"
#include "base/options.h"
#include "ingest/parquet/parquet.h"
#include "ingest/reader/scan.h"
#include "jobs/enrich/append.h"
#include "jobs/print/print.h"
#include "lookup/devices.h"

#include <inttypes.h>

/* A device's cells as the section spells them, in its worker's `suffixes`. */
typedef struct suffix {
    size_t start;
    uint32_t size, section : 31, has_model : 1;
} suffix;

typedef struct enrich_worker {
    appender copy;
    uint32_t section; /* the one that `copy` is set for, from 1 */
    suffix *by_row;
    buffer suffixes;
    uint64_t named;
    char apart[64]; /* from the next worker's cache line */
} enrich_worker;

typedef struct enrichment {
    const tacit_devices *devices;
    GArray *columns;
    GPtrArray *names; /* ends with NULL */
    bool adds_tac;
    enrich_worker *workers;
    uint32_t sections;

    tacit_writer *write;
    void *context;
    const table_format *format; /* of the first input; NULL until it is written */
    char *header;
    bool mid_line;
} enrichment;

static bool choose_columns(enrichment *self, const tacit_options *options, tacit_error **error) {
    if (!(self->columns = devices_choose(self->devices, FOR_ENRICH, options, error)))
        return false;
    for (guint index = 0; index < self->columns->len; index++) {
        int column = g_array_index(self->columns, int, index);
        g_ptr_array_add(self->names, (char *)devices_column_name(self->devices, column));
        self->adds_tac = self->adds_tac || column == COLUMN_TAC;
    }
    g_ptr_array_add(self->names, NULL);
    return true;
}

static bool number_section(void *context, const layout *shape G_GNUC_UNUSED,
                           const sample *first_rows G_GNUC_UNUSED, const log_section *bound,
                           tacit_error **error G_GNUC_UNUSED) {
    *(uint32_t *)bound->job = ((enrichment *)context)->sections++ % INT32_MAX + 1;
    return true;
}

static enrich_worker *worker_for(const enrichment *self, const scan_step *step) {
    enrich_worker *own = &self->workers[step->worker];
    uint32_t number = *(const uint32_t *)step->bound->job;
    if (own->section != number) {
        own->section = number;
        own->suffixes.size = 0;
        appender_set_columns(&own->copy, step->from->part->shape, (const char *const *)self->names->pdata);
    }
    if (!own->copy.done)
        own->copy.done = step->from->text.data;
    return own;
}

static slice suffix_of(const enrichment *self, enrich_worker *own, size_t row, slice key) {
    suffix *known = &own->by_row[row];
    size_t start = own->suffixes.size;
    if (known->section != own->section) {
        for (guint index = 0; index < self->columns->len; index++) {
            int column = g_array_index(self->columns, int, index);
            g_autofree char *tac =
                column == COLUMN_TAC ? g_utf8_make_valid(key.data, (gssize)key.size) : NULL;
            const char *text = tac ? tac : devices_cell(self->devices, row, column);
            appender_write_cell(&own->copy, index, slice_of(text), &own->suffixes);
        }
        *known = (suffix){start, (uint32_t)(own->suffixes.size - start), own->section,
                          *devices_cell(self->devices, row, COLUMN_MODEL) != '\0'};
        /* Many TACs share these rows, so their text serves only once. */
        if (self->adds_tac && (row == ROW_UNKNOWN || row == ROW_BOGUS)) {
            known->section = 0;
            own->suffixes.size = start;
        }
    }
    own->named += known->has_model;
    return (slice){buffer_text(&own->suffixes).data + known->start, known->size};
}

static bool take(void *context, const scan_step *step, tacit_error **error) {
    const enrichment *self = context;
    enrich_worker *own = worker_for(self, step);
    /* A loop of its own lets the lookups' cache misses overlap. */
    size_t found[BATCH_ROWS] = {ROW_NO_DEVICE};
    const record *next = step->records->items, *end = next + step->records->count;
    for (const record *each = next; each < end; each++)
        __builtin_prefetch(&own->by_row[found[each->row] = devices_find_parsed(self->devices, each->key)]);
    for (size_t row = 0; row < step->batch->count; row++) {
        slice key = found[row] == ROW_NO_DEVICE ? SLICE("") : next++->key;
        appender_copy_row(&own->copy, step->batch->texts[row], suffix_of(self, own, found[row], key));
    }
    return !(own->suffixes.failed || own->copy.cells.failed) || fail_memory(error);
}

static bool flush(enrichment *self, buffer *page, tacit_error **error) {
    size_t size = page->size;
    page->size = 0;
    if (page->failed || !size)
        return !page->failed || fail_memory(error);
    self->mid_line = page->data[size - 1] != '\n';
    return self->write(self->context, page->data, size, error);
}

/* Several tables make one, under the first header. Zeek and W3C logs may change theirs. */
static bool write_preamble(enrichment *self, const appender *copy, tacit_error **error) {
    const layout *shape = copy->shape;
    g_autofree char *names = NULL;
    const table_format *format = shape->format == &typed_format ? &delimited_format : shape->format;
    if (format == &delimited_format)
        names = g_strdup_printf("%c%zu %.*s", shape->delimiter, shape->width, (int)shape->header.size,
                                shape->header.data);
    if (self->format && (self->format != format || g_strcmp0(names, self->header)))
        return fail(error, "the inputs differ in their columns or format; enrich each on its own");
    appender above = {shape, copy->style, copy->names, shape->preamble.data, {0}, {0}};
    if (self->mid_line)
        buffer_add_char(&above.page, '\n');
    if (shape->preamble.size && !self->header)
        appender_copy_lines(&above, slice_end(shape->preamble));
    if (!self->format)
        self->header = g_steal_pointer(&names);
    self->format = format;
    bool ok = flush(self, &above.page, error);
    buffer_free(&above.page);
    return ok;
}

static bool commit(void *context, const scan_step *step, tacit_error **error) {
    enrichment *self = context;
    appender *copy = &worker_for(self, step)->copy;
    appender_copy_lines(copy, slice_end(step->from->text));
    copy->done = NULL;
    return (!step->from->opens_section || write_preamble(self, copy, error)) &&
           flush(self, &copy->page, error);
}

static bool rewrite(enrichment *self, inputs *all, tacit_error **error) {
    unsigned threads = options_threads(all->options);
    self->workers = g_new0(enrich_worker, threads);
    bool ok = true;
    for (unsigned worker = 0; ok && worker < threads; worker++)
        ok = (self->workers[worker].by_row = calloc(devices_rows(self->devices), sizeof(suffix))) ||
             fail_memory(error);
    scan_job job = {.context = self,
                    .wants_text = true,
                    .inspect = number_section,
                    .section_size = sizeof(uint32_t),
                    .take = take,
                    .commit = commit};
    /* A quiet hour's file is only a header, which is no failure here. */
    ok = ok && scan_some(all, 0, all->count, &job, error) &&
         (skips_first_bad(&all->counts.skipped) ? scan_finish(all, &job, error) : inputs_finish(all, error));
    uint64_t named = 0;
    for (enrich_worker *own = self->workers; own < self->workers + threads; own++) {
        named += own->named;
        appender_free(&own->copy);
        buffer_free(&own->suffixes);
        free(own->by_row);
    }
    g_free(self->workers);
    g_autofree char *read = inputs_summary(all);
    if (ok)
        say(all->options, TACIT_SUMMARY, "%s: %" PRIu64 " with a model%s", read, named,
            skips_first_bad(&all->counts.skipped) ? "; skipped rows were copied without one" : "");
    return ok;
}

/* A pipe can be read only once, so there an option must say it. */
static bool is_parquet(const inputs *all) {
    const char *path = all->files.paths->len ? all->files.paths->pdata[0] : "-";
    path = strcmp(path, "-") ? path : "/dev/stdin";
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return !g_ascii_strcasecmp(option_text(all->options, "format"), "parquet");
    source *file = source_decompress(source_open_file(path, NULL), NULL);
    slice start;
    bool matches = file && source_peek(file, strlen("PAR1"), &start, NULL) && parquet_matches(start);
    source_close(file);
    return matches;
}

/* Reads the cells, and writes them in the form of the option `output`, or as Parquet. */
static bool convert(const tacit_devices *devices, const inputs *all, tacit_writer *write, void *context,
                    tacit_error **error) {
    const tacit_options *options = all->options;
    struct ArrowArrayStream table, enriched;
    if (!tacit_arrow_read((const char *const *)all->files.paths->pdata, all->files.paths->len, options,
                          &table, error) ||
        !tacit_enrich_arrow(devices, &table, options, &enriched, error))
        return false;
    tacit_error *problem = NULL;
    bool ok = option_given(options, "output") && !option_is(options, "output", "parquet")
                  ? print_typed(typed_source_of_arrow(&enriched), options, write, context, &problem)
                  : tacit_parquet_write(&enriched, write, context, &problem);
    /* A stream carries no error codes, and the first error stays. */
    if (!ok)
        options_check_cancel(options, error);
    error_move(error, problem);
    return ok;
}

bool tacit_enrich(const tacit_devices *devices, const char *const *paths, size_t path_count,
                  const tacit_options *options, tacit_writer *write, void *context, tacit_error **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    enrichment self = {.devices = devices, .names = names, .write = write, .context = context};
    inputs all;
    bool ok = inputs_open(&all, paths, path_count, options, error);
    if (ok && (option_given(options, "output") || is_parquet(&all)))
        ok = convert(devices, &all, write, context, error);
    else
        ok = ok && devices_check_key(devices, options, error) && choose_columns(&self, options, error) &&
             rewrite(&self, &all, error);
    g_clear_pointer(&self.columns, g_array_unref);
    g_free(self.header);
    inputs_close(&all);
    return ok;
}
