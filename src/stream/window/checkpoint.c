/* SQLite gives the atomic replacement, the lock and the file's mark. The state is stored in parts, since a
 * value is limited to a gigabyte and is copied as it is written. */
#include "stream/window/checkpoint.h"

#include "base/error.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { APPLICATION_ID = 0x74616350, FORMAT = 1, PART_BYTES = 1 << 20 };

typedef struct checkpoint_file {
    stream_store store;
    sqlite3 *database;
    char *path, *job;
} checkpoint_file;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool refuse(const checkpoint_file *self, tacit_error **error) {
    int code = sqlite3_errcode(self->database);
    return fail(error, "%s: %s", self->path,
                code == SQLITE_BUSY     ? "another process is using this checkpoint"
                : code == SQLITE_NOTADB ? "not a tacit checkpoint; name another file"
                                        : sqlite3_errmsg(self->database));
}

static bool run(const checkpoint_file *self, const char *sql, tacit_error **error) {
    return !sqlite3_exec(self->database, sql, NULL, NULL, NULL) || refuse(self, error);
}

/* NULL on failure, which stepping then reports. */
static sqlite3_stmt *prepare(const checkpoint_file *self, const char *sql) {
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(self->database, sql, -1, &statement, NULL);
    return statement;
}

static int64_t digest(slice state, const char *position) {
    return (int64_t)(XXH3_64bits_withSeed(state.data, state.size, XXH3_64bits(position, strlen(position))) >>
                     1);
}

static bool load(void *context, buffer *state, char **position, tacit_error **error) {
    const checkpoint_file *self = context;
    g_autoptr(sqlite3_stmt) job = prepare(self, "SELECT name, position, digest FROM job");
    int code = sqlite3_step(job);
    if (code != SQLITE_ROW)
        return code == SQLITE_DONE || refuse(self, error);
    const char *name = (const char *)sqlite3_column_text(job, 0);
    if (g_strcmp0(name, self->job) != 0)
        return fail(error,
                    "%s: this checkpoint is that of %s; name another file, or go on from it with --job '%s'",
                    self->path, name, name);
    g_autoptr(sqlite3_stmt) parts = prepare(self, "SELECT bytes FROM parts ORDER BY rowid");
    while ((code = sqlite3_step(parts)) == SQLITE_ROW)
        buffer_add(state, (slice){sqlite3_column_blob(parts, 0), (size_t)sqlite3_column_bytes(parts, 0)});
    *position = g_strdup((const char *)sqlite3_column_text(job, 1));
    if (state->failed)
        return fail_memory(error);
    return (code == SQLITE_DONE && *position &&
            digest(buffer_text(state), *position) == sqlite3_column_int64(job, 2)) ||
           fail(error, "%s: the checkpoint is damaged; restore it, or delete it to start afresh", self->path);
}

static bool save(void *context, slice state, const char *position, tacit_error **error) {
    const checkpoint_file *self = context;
    if (!run(self, "BEGIN; DELETE FROM job; DELETE FROM parts", error))
        return false;
    g_autoptr(sqlite3_stmt) job = prepare(self, "INSERT INTO job VALUES (?, ?, ?)");
    g_autoptr(sqlite3_stmt) part = prepare(self, "INSERT INTO parts VALUES (?)");
    bool ok = !sqlite3_bind_text(job, 1, self->job, -1, SQLITE_STATIC) &&
              !sqlite3_bind_text(job, 2, position, -1, SQLITE_STATIC) &&
              !sqlite3_bind_int64(job, 3, digest(state, position)) && sqlite3_step(job) == SQLITE_DONE;
    for (size_t start = 0; ok && start < state.size; start += PART_BYTES)
        ok = !sqlite3_bind_blob(part, 1, state.data + start, (int)MIN(PART_BYTES, state.size - start),
                                SQLITE_STATIC) &&
             sqlite3_step(part) == SQLITE_DONE && !sqlite3_reset(part);
    return ok ? run(self, "COMMIT", error) : refuse(self, error);
}

static bool check_mark(const checkpoint_file *self, bool *is_new, tacit_error **error) {
    g_autoptr(sqlite3_stmt) mark =
        prepare(self, "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)"
                      " FROM pragma_application_id, pragma_user_version");
    if (!mark || sqlite3_step(mark) != SQLITE_ROW)
        return refuse(self, error);
    *is_new = !sqlite3_column_int(mark, 0) && !sqlite3_column_int(mark, 2);
    if (!*is_new && sqlite3_column_int(mark, 0) != APPLICATION_ID)
        return fail(error, "%s: not a tacit checkpoint; name another file", self->path);
    return sqlite3_column_int(mark, 1) <= FORMAT ||
           fail(error, "%s: a newer tacit wrote it; upgrade", self->path);
}

static bool take_hold(checkpoint_file *self, tacit_error **error) {
    g_autofree char *absolute = g_canonicalize_filename(self->path, NULL);
    g_autofree char *create = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d;"
                                              "CREATE TABLE job(name TEXT, position TEXT, digest INTEGER);"
                                              "CREATE TABLE parts(bytes BLOB)",
                                              APPLICATION_ID, FORMAT);
    bool is_new = false;
    struct stat status;
    /* SQLite takes a file of one byte for an empty database. */
    if (!stat(absolute, &status) && status.st_size == 1)
        return fail(error, "%s: not a tacit checkpoint; name another file", self->path);
    if (sqlite3_open(absolute, &self->database))
        return refuse(self, error);
    return check_mark(self, &is_new, error) &&
           run(self,
               "PRAGMA page_size = 65536; PRAGMA secure_delete = OFF; PRAGMA locking_mode = EXCLUSIVE; BEGIN "
               "EXCLUSIVE",
               error) &&
           (!is_new || run(self, create, error)) && run(self, "COMMIT", error);
}

stream_store *checkpoint_open(const char *path, const char *job, tacit_error **error) {
    checkpoint_file *self = g_new(checkpoint_file, 1);
    *self =
        (checkpoint_file){{.load = load, .save = save, .context = self}, NULL, g_strdup(path), g_strdup(job)};
    if (take_hold(self, error))
        return &self->store;
    checkpoint_close(&self->store);
    return NULL;
}

void checkpoint_close(stream_store *store) {
    checkpoint_file *self = (checkpoint_file *)store;
    if (!self)
        return;
    sqlite3_close(self->database);
    g_free(self->path);
    g_free(self->job);
    g_free(self);
}
