/* Running SQL on a repository. Statements are prepared once and kept.
 *
 *     sql_run(self, "DELETE FROM manual WHERE key = ?", VALUES(as_text(key)), error)
 */
#pragma once

#include "base/slice.h"
#include "base/timestamp.h"
#include "store/repository.h"

#include <sqlite3.h>
#include <sys/stat.h>

/* One of tacit's SQLite files: a repository or, with the first group of fields alone, a checkpoint. */
struct repository {
    sqlite3 *database; /* NULL until a new file is needed */
    GHashTable *statements;
    char *path;
    const char *noun, *remedy; /* for messages: what it is, and what to do when it is damaged */
    bool is_exclusive;         /* one process holds it, and no other waits */

    repository_mode mode;
    const tacit_options *options;
    bool has_schema, is_new;
    bool is_copy;         /* of an older file, for a reader */
    gint64 deadline;      /* of the present wait for a lock */
    sqlite3 *lock_holder; /* with `folder_lock`, a bystander's locks */
    int folder_lock;
};

/* Refuses what SQLite would misread. */
bool sql_may_be_database(const repository *self, const struct stat *status, tacit_error **error);
/* `name` is an absolute path, a URI, or empty for a private file. */
bool sql_connect(repository *self, const char *name, tacit_error **error);
void sql_disconnect(repository *self);
/* 0 for an empty file. Refuses another application's file, and a newer one. `schema` is its name in SQL. */
bool sql_read_version(repository *self, const char *schema, int application, int newest, int64_t *version,
                      tacit_error **error);

typedef struct sql_value {
    int type; /* SQLITE_INTEGER and the like; 0 ends a list */
    int64_t integer;
    double real;
    slice bytes;
} sql_value;

/* A statement without parameters takes NULL. */
#define VALUES(...) ((const sql_value[]){__VA_ARGS__, {0}})

static inline sql_value as_null(void) {
    return (sql_value){.type = SQLITE_NULL};
}

static inline sql_value as_integer(int64_t integer) {
    return (sql_value){.type = SQLITE_INTEGER, .integer = integer};
}

/* NaN is NULL. */
static inline sql_value as_real(double real) {
    return (sql_value){.type = SQLITE_FLOAT, .real = real};
}

static inline sql_value as_text(slice text) {
    return (sql_value){.type = SQLITE_TEXT, .bytes = text};
}

static inline sql_value as_string(const char *text) {
    return text ? as_text(slice_of(text)) : as_null();
}

static inline sql_value as_blob(slice bytes) {
    return (sql_value){.type = SQLITE_BLOB, .bytes = bytes};
}

/* NO_TIME is NULL. */
static inline sql_value as_time(int64_t time) {
    return time == NO_TIME ? as_null() : as_integer(time);
}

static inline int64_t sql_time(sqlite3_stmt *row, int column) {
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NO_TIME : sqlite3_column_int64(row, column);
}

/* Text or a blob, empty for NULL, until the next row. */
slice sql_bytes(sqlite3_stmt *row, int column);

/* Several statements, without parameters. */
bool sql_script(repository *self, const char *sql, tacit_error **error);
bool sql_run(repository *self, const char *sql, const sql_value *values, tacit_error **error);
/* The first column of the first row; 0 when there is none. */
bool sql_integer(repository *self, const char *sql, const sql_value *values, int64_t *out,
                 tacit_error **error);
/* The visitor may run any statement but this one. */
typedef bool sql_visitor(void *context, sqlite3_stmt *row, tacit_error **error);
bool sql_each(repository *self, const char *sql, const sql_value *values, sql_visitor *visit, void *context,
              tacit_error **error);
/* The rows as text, under columns named as for table_new. */
tacit_table *sql_table(repository *self, const char *columns, const char *sql, const sql_value *values,
                       tacit_error **error);

/* For a loop that runs one statement very often. The repository owns it. */
sqlite3_stmt *sql_prepare(repository *self, const char *sql, tacit_error **error);
bool sql_run_prepared(repository *self, sqlite3_stmt *statement, const sql_value *values,
                      tacit_error **error);

/* Explains SQLite's last error, and is false. */
bool sql_fail(const repository *self, tacit_error **error);
bool sql_fail_with(const repository *self, int code, tacit_error **error);
/* For stored values that make no sense. */
bool sql_fail_damaged(const repository *self, tacit_error **error);
