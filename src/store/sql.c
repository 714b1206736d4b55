#include "store/sql.h"

#include "base/error.h"
#include "base/options.h"
#include "model/table.h"

bool sql_fail_damaged(const repository *self, tacit_error **error) {
    return fail_as(error, TACIT_ERROR_DAMAGED, "%s: the %s is damaged; %s", self->path, self->noun,
                   self->remedy);
}

bool sql_fail_with(const repository *self, int code, tacit_error **error) {
    int cause = self->database ? sqlite3_system_errno(self->database) : 0;
    const char *message =
        sqlite3_errcode(self->database) == code ? sqlite3_errmsg(self->database) : sqlite3_errstr(code);
    switch (code & 0xFF) {
    case SQLITE_CORRUPT:
        return sql_fail_damaged(self, error);
    case SQLITE_NOTADB:
        return fail_as(error, TACIT_ERROR_FOREIGN, "%s: not a tacit %s; name another file", self->path,
                       self->noun);
    case SQLITE_BUSY:
        if (self->is_exclusive)
            return fail_as(error, TACIT_ERROR_BUSY, "%s: another process is using this %s", self->path,
                           self->noun);
        return options_check_cancel(self->options, error) &&
               fail_as(error, TACIT_ERROR_BUSY,
                       "%s: another process is writing to it; try again later, or raise --wait", self->path);
    case SQLITE_INTERRUPT:
        return options_check_cancel(self->options, error) && fail(error, "%s: %s", self->path, message);
    case SQLITE_FULL:
        return fail(error, "%s: the disk is full; free some space and run this again", self->path);
    case SQLITE_READONLY:
        return fail_as(error, TACIT_ERROR_DENIED, "%s: cannot write: the file or its folder is read-only",
                       self->path);
    case SQLITE_NOMEM:
        return fail_memory(error);
    default:
        if (cause && ((code & 0xFF) == SQLITE_CANTOPEN || (code & 0xFF) == SQLITE_IOERR))
            return fail_as(error, error_code_of(cause), "%s: %s: %s", self->path, message, g_strerror(cause));
        return fail(error, "%s: %s", self->path, message);
    }
}

bool sql_fail(const repository *self, tacit_error **error) {
    return sql_fail_with(self, sqlite3_errcode(self->database), error);
}

bool sql_may_be_database(const repository *self, const struct stat *status, tacit_error **error) {
    /* SQLite takes a file of one byte for an empty database. */
    return (S_ISREG(status->st_mode) && status->st_size != 1) || sql_fail_with(self, SQLITE_NOTADB, error);
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

bool sql_connect(repository *self, const char *name, tacit_error **error) {
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(name, &self->database, flags, NULL)) {
        sql_fail(self, error);
        sql_disconnect(self);
        return false;
    }
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    return true;
}

void sql_disconnect(repository *self) {
    g_clear_pointer(&self->statements, g_hash_table_unref);
    sqlite3_close(g_steal_pointer(&self->database));
}

bool sql_read_version(repository *self, const char *schema, int application, int newest, int64_t *version,
                      tacit_error **error) {
    g_autofree char *ask_owner = g_strdup_printf("PRAGMA %s.application_id", schema),
                    *ask_version = g_strdup_printf("PRAGMA %s.user_version", schema),
                    *ask_tables = g_strdup_printf("SELECT count(*) FROM %s.sqlite_schema", schema);
    /* Another process may be creating it, so the tables come first: they are committed with the rest. */
    int64_t tables, owner;
    if (!sql_integer(self, ask_tables, NULL, &tables, error) ||
        !sql_integer(self, ask_owner, NULL, &owner, error) ||
        !sql_integer(self, ask_version, NULL, version, error))
        return false;
    if (owner != application && (owner || tables))
        return fail_as(error, TACIT_ERROR_FOREIGN,
                       "%s: an SQLite file, but not a tacit %s; name another file", self->path, self->noun);
    *version = owner ? MAX(*version, 1) : 0;
    return *version <= newest ||
           fail_as(error, TACIT_ERROR_NEWER,
                   "%s: a newer tacit wrote it, in format %d, and this one reads up to %d; upgrade",
                   self->path, (int)*version, newest);
}

slice sql_bytes(sqlite3_stmt *row, int column) {
    const char *data = sqlite3_column_blob(row, column);
    return data ? (slice){data, (size_t)sqlite3_column_bytes(row, column)} : SLICE("");
}

bool sql_script(repository *self, const char *sql, tacit_error **error) {
    return !sqlite3_exec(self->database, sql, NULL, NULL, NULL) || sql_fail(self, error);
}

sqlite3_stmt *sql_prepare(repository *self, const char *sql, tacit_error **error) {
    if (!self->statements)
        self->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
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
        if (sqlite3_column_type(row, (int)column) == SQLITE_INTEGER)
            table_add_integer(table, sqlite3_column_int64(row, (int)column));
        else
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
