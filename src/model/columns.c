#include "model/columns.h"

#include "model/table.h"

#define AT(field) offsetof(device_record, field)

const device_column device_columns[BUILT_IN_COLUMNS] = {
    [COLUMN_TAC] = {"tac", FIELD_KEY, AT(key), 0, 0},
    [COLUMN_MODEL] = {"model", FIELD_TEXT, AT(found.model), IS_LEARNED | ENRICHES, 0},
    [COLUMN_BRAND] = {"brand", FIELD_TEXT, AT(found.brand), IS_LEARNED | ENRICHES, 0},
    [COLUMN_FAMILY] = {"family", FIELD_TEXT, AT(found.family), IS_LEARNED | ENRICHES, 0},
    [COLUMN_STATUS] = {"status", FIELD_STATUS, AT(found.status), IS_LEARNED | ENRICHES, 0},
    [COLUMN_CONFIDENCE] = {"confidence", FIELD_REAL, AT(found.confidence), IS_LEARNED, 3},
    [COLUMN_JACCARD] = {"jaccard", FIELD_REAL, AT(found.jaccard), IS_LEARNED, 8},
    [COLUMN_HANDSETS] = {"handsets", FIELD_COUNT, AT(handsets), 0, 0},
    [COLUMN_RECORDS] = {"records", FIELD_COUNT, AT(records), 0, 0},
    [COLUMN_NAME] = {"name", FIELD_TEXT, AT(name), IS_ATTRIBUTE, 0},
    [COLUMN_TYPE] = {"type", FIELD_TEXT, AT(found.type), IS_LEARNED | IS_ATTRIBUTE, 0},
    [COLUMN_OS] = {"os", FIELD_TEXT, AT(found.os), IS_LEARNED | IS_ATTRIBUTE, 0},
    [COLUMN_RADIO] = {"radio", FIELD_TEXT, AT(found.radio), IS_LEARNED | IS_ATTRIBUTE, 0},
    [COLUMN_VOLTE] = {"volte", FIELD_TEXT, AT(found.volte), IS_LEARNED | IS_ATTRIBUTE, 0},
    [COLUMN_REASON] = {"reason", FIELD_TEXT, AT(found.reason), IS_LEARNED, 0},
    [COLUMN_RUNNER_UP] = {"runner_up", FIELD_TEXT, AT(found.runner_up), IS_LEARNED, 0},
    [COLUMN_FIRST_SEEN] = {"first_seen", FIELD_TEXT, AT(first_seen), 0, 0},
    [COLUMN_LAST_SEEN] = {"last_seen", FIELD_TEXT, AT(last_seen), 0, 0},
};

tacit_type column_type(int column) {
    field_kind kind = column < BUILT_IN_COLUMNS ? device_columns[column].kind : FIELD_TEXT;
    return kind == FIELD_REAL ? TACIT_REAL : kind == FIELD_COUNT ? TACIT_INTEGER : TACIT_TEXT;
}

slice record_text(const device_record *self, int column) {
    field_kind kind = device_columns[column].kind;
    if (kind == FIELD_KEY)
        return self->key;
    const char *text = kind == FIELD_STATUS ? answer_status_name(self->found.status)
                                            : *(const char **)record_field(self, column);
    return slice_of(text ? text : "");
}

const char *record_number(const device_record *self, int column, arena *storage) {
    const void *field = record_field(self, column);
    return column_type(column) == TACIT_REAL
               ? cell_of_real(storage, *(const double *)field, device_columns[column].decimals)
               : cell_of_integer(storage, *(const int64_t *)field);
}

void record_add_cell(const device_record *self, int column, tacit_table *table) {
    const void *field = record_field(self, column);
    if (column_type(column) == TACIT_REAL)
        table_add_number(table, *(const double *)field, device_columns[column].decimals);
    else if (column_type(column) == TACIT_INTEGER)
        table_add_count(table, *(const uint64_t *)field);
    else
        table_add(table, record_text(self, column));
}

char *heading_fold(const char *heading) {
    g_autofree char *valid = g_utf8_make_valid(heading, -1);
    char *folded = g_utf8_strdown(valid, -1), *end = folded;
    for (const char *at = folded; *at; at++)
        if (g_ascii_isalnum(*at) || (*at & 0x80))
            *end++ = *at;
    *end = '\0';
    return folded;
}
