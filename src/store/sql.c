#include "store/sql.h"

#include "base/error.h"
#include "model/table.h"

bool sql_fail_damaged(const repository *self, tacit_error **error) {
    return fail(error, "%s: the repository is damaged; restore a copy, or learn the logs into a new one",
                self->path);
}

bool sql_fail(const repository *self, tacit_error **error) {
    int code = sqlite3_errcode(self->database) & 0xFF, cause = sqlite3_system_errno(self->database);
    switch (code) {
    case SQLITE_CORRUPT:
        return sql_fail_damaged(self, error);
    case SQLITE_NOTADB:
        return fail(error, "%s: not a tacit repository; name another file", self->path);
    case SQLITE_BUSY:
        return fail(error, "%s: another process is writing to it; try again later, or raise --wait",
                    self->path);
    case SQLITE_FULL:
        return fail(error, "%s: the disk is full; free some space and run this again", self->path);
    case SQLITE_READONLY:
        return fail(error, "%s: cannot write: the file or its folder is read-only", self->path);
    case SQLITE_NOMEM:
        return fail_memory(error);
    default:
        if (cause && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR))
            return fail(error, "%s: %s: %s", self->path, sqlite3_errmsg(self->database), g_strerror(cause));
        return fail(error, "%s: %s", self->path, sqlite3_errmsg(self->database));
    }
}

slice sql_bytes(sqlite3_stmt *row, int column) {
    const char *data = sqlite3_column_blob(row, column);
    return data ? (slice){data, (size_t)sqlite3_column_bytes(row, column)} : SLICE("");
}

bool sql_script(repository *self, const char *sql, tacit_error **error) {
    return !sqlite3_exec(self->database, sql, NULL, NULL, NULL) || sql_fail(self, error);
}

sqlite3_stmt *sql_prepare(repository *self, const char *sql, tacit_error **error) {
    sqlite3_stmt *statement = g_hash_table_lookup(self->statements, sql);
    if (statement)
        return statement;
    if (sqlite3_prepare_v3(self->database, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL))
        sql_fail(self, error);
    else
        g_hash_table_insert(self->statements, g_strdup(sql), statement);
    return statement;
}

static int bind(sqlite3_stmt *statement, int place, const sql_value *value) {
    const char *data = value->bytes.size ? value->bytes.data : "";
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, place, data, value->bytes.size, SQLITE_STATIC, SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, place, data, value->bytes.size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

static bool step_through(repository *self, sqlite3_stmt *statement, const sql_value *values,
                         sql_visitor *visit, void *context, tacit_error **error) {
    if (!statement)
        return false;
    for (int index = 0; values && values[index].type; index++)
        if (bind(statement, index + 1, &values[index]))
            return sql_fail(self, error);
    bool ok = true;
    while (ok && sqlite3_step(statement) == SQLITE_ROW)
        ok = !visit || visit(context, statement, error);
    return sqlite3_reset(statement) ? sql_fail(self, error) : ok;
}

bool sql_run_prepared(repository *self, sqlite3_stmt *statement, const sql_value *values,
                      tacit_error **error) {
    return step_through(self, statement, values, NULL, NULL, error);
}

bool sql_each(repository *self, const char *sql, const sql_value *values, sql_visitor *visit, void *context,
              tacit_error **error) {
    return step_through(self, sql_prepare(self, sql, error), values, visit, context, error);
}

bool sql_run(repository *self, const char *sql, const sql_value *values, tacit_error **error) {
    return sql_each(self, sql, values, NULL, NULL, error);
}

static bool take_integer(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    int64_t **out = context;
    if (*out)
        *g_steal_pointer(out) = sqlite3_column_int64(row, 0);
    return true;
}

bool sql_integer(repository *self, const char *sql, const sql_value *values, int64_t *out,
                 tacit_error **error) {
    *out = 0;
    return sql_each(self, sql, values, take_integer, (void *)&out, error);
}

static bool add_cells(void *table, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    for (size_t column = 0; column < tacit_table_columns(table); column++)
        table_add(table, sql_bytes(row, (int)column));
    return true;
}

tacit_table *sql_table(repository *self, const char *columns, const char *sql, const sql_value *values,
                       tacit_error **error) {
    tacit_table *table = table_new(columns);
    if (sql_each(self, sql, values, add_cells, table, error))
        return table_finish(table, error);
    tacit_table_free(table);
    return NULL;
}
