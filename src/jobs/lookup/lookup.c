/* The resolved records as a table: of given IMEIs, of every TAC, or of those that need a person. */
#include "base/error.h"
#include "base/options.h"
#include "jobs/lookup/queries.h"
#include "jobs/lookup/review.h"
#include "lookup/devices.h"
#include "model/table.h"

static tacit_table *answer_queries(const tacit_devices *devices, const queries *asked,
                                   const tacit_options *options, tacit_error **error) {
    g_autoptr(GArray) columns = devices_choose(devices, FOR_LOOKUP, options, error);
    if (!columns)
        return NULL;
    tacit_table *table = devices_new_table(devices, columns);
    size_t count = asked ? asked->count : devices_rows(devices) - FIRST_DEVICE_ROW, named = 0;
    for (size_t index = 0; index < count; index++) {
        size_t row = !asked ? FIRST_DEVICE_ROW + index
                     : asked->ids[index] == NO_ID
                         ? ROW_NO_DEVICE
                         : devices_find(devices, asked->keys.texts[asked->ids[index]]);
        named += *devices_cell(devices, row, COLUMN_MODEL) != '\0';
        devices_add_cells(devices, row, columns, table);
    }
    if ((table = table_finish(table, error)))
        say(options, TACIT_SUMMARY, "%zu %s%s, %zu with a model", count,
            asked                        ? "lookup"
            : devices_have_tacs(devices) ? "TAC"
                                         : "key",
            plural(count), named);
    return table;
}

tacit_table *tacit_lookup(const char *const *imeis, size_t count, const tacit_options *options,
                          tacit_error **error) {
    bool reviews = option_switch(options, "review");
    if (reviews && count) {
        fail_misuse(error, "--review lists the TACs that need a person, so it takes no IMEIs");
        return NULL;
    }
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    queries asked = {0};
    tacit_devices *devices = NULL;
    /* Standard input may take long, so the transaction begins after it. */
    if (store && repository_keys_are_tacs(store, &asked.are_tacs, error) &&
        queries_read(&asked, imeis, count, options, error) && repository_begin(store, error))
        devices = devices_load(store, count ? &asked.keys : NULL, false, error);
    repository_close(store);
    tacit_table *table = !devices  ? NULL
                         : reviews ? review_table(devices, options, error)
                                   : answer_queries(devices, count ? &asked : NULL, options, error);
    tacit_devices_free(devices);
    queries_free(&asked);
    return table;
}
