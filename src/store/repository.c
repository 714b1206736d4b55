#include "store/repository.h"

#include "base/error.h"
#include "base/options.h"
#include "store/schema.h"
#include "store/sql.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

/* A reader of a write-ahead log must make files beside it. Where it cannot, and none is there, nobody is
 * writing. */
static bool is_at_rest(const repository *self, const char *path) {
    g_autofree char *folder = g_path_get_dirname(path), *log = g_strconcat(path, "-wal", NULL);
    return self->mode == REPOSITORY_READ && (access(folder, W_OK) || access(path, W_OK)) && access(log, F_OK);
}

static bool connect_to_file(repository *self, tacit_error **error) {
    g_autofree char *path = g_canonicalize_filename(self->path, NULL),
                    *escaped = g_uri_escape_string(path, "/", FALSE),
                    *uri =
                        g_strconcat("file://", escaped, is_at_rest(self, path) ? "?immutable=1" : "", NULL);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(uri, &self->database,
                        flags | (self->mode == REPOSITORY_CREATE ? SQLITE_OPEN_CREATE : 0), NULL))
        return sql_fail(self, error);
    sqlite3_busy_timeout(self->database, (int)(1000 * option_number(self->options, "wait")));
    /* Until it proves to be ours, closing must not write to it. */
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    return true;
}

static bool read_version(repository *self, int64_t *version, tacit_error **error) {
    if (!sql_integer(self,
                     "SELECT CASE WHEN application_id = ? THEN max(user_version, 1)"
                     " WHEN application_id OR EXISTS (SELECT 1 FROM sqlite_schema) THEN -1 ELSE 0 END"
                     " FROM pragma_application_id, pragma_user_version",
                     VALUES(as_integer(REPOSITORY_APPLICATION_ID)), version, error))
        return false;
    if (*version < 0)
        return fail(error, "%s: an SQLite file, but not a tacit repository; name another file", self->path);
    if (*version > REPOSITORY_VERSION)
        return fail(error, "%s: a newer tacit wrote it, in format %d, and this one reads up to %d; upgrade",
                    self->path, (int)*version, REPOSITORY_VERSION);
    self->has_schema = *version > 0;
    return true;
}

static bool check_file(repository *self, const struct stat *status, tacit_error **error) {
    int64_t version, sound = true;
    /* SQLite takes a file of one byte for an empty database. */
    if (!S_ISREG(status->st_mode) || status->st_size == 1)
        return fail(error, "%s: not a tacit repository; name another file", self->path);
    if (!connect_to_file(self, error) || !read_version(self, &version, error))
        return false;
    if (!version && self->mode != REPOSITORY_CREATE)
        return fail(error, "%s: the repository is empty; fill it with tacit learn --db", self->path);
    if (self->mode != REPOSITORY_READ &&
        !sql_integer(self, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", NULL, &sound, error))
        return false;
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !sound, NULL);
    return sound || sql_fail_damaged(self, error);
}

static bool check_new_file(const repository *self, tacit_error **error) {
    g_autofree char *folder = g_path_get_dirname(self->path);
    return !access(folder, W_OK | X_OK) ||
           fail(error, "%s: cannot create it: %s", self->path, g_strerror(errno));
}

repository *repository_open(const char *path, repository_mode mode, const tacit_options *options,
                            tacit_error **error) {
    if (!path || !*path) {
        fail_misuse(error, "name the repository with --db FILE");
        return NULL;
    }
    repository *self = g_new(repository, 1);
    *self = (repository){.path = g_strdup(path),
                         .mode = mode,
                         .options = options,
                         .statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize)};
    struct stat status;
    bool ok;
    if (!stat(path, &status))
        ok = check_file(self, &status, error);
    else if (errno != ENOENT)
        ok = fail(error, "%s: cannot open: %s", path, g_strerror(errno));
    else if (mode == REPOSITORY_CREATE)
        ok = check_new_file(self, error);
    else
        ok = fail(error, "%s: no such repository; make one with tacit learn --db", path);
    if (!ok)
        repository_close(g_steal_pointer(&self));
    return self;
}

const char *repository_path(const repository *self) {
    return self->path;
}

bool repository_exists(const repository *self) {
    return self->has_schema;
}

/* With a write-ahead log, readers go on during a load. SQLite does not wait when two processes switch to it
 * at once. */
static bool switch_to_log(repository *self, tacit_error **error) {
    gint64 deadline = g_get_monotonic_time() + (gint64)(1e6 * option_number(self->options, "wait"));
    int code;
    while ((code = sqlite3_exec(self->database, "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL", NULL,
                                NULL, NULL)) == SQLITE_BUSY &&
           g_get_monotonic_time() < deadline)
        g_usleep(10000);
    return !code || sql_fail(self, error);
}

static bool begin_writing(repository *self, tacit_error **error) {
    int64_t version;
    if ((!self->database && !connect_to_file(self, error)) ||
        (!self->has_schema && !(read_version(self, &version, error) && switch_to_log(self, error))) ||
        !sql_script(self, "PRAGMA cache_size = -65536; BEGIN IMMEDIATE", error) ||
        !read_version(self, &version, error))
        return false;
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    for (; version < REPOSITORY_VERSION; version++) {
        g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                                 REPOSITORY_APPLICATION_ID, (int)version + 1);
        if (!sql_script(self, schema_steps[version], error) || !sql_script(self, stamp, error))
            return false;
    }
    return true;
}

bool repository_begin(repository *self, tacit_error **error) {
    if (self->mode == REPOSITORY_READ ? sql_script(self, "BEGIN", error) : begin_writing(self, error))
        return true;
    repository_rollback(self);
    return false;
}

bool repository_in_transaction(const repository *self) {
    return self->database && !sqlite3_get_autocommit(self->database);
}

bool repository_commit(repository *self, tacit_error **error) {
    if (!sql_script(self, "COMMIT", error))
        return false;
    self->has_schema = true;
    return true;
}

void repository_rollback(repository *self) {
    if (repository_in_transaction(self))
        sqlite3_exec(self->database, "ROLLBACK", NULL, NULL, NULL);
}

void repository_close(repository *self) {
    if (!self)
        return;
    g_hash_table_unref(self->statements);
    sqlite3_close(self->database);
    g_free(self->path);
    g_free(self);
}

static bool take_text(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    *(char **)context = g_strdup((const char *)sqlite3_column_text(row, 0));
    return true;
}

bool repository_get(repository *self, const char *name, char **value, tacit_error **error) {
    *value = NULL;
    return sql_each(self, "SELECT value FROM settings WHERE name = ? LIMIT 1", VALUES(as_string(name)),
                    take_text, (void *)value, error);
}

bool repository_put(repository *self, const char *name, const char *value, tacit_error **error) {
    if (!value)
        return sql_run(self, "DELETE FROM settings WHERE name = ?", VALUES(as_string(name)), error);
    return sql_run(
        self, "INSERT INTO settings VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value <> ?2",
        VALUES(as_string(name), as_string(value)), error);
}

bool repository_keys_are_tacs(repository *self, bool *are_tacs, tacit_error **error) {
    g_autofree char *keys = NULL;
    bool ok = repository_get(self, "keys", &keys, error);
    *are_tacs = g_strcmp0(keys, "other");
    return ok;
}
