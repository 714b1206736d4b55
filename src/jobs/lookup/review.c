#include "jobs/lookup/review.h"

#include "base/error.h"
#include "base/options.h"
#include "lookup/naming.h"
#include "model/table.h"

const int editable_columns[EDITABLE] = {COLUMN_MODEL, COLUMN_BRAND, COLUMN_NAME, COLUMN_TYPE};

static const int listed_columns[] = {COLUMN_TAC,      COLUMN_MODEL,   COLUMN_BRAND,  COLUMN_NAME,
                                     COLUMN_TYPE,     COLUMN_FAMILY,  COLUMN_STATUS, COLUMN_CONFIDENCE,
                                     COLUMN_HANDSETS, COLUMN_RECORDS, COLUMN_REASON, COLUMN_RUNNER_UP};

static int most_handsets_first(const void *left_address, const void *right_address, void *devices) {
    size_t left = *(const size_t *)left_address, right = *(const size_t *)right_address;
    for (int column = COLUMN_HANDSETS; column <= COLUMN_RECORDS; column++) {
        int64_t one = devices_value(devices, left, column).integer,
                other = devices_value(devices, right, column).integer;
        if (one != other)
            return one > other ? -1 : 1;
    }
    return (left > right) - (left < right);
}

/* Those of the list, then the new ones among those that the option `add` names. */
static GArray *choose_columns(const tacit_devices *devices, const tacit_options *options,
                              tacit_error **error) {
    g_autoptr(GArray) asked = devices_choose(devices, FOR_LEARN, options, error);
    if (!asked)
        return NULL;
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_append_vals(columns, listed_columns, G_N_ELEMENTS(listed_columns));
    for (guint index = ANSWER_WIDTH; index < asked->len; index++)
        columns_include(columns, g_array_index(asked, int, index));
    return columns;
}

const char *review_cell(const tacit_devices *devices, size_t row, int column) {
    const char *cell = devices_cell(devices, row, column);
    return column == COLUMN_TYPE && serves_guests(cell) && devices_type_is_inferred(devices, row) ? "" : cell;
}

static void add_cells(const tacit_devices *devices, size_t row, const GArray *columns, tacit_table *table) {
    for (guint index = 0; index < columns->len; index++) {
        int column = g_array_index(columns, int, index);
        if (column == COLUMN_TYPE)
            table_add_text(table, review_cell(devices, row, column));
        else
            table_add_value(table, devices_value(devices, row, column));
    }
    table_add_text(table,
                   devices_type_is_inferred(devices, row) ? devices_cell(devices, row, COLUMN_TYPE) : NULL);
}

static void add_before(const tacit_devices *devices, size_t row, tacit_table *table) {
    const char *cells[EDITABLE + 1] = {NULL};
    for (int index = 0; index < EDITABLE; index++)
        cells[index] = review_cell(devices, row, editable_columns[index]);
    g_autofree char *joined = g_strjoinv(REVIEW_BETWEEN, (char **)cells);
    table_add(table, slice_trim(slice_of(joined)));
}

tacit_table *review_table(const tacit_devices *devices, const tacit_options *options, tacit_error **error) {
    g_autoptr(GArray) columns = choose_columns(devices, options, error);
    g_autofree size_t *rows = g_try_new(size_t, devices_rows(devices));
    if (!columns || !(rows || fail_memory(error)))
        return NULL;
    size_t count = 0;
    for (size_t row = FIRST_DEVICE_ROW; row < devices_rows(devices); row++)
        if (devices_need_review(devices, row))
            rows[count++] = row;
    qsort_r(rows, count, sizeof *rows, most_handsets_first, (void *)devices);
    tacit_table *table = devices_new_table(devices, columns);
    table_add_column(table, "inferred_type", TACIT_TEXT);
    table_add_column(table, REVIEW_BEFORE, TACIT_TEXT);
    for (size_t index = 0; index < count; index++) {
        add_cells(devices, rows[index], columns, table);
        add_before(devices, rows[index], table);
    }
    if (count && !*devices_cell(devices, rows[0], COLUMN_REASON))
        say(options, TACIT_WARNING,
            "an earlier release stored no reasons; the next load or `tacit merge --db FILE` adds them");
    if ((table = table_finish(table, error)))
        say(options, TACIT_SUMMARY,
            "%zu of %zu need a person; edit model, brand, name or type, and give the list to `tacit set "
            "--from`",
            count, devices_rows(devices) - FIRST_DEVICE_ROW);
    return table;
}
