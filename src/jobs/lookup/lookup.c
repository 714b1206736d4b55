/* Answers for given IMEIs: from a snapshot in memory, or as a table. */
#include "base/error.h"
#include "base/options.h"
#include "jobs/lookup/queries.h"
#include "lookup/devices.h"
#include "model/table.h"

tacit_devices *tacit_devices_open(const tacit_options *options, tacit_error **error) {
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    tacit_devices *devices =
        store && repository_begin(store, error) ? devices_load(store, NULL, true, error) : NULL;
    repository_close(store);
    return devices;
}

const char *tacit_devices_column_name(const tacit_devices *devices, size_t column) {
    return column < devices->names->len ? devices->names->pdata[column] : NULL;
}

const char *const *tacit_devices_find(const tacit_devices *devices, const char *text) {
    imei id;
    if (!text || (devices->keys_are_tacs && imei_parse(slice_of(text), TAC_LOST_ZERO, &id)))
        return NULL;
    size_t row =
        devices_find_parsed(devices, devices->keys_are_tacs ? imei_tac(&id) : slice_trim(slice_of(text)));
    return row < FIRST_DEVICE_ROW ? NULL : devices_row(devices, row);
}

static tacit_table *answer_queries(const tacit_devices *devices, const queries *asked,
                                   const tacit_options *options, tacit_error **error) {
    tacit_table *table = table_new("");
    for (guint column = 0; column < devices->names->len; column++)
        table_add_column(table, devices->names->pdata[column], devices_is_number(column));
    size_t count = asked ? asked->count : devices->rows - FIRST_DEVICE_ROW, named = 0;
    for (size_t index = 0; index < count; index++) {
        size_t row = !asked ? FIRST_DEVICE_ROW + index
                     : asked->ids[index] == NO_ID
                         ? ROW_NO_DEVICE
                         : devices_find(devices, asked->keys.texts[asked->ids[index]]);
        const char **cells = devices_row(devices, row);
        named += *cells[CELL_MODEL] != '\0';
        for (guint column = 0; column < devices->names->len; column++)
            table_add_text(table, cells[column]);
    }
    if ((table = table_finish(table, error)))
        say(options, TACIT_SUMMARY, "%zu %s%s, %zu with a model", count,
            asked                    ? "lookup"
            : devices->keys_are_tacs ? "TAC"
                                     : "key",
            plural(count), named);
    return table;
}

tacit_table *tacit_lookup(const char *const *imeis, size_t count, const tacit_options *options,
                          tacit_error **error) {
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    queries asked = {0};
    tacit_devices *devices = NULL;
    /* Standard input may take long, so the transaction begins after it. */
    if (store && repository_keys_are_tacs(store, &asked.are_tacs, error) &&
        queries_read(&asked, imeis, count, options, error) && repository_begin(store, error))
        devices = devices_load(store, count ? &asked.keys : NULL, false, error);
    repository_close(store);
    tacit_table *table = devices ? answer_queries(devices, count ? &asked : NULL, options, error) : NULL;
    tacit_devices_free(devices);
    queries_free(&asked);
    return table;
}
