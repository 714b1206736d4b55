#include "jobs/learn/record_table.h"

#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/gather.h"
#include "model/arrow_builder.h"

/* Each batch is a scan of its own, on all threads. */
enum { BATCH_BYTES = 8 << 20, ROW_BYTES = 32 };

struct record_table {
    inputs all;
    arrow_builder rows;
    gather *counts;
    scan_job job;
};

typedef struct batch_source {
    typed_source base;
    typed_batch *batch;
} batch_source;

static bool read_batch(typed_source *from, typed_batch **batch, tacit_error **error G_GNUC_UNUSED) {
    *batch = g_steal_pointer(&((batch_source *)from)->batch);
    return true;
}

static void release_batch(typed_source *from) {
    typed_rows_release(&(typed_rows){.batch = ((batch_source *)from)->batch});
}

record_table *record_table_new(const tacit_options *options, tacit_error **error) {
    static const char *const texts[] = {"imei", "user_agent", "sec-ch-ua-model", "host", "radio"};
    record_table *self = g_new0(record_table, 1);
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        arrow_add_column(&self->rows, texts[index], ARROW_TEXT);
    arrow_add_column(&self->rows, "time", ARROW_TIME);
    self->counts = gather_new(options);
    self->job =
        (scan_job){.context = self->counts, .needs_agent = true, .wants_time = true, .take = gather_take};
    if (!inputs_open_typed(&self->all, NULL, options, error))
        record_table_free(g_steal_pointer(&self));
    return self;
}

static bool count_rows(record_table *self, tacit_error **error) {
    static const typed_source_kind kind = {read_batch, release_batch};
    struct ArrowSchema schema;
    struct ArrowArray array;
    size_t count = self->rows.rows;
    if (!arrow_export_rows(&self->rows, &array, error))
        return false;
    arrow_export_schema(&self->rows, &schema);
    batch_source *given = typed_source_new(&kind, sizeof *given, NULL);
    self->all.given = &given->base;
    given->batch = typed_batch_new(&schema, &array, error);
    schema.release(&schema);
    bool ok = given->batch && scan_some(&self->all, 0, 1, &self->job, error);
    self->all.rows_before_given += count;
    return ok;
}

bool record_table_add(record_table *self, const tacit_record *records, size_t count, tacit_error **error) {
    for (const tacit_record *each = records; each < records + count; each++) {
        const tacit_text texts[] = {each->imei, each->user_agent, each->model_hint, each->host, each->radio};
        for (const tacit_text *text = texts; text < texts + G_N_ELEMENTS(texts); text++)
            arrow_add_text(&self->rows,
                           text->data ? (slice){text->data, MIN(text->size, LONGEST_LINE)} : SLICE(""));
        if (each->time)
            arrow_add_integer(&self->rows, each->time);
        else
            arrow_add_null(&self->rows);
        if (self->rows.text_bytes + self->rows.rows * ROW_BYTES >= BATCH_BYTES && !count_rows(self, error))
            return false;
    }
    return options_check_cancel(self->all.options, error);
}

evidence *record_table_finish(record_table *self, tacit_error **error) {
    return (!self->rows.rows || count_rows(self, error)) && scan_finish(&self->all, &self->job, error)
               ? gather_finish(self->counts, error)
               : NULL;
}

const inputs *record_table_inputs(const record_table *self) {
    return &self->all;
}

void record_table_free(record_table *self) {
    if (!self)
        return;
    inputs_close(&self->all);
    arrow_builder_free(&self->rows);
    gather_free(self->counts);
    g_free(self);
}
