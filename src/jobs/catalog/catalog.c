/* Importing a list of names and capabilities. */
#include "base/error.h"
#include "base/identities.h"
#include "base/options.h"
#include "base/plain_text.h"
#include "ingest/log/privacy.h"
#include "jobs/catalog/list.h"
#include "lookup/devices.h"
#include "lookup/listings.h"
#include "store/catalogs.h"

static const skip_reason no_model = {"the model is empty", true};

typedef struct kept_column {
    int column;
    column_guard guard;
    bool holds_names;
} kept_column;

typedef struct import {
    const tacit_options *options;
    repository *store;
    device_list list;
    GArray *kept;
    buffer headings, row;
    size_t by_tac, by_model, masked;
    const skip_reason *problem;
} import;

static char *catalog_name(const char *path) {
    g_autofree char *base = g_path_get_basename(path);
    buffer clean = {0};
    guard_line((column_guard){0}, slice_of(base), &clean);
    char *name = g_strndup(buffer_text(&clean).data, clean.size);
    buffer_free(&clean);
    return name;
}

/* A name apart from the answers' columns and the list's earlier ones, which `taken` has. */
static void add_heading(import *self, GPtrArray *taken, int column) {
    g_autofree char *own = guarded_name(self->list.shape, column);
    g_autofree char *folded = heading_fold(own);
    bool is_nameless =
        !folded[strspn(folded, "0123456789")] && g_ascii_strtoll(folded, NULL, 10) <= column + 1;
    int clash = headings_find(taken, own);
    g_autofree char *base =
        is_nameless ? g_strdup_printf("column_%d", column + 1)
                    : g_strconcat(clash != NO_HEADING && clash < ANSWER_WIDTH ? "catalog_" : "", own, NULL);
    char *name = g_strdup(base);
    for (int number = 2; headings_find(taken, name) != NO_HEADING; number++) {
        g_free(name);
        name = g_strdup_printf("%s_%d", base, number);
    }
    g_ptr_array_add(taken, name);
    buffer_add(&self->headings, self->headings.size ? SLICE("\t") : SLICE(""));
    guard_line((column_guard){0}, slice_of(name), &self->headings);
}

/* Spreadsheets save blank columns too. */
static bool is_blank(const device_list *list, int column) {
    const sample *first_rows = table_reader_sample(list->reader);
    for (size_t row = 0; row < first_rows->count; row++)
        if (slice_trim(sample_cell(first_rows, row, column)).size)
            return false;
    return g_ascii_strtoll(list->shape->names[column], NULL, 10) == column + 1;
}

static bool choose_columns(import *self, tacit_error **error) {
    device_list *list = &self->list;
    int unused = NO_COLUMN;
    if (option_given(self->options, "model-column") && !option_given(self->options, "tac-column")) {
        unused = list->tac;
        list->tac = NO_COLUMN;
    }
    if (!list->shape->named)
        return fail(error, "%s: found no header to name the columns; add one, or say --header yes",
                    list->name);
    if (list->tac == NO_COLUMN && list->model == NO_COLUMN)
        return fail(error,
                    "%s: found neither TACs nor a model column; name one with --tac-column or --model-column",
                    list->name);
    if (list->shape->width > MOST_CATALOG_COLUMNS)
        return fail(error, "%s: more than %d columns, which is the limit", list->name, MOST_CATALOG_COLUMNS);
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func(g_free);
    for (int column = 0; column < ANSWER_WIDTH; column++)
        g_ptr_array_add(taken, g_strdup(device_columns[column].name));
    for (int column = 0; column < (int)list->shape->width; column++) {
        if (column == (list->tac != NO_COLUMN ? list->tac : list->model) || column == unused ||
            is_blank(list, column))
            continue;
        kept_column kept = {column, guard_column(list->shape, table_reader_sample(list->reader), column),
                            column == list->model || is_naming_column(list->shape->names[column])};
        if (kept.guard.risk == COLUMN_ORDINARY) {
            add_heading(self, taken, column);
            g_array_append_val(self->kept, kept);
            continue;
        }
        g_autofree char *label = layout_label(list->shape, column);
        say(self->options, TACIT_WARNING,
            "%s: left out %s, whose values look like IMEIs, phone numbers or addresses", list->name, label);
    }
    return self->kept->len ||
           fail(error, "%s: it has no column to import beside the TAC or model", list->name);
}

/* As guard_line, for what a phone is called, which may be a long number. */
static bool add_name(slice cell, buffer *out) {
    g_autofree char *plain = plain_text_copy(cell);
    return mask_ids_in_model(slice_trim(slice_of(plain)), out);
}

static bool import_row(import *self, const catalog *into, const slice *cells, tacit_error **error) {
    device_list *list = &self->list;
    buffer *text = &self->row;
    text->size = 0;
    add_name(device_list_cell(cells, list->model), text);
    size_t model_end = text->size;
    guard_line((column_guard){0}, device_list_cell(cells, list->brand), text);
    size_t brand_end = text->size;

    imei id;
    bool has_tac = device_list_cell(cells, list->tac).size || (list->tac != NO_COLUMN && !model_end);
    const skip_reason *reason = has_tac ? device_list_tac(list, cells, &id) : model_end ? NULL : &no_model;
    if (reason) {
        table_reader_skip(list->reader, self->problem = reason);
        return true;
    }
    for (guint index = 0; index < self->kept->len; index++) {
        kept_column kept = g_array_index(self->kept, kept_column, index);
        buffer_add(text, index ? SLICE("\t") : SLICE(""));
        slice cell = device_list_cell(cells, kept.column);
        self->masked += kept.holds_names ? add_name(cell, text) : guard_line(kept.guard, cell, text);
    }
    ++*(has_tac ? &self->by_tac : &self->by_model);
    slice all = buffer_text(text);
    catalog_row row = {has_tac ? imei_tac(&id) : SLICE(""),
                       {all.data, model_end},
                       {all.data + model_end, brand_end - model_end},
                       slice_from(all, brand_end)};
    return text->failed || self->headings.failed ? fail_memory(error)
                                                 : catalogs_add_row(self->store, into, &row, error);
}

static bool import_rows(import *self, const catalog *into, tacit_error **error) {
    const slice *cells;
    bool ok;
    while ((ok = options_check_cancel(self->options, error) &&
                 table_reader_next(self->list.reader, &cells, error)) &&
           cells)
        if (!import_row(self, into, cells, error))
            return false;
    return ok && device_list_finish(&self->list, self->options, error) &&
           (self->by_tac || self->by_model ||
            fail(error, "%s: no usable row: %s", self->list.name,
                 self->problem ? self->problem->text : "it is only a header"));
}

static bool summarize(const import *self, bool replaced, char **summary, tacit_error **error) {
    tacit_devices *devices = devices_load(self->store, NULL, false, error);
    if (!devices)
        return false;
    size_t described = 0;
    g_autofree char *headings = g_strndup(self->headings.data, self->headings.size);
    g_auto(GStrv) names = g_strsplit(headings, "\t", 0);
    int columns[MOST_CATALOG_COLUMNS];
    for (guint index = 0; index < self->kept->len; index++)
        columns[index] = devices_column(devices, names[index]);
    for (size_t row = FIRST_DEVICE_ROW; row < devices_rows(devices); row++) {
        bool has_value = false;
        for (guint index = 0; index < self->kept->len; index++)
            has_value =
                has_value || (columns[index] != NO_COLUMN && *devices_cell(devices, row, columns[index]));
        described += has_value;
    }
    g_autofree char *key = layout_label(self->list.shape, self->by_tac ? self->list.tac : self->list.model);
    *summary = g_strdup_printf("%s %zu row%s by %s, from %s: %zu of the %zu TACs seen now have these columns",
                               replaced ? "replaced its earlier import with" : "imported",
                               self->by_tac + self->by_model, self->by_tac + self->by_model == 1 ? "" : "s",
                               self->by_tac ? "TAC" : "model", key, described,
                               devices_rows(devices) - FIRST_DEVICE_ROW);
    tacit_devices_free(devices);
    return true;
}

static bool import_list(repository *store, const char *path, const char *name, const tacit_options *options,
                        tacit_error **error) {
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(kept_column));
    g_autofree char *summary = NULL;
import self = {.options = options, .store = store, .kept = kept };
    bool replaced, ok = device_list_open(&self.list, path, options, error) && choose_columns(&self, error) &&
                        repository_begin(store, error);
    catalog added = {0, g_get_real_time(), slice_of(name), buffer_text(&self.headings)};
    ok = ok && catalogs_add(store, &added, &replaced, error) && import_rows(&self, &added, error) &&
         summarize(&self, replaced, &summary, error) && devices_publish(store, error) &&
         repository_commit(store, error);
    if (ok && self.masked)
        say(options, TACIT_WARNING,
            "%s: masked what looks like an IMEI, phone number or address in %zu cell%s", self.list.name,
            self.masked, plural(self.masked));
    if (ok)
        say(options, TACIT_SUMMARY, "%s: %s", self.list.name, summary);
    device_list_close(&self.list);
    buffer_free(&self.headings);
    buffer_free(&self.row);
    return ok;
}

static bool remove_list(repository *store, const char *name, tacit_error **error) {
    bool removed;
    return repository_begin(store, error) && catalogs_remove(store, slice_of(name), &removed, error) &&
           (removed ||
            fail(error, "there is no catalogue named %s; `tacit catalog --db FILE` lists them", name)) &&
           devices_publish(store, error) && repository_commit(store, error);
}

tacit_table *tacit_catalog(const char *list, const tacit_options *options, tacit_error **error) {
    bool removes = option_switch(options, "remove");
    if (removes && !list) {
        fail_misuse(error, "--remove needs the name of a catalogue");
        return NULL;
    }
    repository_mode mode = !list ? REPOSITORY_READ : removes ? REPOSITORY_WRITE : REPOSITORY_CREATE;
    repository *store = repository_open(option_text(options, "db"), mode, options, error);
    g_autofree char *name = list ? catalog_name(list) : NULL;
    bool ok = store && (!list || (removes ? remove_list(store, name, error)
                                          : import_list(store, list, name, options, error)));
    tacit_table *table = ok ? catalogs_table(store, error) : NULL;
    repository_close(store);
    return table;
}
