#include "store/conclusions.h"

#include "base/options.h"
#include "recognize/learned/names.h"
#include "store/sql.h"

#include <math.h>

static const char *column_string(sqlite3_stmt *row, int column) {
    return (const char *)sqlite3_column_text(row, column);
}

/* Writes only the rows that differ, so that a small load stays a small commit. */
static sqlite3_stmt *prepare_write(repository *self, tacit_error **error) {
    g_autoptr(GString) names = g_string_new("brand_is_inferred");
    g_autoptr(GString) values = g_string_new("?2");
    for (int column = 0, place = 3; column < BUILT_IN_COLUMNS; column++)
        if (device_columns[column].uses & IS_LEARNED) {
            g_string_append_printf(names, ", %s", device_columns[column].name);
            g_string_append_printf(values, ", ?%d", place++);
        }
    g_autoptr(GString) text = g_string_new("INSERT INTO learned(key, NAMES) VALUES (?1, PLACES) ON CONFLICT"
                                           " DO UPDATE SET (NAMES) = (PLACES) WHERE (NAMES) IS NOT (PLACES)");
    g_string_replace(text, "NAMES", names->str, 0);
    g_string_replace(text, "PLACES", values->str, 0);
    return sql_prepare(self, text->str, error);
}

static sql_value field_value(const device_record *known, int column) {
    if (column_type(column) == TACIT_REAL)
        return as_real(*(const double *)record_field(known, column));
    if (column_type(column) == TACIT_INTEGER)
        return as_integer(*(const int64_t *)record_field(known, column));
    return record_text(known, column).size ? as_text(record_text(known, column)) : as_null();
}

bool conclusions_write(repository *self, const answers *found, tacit_error **error) {
    sqlite3_stmt *write = prepare_write(self, error);
    for (size_t index = 0; write && index < found->count; index++) {
        device_record known = {.found = found->items[index]};
        sql_value values[BUILT_IN_COLUMNS + 3] = {as_text(found->devices[index].key),
                                                  as_integer(known.found.brand_is_inferred)};
        for (int column = 0, place = 2; column < BUILT_IN_COLUMNS; column++)
            if (device_columns[column].uses & IS_LEARNED)
                values[place++] = field_value(&known, column);
        if (!sql_run_prepared(self, write, values, error))
            return false;
    }
    return write &&
           sql_run(self, "DELETE FROM learned WHERE key NOT IN (SELECT key FROM devices)", NULL, error);
}

bool conclusions_set(repository *self, slice key, const manual_answer *given, tacit_error **error) {
    return sql_run(self,
                   "INSERT INTO manual VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
                   " SET model = coalesce(?2, model), time = ?6,"
                   " brand = coalesce(?3, iif(?2 IS NULL, brand, NULL)),"
                   " name = coalesce(?4, iif(?2 IS NULL OR ?2 = model, name, NULL)),"
                   " type = coalesce(?5, iif(model NOT IN (?2, ''), NULL, type))",
                   VALUES(as_text(key), as_string(given->model), as_string(given->brand),
                          as_string(given->name), as_string(given->type), as_integer(g_get_real_time())),
                   error);
}

bool conclusions_unset(repository *self, slice key, bool *removed, tacit_error **error) {
    bool ok = sql_run(self, "DELETE FROM manual WHERE key = ?", VALUES(as_text(key)), error);
    *removed = sqlite3_changes(self->database);
    return ok;
}

static bool copy_manual(void *into, sqlite3_stmt *row, tacit_error **error) {
    return sql_run(
        into,
        "INSERT INTO manual VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
        " SET (model, brand, name, type, time) = (?2, ?3, ?4, ?5, ?6) WHERE (?6, ?2) > (time, model)",
        VALUES(as_text(sql_bytes(row, 0)), as_string(column_string(row, 1)), as_string(column_string(row, 2)),
               as_string(column_string(row, 3)), as_string(column_string(row, 4)),
               as_integer(sqlite3_column_int64(row, 5))),
        error);
}

bool conclusions_merge_manual(repository *self, repository *other, tacit_error **error) {
    return sql_each(other, "SELECT key, model, brand, name, type, time FROM manual", NULL, copy_manual, self,
                    error);
}

/* Another spelling of one model is no change, unless a person gave it. */
static bool note_change(void *self, sqlite3_stmt *row, tacit_error **error) {
    enum { UPDATE, KEY, MODEL, BRAND, STATUS, OLD_MODEL, MAY_BE_RESPELT };
    return (sqlite3_column_int(row, MAY_BE_RESPELT) &&
            names_match(sql_bytes(row, MODEL), sql_bytes(row, OLD_MODEL), sql_bytes(row, BRAND))) ||
           sql_run(self, "INSERT INTO history VALUES (?, ?, ?, ?)",
                   VALUES(as_text(sql_bytes(row, KEY)), as_integer(sqlite3_column_int64(row, UPDATE)),
                          as_string(column_string(row, MODEL)), as_string(column_string(row, STATUS))),
                   error);
}

bool conclusions_record(repository *self, const char *cause, int64_t *update_id, tacit_error **error) {
    int64_t last;
    if (!sql_integer(self, "SELECT max(id) FROM updates", NULL, &last, error))
        return false;
    if (!*update_id || *update_id != last)
        *update_id = last + 1;
    sql_value id = as_integer(*update_id);
    return sql_run(self, "REPLACE INTO updates VALUES (?, ?, ?)",
                   VALUES(id, as_integer(g_get_real_time()), as_string(cause)), error) &&
           (*update_id != last ||
            sql_run(self, "DELETE FROM history WHERE update_id = ?", VALUES(id), error)) &&
           sql_each(
               self,
               "SELECT ?, tac, now.model, brand, now.status, old.model,"
               " now.status = old.status AND now.status <> 'manual'"
               " FROM (SELECT tac, model, brand, status FROM answers"
               " UNION ALL SELECT DISTINCT key, NULL, NULL, NULL FROM history"
               " WHERE key NOT IN (SELECT key FROM devices) AND key NOT IN (SELECT key FROM manual)) AS now"
               " LEFT JOIN history AS old ON old.key = tac"
               " AND old.update_id = (SELECT max(update_id) FROM history WHERE key = tac)"
               " WHERE (now.model, now.status) IS NOT (old.model, old.status)",
               VALUES(id), note_change, self, error);
}

/* Of two results with one name the later counts, so a new learned column needs no mention here.
 * A router is inferred from the lack of a model, which a manual one refutes. */
#define RECORDS_QUERY                                                                                        \
    "SELECT brand_is_inferred, manual.brand NOT NULL, manual.type NOT NULL,"                                 \
    " manual.model NOT NULL AND manual.model IS NOT learned.model, learned.*, answers.*, manual.name,"       \
    " coalesce(manual.type, iif(manual.model <> '' AND learned.model IS NULL"                                \
    " AND learned.type IN ('router', 'module'), NULL, learned.type)) AS type,"                               \
    " iif(manual.model = '', NULL, os) AS os,"                                                               \
    " iif(manual.model IS NULL, reason, 'A person gave this answer.') AS reason,"                            \
    " iif(manual.model IS NULL, runner_up, NULL) AS runner_up"                                               \
    " FROM answers LEFT JOIN learned ON learned.key = tac LEFT JOIN manual ON manual.key = tac"

/* Which of a query's results fills each column, found by name at its first row; -1 for none. */
typedef struct record_reader {
    record_visitor *visit;
    void *context;
    bool has_places;
    int places[BUILT_IN_COLUMNS];
} record_reader;

static int place_named(sqlite3_stmt *row, const char *name) {
    int place = sqlite3_column_count(row) - 1;
    while (place >= 0 && g_strcmp0(sqlite3_column_name(row, place), name))
        place--;
    return place;
}

static answer_status status_named(const char *name) {
    answer_status status = STATUS_BOGUS;
    while (status != STATUS_UNKNOWN && g_strcmp0(answer_status_name(status), name))
        status--;
    return status;
}

static void read_field(device_record *into, int column, sqlite3_stmt *row, int place) {
    void *field = record_field(into, column);
    switch (device_columns[column].kind) {
    case FIELD_KEY:
        *(slice *)field = sql_bytes(row, place);
        break;
    case FIELD_TEXT:
        *(const char **)field = column_string(row, place);
        break;
    case FIELD_STATUS:
        *(answer_status *)field = status_named(column_string(row, place));
        break;
    case FIELD_REAL:
        *(double *)field =
            sqlite3_column_type(row, place) == SQLITE_NULL ? NAN : sqlite3_column_double(row, place);
        break;
    case FIELD_COUNT:
        *(uint64_t *)field = (uint64_t)sqlite3_column_int64(row, place);
    }
}

static bool read_record(void *context, sqlite3_stmt *row, tacit_error **error) {
    record_reader *self = context;
    for (int column = 0; !self->has_places && column < BUILT_IN_COLUMNS; column++)
        self->places[column] = place_named(row, device_columns[column].name);
    self->has_places = true;
    device_record known = {.found.brand_is_inferred = sqlite3_column_int(row, 0),
                           .brand_is_manual = sqlite3_column_int(row, 1),
                           .type_is_manual = sqlite3_column_int(row, 2),
                           .is_overruled = sqlite3_column_int(row, 3)};
    for (int column = 0; column < BUILT_IN_COLUMNS; column++)
        if (self->places[column] >= 0)
            read_field(&known, column, row, self->places[column]);
    return self->visit(self->context, &known, error);
}

bool conclusions_read(repository *self, slice key, record_visitor *visit, void *context,
                      tacit_error **error) {
    record_reader reader = {.visit = visit, .context = context};
    if (!options_check_cancel(self->options, error))
        return false;
    return key.size ? sql_each(self, RECORDS_QUERY " WHERE tac = ?", VALUES(as_text(key)), read_record,
                               &reader, error)
                    : sql_each(self, RECORDS_QUERY " ORDER BY tac", NULL, read_record, &reader, error);
}

/* `tacs` is a plain view of a plain table, since DuckDB reads a view's SQL as its own, and since no SQL could
 * match the catalogues. */
static bool empty_published(repository *self, const tacit_table *columns, tacit_error **error) {
    g_autoptr(GString) create = g_string_new("CREATE TABLE resolved(");
    for (size_t column = 0; column < tacit_table_columns(columns); column++) {
        tacit_type type = tacit_table_column_type(columns, column);
        g_autoptr(GString) name = g_string_new(tacit_table_column_name(columns, column));
        g_string_replace(name, "\"", "\"\"", 0);
        g_string_append_printf(create, "\"%s\" %s, ", name->str,
                               type == TACIT_INTEGER ? "INTEGER"
                               : type == TACIT_REAL  ? "REAL"
                                                     : "TEXT");
    }
    g_string_append(create, "PRIMARY KEY (tac)) WITHOUT ROWID");
    int64_t is_there;
    if (!sql_integer(self, "SELECT count(*) FROM sqlite_schema WHERE sql = ?", VALUES(as_string(create->str)),
                     &is_there, error))
        return false;
    return is_there ? sql_run(self, "DELETE FROM resolved", NULL, error)
                    : sql_script(self, "DROP VIEW IF EXISTS tacs; DROP TABLE IF EXISTS resolved", error) &&
                          sql_script(self, create->str, error) &&
                          sql_script(self, "CREATE VIEW tacs AS SELECT * FROM resolved", error);
}

static sql_value as_value(tacit_value value) {
    return value.type == TACIT_INTEGER ? as_integer(value.integer)
           : value.type == TACIT_REAL  ? as_real(value.real)
                                       : as_string(value.type == TACIT_TEXT ? value.text : NULL);
}

bool conclusions_publish(repository *self, const tacit_table *columns, size_t rows, published_cell *cell,
                         const void *context, tacit_error **error) {
    size_t width = tacit_table_columns(columns);
    g_autoptr(GString) text = g_string_new("INSERT OR IGNORE INTO resolved VALUES (");
    for (size_t column = 0; column < width; column++)
        g_string_append(text, column + 1 < width ? "?, " : "?)");
    sqlite3_stmt *insert = empty_published(self, columns, error) ? sql_prepare(self, text->str, error) : NULL;
    g_autofree sql_value *values = g_new0(sql_value, width + 1);
    for (size_t row = 0; insert && row < rows; row++) {
        for (size_t column = 0; column < width; column++)
            values[column] = as_value(cell(context, row, column));
        if (!sql_run_prepared(self, insert, values, error))
            return false;
    }
    return insert;
}
