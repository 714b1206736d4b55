#include "jobs/learn/conclude.h"

#include "base/error.h"
#include "base/options.h"
#include "base/timestamp.h"
#include "ingest/source/source.h"
#include "lookup/devices.h"
#include "lookup/listed_brands.h"
#include "lookup/naming.h"
#include "model/table.h"
#include "recognize/keywords.h"

enum { LARGEST_STOP_LIST = 16 << 20 };

static bool read_stop_words(dictionary *words, const char *path, tacit_error **error) {
    source *text = source_as_utf8(source_decompress(source_open_file(path, error), error), error);
    slice list;
    bool ok = text && source_peek(text, LARGEST_STOP_LIST + 1, &list, error) &&
              (list.size <= LARGEST_STOP_LIST || fail(error, "a stop list may have 16 MiB at most")) &&
              (stop_words_add(words, list) || fail_memory(error));
    source_close(text);
    return ok || error_prefix(error, source_name(path));
}

bool method_settings_read(method_settings *self, const tacit_options *options, tacit_error **error) {
    *self =
        (method_settings){.options = options,
                          .kind = option_is(options, "method", "jaccard") ? METHOD_JACCARD : METHOD_LEARNED,
                          .candidates = (size_t)option_number(options, "candidates"),
                          .threads = options_threads(options),
                          .memory = (size_t)option_number(options, "memory"),
                          .keys_are_tacs = !option_given(options, "key")};
    const char *path = option_text(options, "stop-words");
    return path ? read_stop_words(&self->stop_words, path, error)
                : stop_words_add(&self->stop_words, slice_of(built_in_stop_words)) || fail_memory(error);
}

void method_settings_free(method_settings *self) {
    dictionary_free(&self->stop_words);
}

bool recognize_with_catalogs(repository *store, evidence *seen, method_settings method, answers *out,
                             tacit_error **error) {
    listed_brands listed = {.store = store};
    method.catalog_brand = listed_brand;
    method.catalog = &listed;
    bool ok = recognize(seen, &method, out, error);
    return listed_brands_finish(&listed, error) && ok;
}

typedef struct busy_row {
    uint64_t records;
    size_t row;
} busy_row;

/* Rows are sorted by key, so the earlier of two equally busy ones comes first. */
static int busiest_first(const void *left_address, const void *right_address) {
    const busy_row *left = left_address, *right = right_address;
    if (left->records != right->records)
        return left->records > right->records ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

static int64_t records_at(const tacit_table *table, size_t row) {
    return tacit_table_value(table, row, COLUMN_RECORDS).integer;
}

static bool keep_busiest(tacit_table *table, double share) {
    size_t count = tacit_table_rows(table);
    g_autofree busy_row *order = g_try_new(busy_row, count + 1);
    g_autofree bool *kept = g_try_malloc0_n(count + 1, sizeof *kept);
    if (!order || !kept)
        return false;
    uint64_t total = 0, covered = 0;
    for (size_t row = 0; row < count; row++) {
        order[row] = (busy_row){(uint64_t)records_at(table, row), row};
        total += order[row].records;
    }
    qsort(order, count, sizeof *order, busiest_first);
    for (size_t rank = 0; rank < count && (double)covered < share * (double)total; rank++) {
        kept[order[rank].row] = true;
        covered += order[rank].records;
    }
    table_keep_rows(table, kept);
    return true;
}

static tacit_table *answers_finish(tacit_table *table, const tacit_options *options, tacit_error **error) {
    double share = option_number(options, "coverage");
    if ((table = table_finish(table, error)) && share < 1 && !keep_busiest(table, share)) {
        tacit_table_free(g_steal_pointer(&table));
        fail_memory(error);
    }
    return table;
}

bool answers_check_columns(repository *store, const tacit_options *options, tacit_error **error) {
    if (!option_given(options, "add"))
        return true;
    tacit_devices *none = devices_load(store, &(dictionary){0}, false, error);
    g_autoptr(GArray) columns = none ? devices_choose(none, FOR_LEARN, options, error) : NULL;
    tacit_devices_free(none);
    return columns;
}

static void add_answer(tacit_table *table, const GArray *columns, const device *seen, const answer *found,
                       buffer *name) {
    char first[TIME_TEXT_SIZE], last[TIME_TEXT_SIZE];
    device_record known = {
        .key = seen->key, .found = *found, .handsets = device_handsets(seen), .records = seen->records};
    if (columns->len > ANSWER_WIDTH) {
        name->size = 0;
        known.name =
            name_of_model(record_text(&known, COLUMN_BRAND), record_text(&known, COLUMN_MODEL), name).data;
        known.first_seen = time_write(seen->first_seen, first);
        known.last_seen = time_write(seen->last_seen, last);
    }
    for (guint index = 0; index < columns->len; index++)
        record_add_cell(&known, g_array_index(columns, int, index), table);
}

tacit_table *answers_table(const answers *found, const tacit_options *options, tacit_error **error) {
    tacit_devices *none = devices_load(NULL, NULL, false, error);
    g_autoptr(GArray) columns = devices_choose(none, FOR_LEARN, options, error);
    tacit_table *table = columns ? devices_new_table(none, columns) : NULL;
    tacit_devices_free(none);
    buffer name = {0};
    for (size_t index = 0; table && index < found->count; index++)
        add_answer(table, columns, &found->devices[index], &found->items[index], &name);
    buffer_free(&name);
    return table ? answers_finish(table, options, error) : NULL;
}

tacit_table *answers_of_repository(repository *store, const tacit_options *options, tacit_error **error) {
    tacit_devices *devices = devices_load(store, NULL, false, error);
    g_autoptr(GArray) columns = devices ? devices_choose(devices, FOR_LEARN, options, error) : NULL;
    tacit_table *table = columns ? devices_new_table(devices, columns) : NULL;
    for (size_t row = FIRST_DEVICE_ROW; table && row < devices_rows(devices); row++)
        devices_add_cells(devices, row, columns, table);
    tacit_devices_free(devices);
    return table ? answers_finish(table, options, error) : NULL;
}

char *answers_summary(const tacit_table *table, const tacit_options *options) {
    size_t named = 0, count = tacit_table_rows(table);
    for (size_t row = 0; row < count; row++) {
        const char *status = tacit_table_cell(table, row, COLUMN_STATUS);
        named += *tacit_table_cell(table, row, COLUMN_MODEL) &&
                 (!strcmp(status, "model") || !strcmp(status, "manual"));
    }
    return g_strdup_printf("%s%zu %s%s, %zu with a model",
                           option_number(options, "coverage") < 1 ? "the busiest " : "", count,
                           option_given(options, "key") ? "key" : "TAC", plural(count), named);
}
