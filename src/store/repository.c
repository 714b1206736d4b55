#include "store/repository.h"

#include "base/error.h"
#include "base/options.h"
#include "store/bystanders.h"
#include "store/legacy.h"
#include "store/schema.h"
#include "store/sightings.h"
#include "store/sql.h"
#include "store/stamp.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_BYTES = 8192, RETRY_MICROSECONDS = 10000, STEPS_A_CANCEL_CHECK = 100000 };

static gint64 wait_deadline(const repository *self) {
    return g_get_monotonic_time() + (gint64)(G_USEC_PER_SEC * option_number(self->options, "wait"));
}

/* For the few locks that SQLite does not wait for. */
static bool naps_before(const repository *self, gint64 deadline) {
    if (g_get_monotonic_time() >= deadline || !options_check_cancel(self->options, NULL))
        return false;
    g_usleep(RETRY_MICROSECONDS);
    return true;
}

static int wait_for_lock(void *context, int attempts) {
    repository *self = context;
    if (!attempts)
        self->deadline = wait_deadline(self);
    return naps_before(self, self->deadline);
}

static int is_cancelled(void *context) {
    return !options_check_cancel(((const repository *)context)->options, NULL);
}

static char *uri_of(const char *path, const char *parameters) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL),
                    *escaped = g_uri_escape_string(absolute, "/", FALSE);
    return g_strconcat("file://", escaped, "?", parameters, NULL);
}

static bool connect_to(repository *self, const char *uri, tacit_error **error) {
    if (!sql_connect(self, uri, error))
        return false;
    sqlite3_busy_handler(self->database, wait_for_lock, self);
    sqlite3_progress_handler(self->database, STEPS_A_CANCEL_CHECK, is_cancelled, self);
    /* Until it proves to be ours, closing must not write to it. */
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    spare_bystanders(self->database);
    return true;
}

/* The address under which a bystander sees the whole of the last commit, for the caller to free. */
static char *stand_by(repository *self, const char *path, tacit_error **error) {
    g_autofree char *alone = uri_of(path, "mode=ro&immutable=1");
    if (!sql_connect(self, alone, error))
        return NULL;
    gint64 deadline = wait_deadline(self);
    int code;
    while ((code = bystander_lock(self->database, path, &self->folder_lock)) == SQLITE_BUSY &&
           naps_before(self, deadline))
        continue;
    if (code) {
        sql_fail_with(self, code, error);
        return NULL;
    }
    self->lock_holder = g_steal_pointer(&self->database);
    return has_log(path) ? uri_of(path, "mode=ro") : g_steal_pointer(&alone);
}

/* `schema` is the file's name in SQL. */
static bool read_version(repository *self, const char *schema, int64_t *version, tacit_error **error) {
    if (!sql_read_version(self, schema, REPOSITORY_APPLICATION_ID, REPOSITORY_VERSION, version, error))
        return false;
    self->has_schema = *version > 0;
    return true;
}

/* One transaction lasts as long as the handle, so that the copy and the file stay of one moment. */
static bool read_through_copy(repository *self, const char *uri, tacit_error **error) {
    int64_t version;
    sql_disconnect(self);
    if (!connect_to(self, "", error) || !sql_run(self, "ATTACH ? AS old", VALUES(as_string(uri)), error) ||
        !sql_script(self, "BEGIN", error) || !read_version(self, "old", &version, error))
        return false;
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    self->is_copy = version < REPOSITORY_VERSION;
    if (self->is_copy)
        return schema_upgrade_copy(self, version, error);
    /* A writer has upgraded it meanwhile. */
    sql_disconnect(self);
    return connect_to(self, uri, error);
}

/* The loads' own evidence is most of a file, and seldom read: it is checked when it is. */
static bool check_tables(repository *self, tacit_error **error) {
    int64_t is_damaged;
    return sql_integer(self,
                       "SELECT EXISTS (SELECT 1 FROM sqlite_schema, pragma_quick_check(name)"
                       " WHERE type = 'table' AND name <> 'chunks' AND quick_check <> 'ok')",
                       NULL, &is_damaged, error) &&
           (!is_damaged || sql_fail_damaged(self, error));
}

/* What version 1 failed to mask must not stay in free pages. Rewriting the file then also lets it shrink in
 * future; where that finds no room or no turn, free pages are only reused. */
static bool upgrade(repository *self, tacit_error **error) {
    if (!sql_script(self, "PRAGMA secure_delete = ON", error) || !repository_begin(self, error) ||
        !repository_commit(self, error))
        return false;
    sql_script(self, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM", NULL);
    return true;
}

static bool open_file(repository *self, const struct stat *status, tacit_error **error) {
    if (!sql_may_be_database(self, status, error))
        return false;
    g_autofree char *path = realpath(self->path, NULL);
    if (!path)
        return fail_as(error, error_code_of(errno), "%s: cannot open: %s", self->path, g_strerror(errno));
    bool reads = self->mode == REPOSITORY_READ;
    if (!reads && is_bystander(path))
        return sql_fail_with(self, SQLITE_READONLY, error);
    g_autofree char *uri = is_bystander(path) ? stand_by(self, path, error) : uri_of(path, "mode=rw");
    int64_t version;
    if (!uri || !connect_to(self, uri, error))
        return false;
    /* With nothing to copy, closing only removes the log's files. */
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log(path), NULL);
    if (!read_version(self, "main", &version, error))
        return false;
    if (!version && self->mode != REPOSITORY_CREATE)
        return fail_as(error, TACIT_ERROR_MISSING,
                       "%s: the repository is empty; fill it with tacit learn --db", self->path);
    if (!reads && !(sql_script(self, "PRAGMA secure_delete = FAST", error) && check_tables(self, error)))
        return false;
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    if (!version || version == REPOSITORY_VERSION)
        return true;
    return reads ? read_through_copy(self, uri, error) : upgrade(self, error);
}

static bool check_new_file(const repository *self, tacit_error **error) {
    g_autofree char *folder = g_path_get_dirname(self->path);
    return !access(folder, W_OK | X_OK) ||
           fail_as(error, error_code_of(errno), "%s: cannot create it: %s", self->path, g_strerror(errno));
}

repository *repository_open(const char *path, repository_mode mode, const tacit_options *options,
                            tacit_error **error) {
    if (!path || !*path) {
        fail_misuse(error, "name the repository with --db FILE");
        return NULL;
    }
    repository *self = g_new(repository, 1);
    *self = (repository){.path = g_strdup(path),
                         .noun = "repository",
                         .remedy = "restore a copy, or learn the logs into a new one",
                         .mode = mode,
                         .options = options,
                         .folder_lock = -1};
    struct stat status;
    bool ok;
    if (!stat(path, &status))
        ok = open_file(self, &status, error);
    else if (errno != ENOENT)
        ok = fail_as(error, error_code_of(errno), "%s: cannot open: %s", path, g_strerror(errno));
    else if (mode == REPOSITORY_CREATE)
        ok = self->is_new = check_new_file(self, error);
    else
        ok = fail_as(error, TACIT_ERROR_MISSING, "%s: no such repository; make one with tacit learn --db",
                     path);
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

/* With a write-ahead log, readers go on during a load. The first transaction has no readers to spare, and
 * without the log it writes each page once. SQLite does not wait when two processes switch at once. */
static bool switch_to_log(repository *self, tacit_error **error) {
    gint64 deadline = wait_deadline(self);
    int code;
    while ((code = sqlite3_exec(self->database, "PRAGMA journal_mode = WAL", NULL, NULL, NULL)) ==
               SQLITE_BUSY &&
           naps_before(self, deadline))
        continue;
    return !code || sql_fail(self, error);
}

static bool has_moved(const repository *self) {
    int moved = 0;
    sqlite3_file_control(self->database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

static bool lock_for_writing(repository *self, tacit_error **error) {
    g_autofree char *uri = uri_of(self->path, "mode=rwc"),
                    *format = g_strdup_printf("PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL;"
                                              "PRAGMA secure_delete = FAST",
                                              PAGE_BYTES);
    int64_t version;
    return (self->database || connect_to(self, uri, error)) &&
           (self->has_schema || read_version(self, "main", &version, error)) &&
           (self->has_schema ? switch_to_log(self, error) : sql_script(self, format, error)) &&
           sql_script(self, "PRAGMA cache_size = -8192; BEGIN IMMEDIATE", error);
}

static bool begin_writing(repository *self, tacit_error **error) {
    for (;;) {
        tacit_error *own = NULL;
        bool locked = lock_for_writing(self, &own);
        if (!self->database || !has_moved(self)) {
            error_move(error, own);
            if (!locked)
                return false;
            break;
        }
        tacit_error_free(own);
        if (self->has_schema)
            return fail_as(error, TACIT_ERROR_MISSING, "%s: it was moved or deleted while in use",
                           self->path);
        /* Another process made the file, and removed it when its job was refused. */
        sql_disconnect(self);
    }
    int64_t version;
    if (!read_version(self, "main", &version, error))
        return false;
    sqlite3_db_config(self->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return version == REPOSITORY_VERSION ||
           (schema_upgrade_file(self, version, error) &&
            (!version || (legacy_mask(self, error) && sightings_publish_all(self, error))));
}

bool repository_begin(repository *self, tacit_error **error) {
    if (self->mode == REPOSITORY_READ)
        return repository_in_transaction(self) || sql_script(self, "BEGIN", error);
    if (begin_writing(self, error))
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
    /* If this fails, the next transaction tries again. */
    if (!self->has_schema)
        switch_to_log(self, NULL);
    self->has_schema = true;
    repository_stamp_renew(sqlite3_filename_wal(sqlite3_db_filename(self->database, "main")));
    return true;
}

void repository_rollback(repository *self) {
    if (repository_in_transaction(self))
        sqlite3_exec(self->database, "ROLLBACK", NULL, NULL, NULL);
}

bool repository_data_version(repository *self, int64_t *version, tacit_error **error) {
    return sql_integer(self, "PRAGMA data_version", NULL, version, error);
}

/* Under the lock, so that a process that waits for it finds the file gone before it writes. */
static void remove_if_empty(repository *self) {
    repository_rollback(self);
    sqlite3_file *file;
    sqlite3_int64 size;
    if (!sqlite3_file_control(self->database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file) &&
        file->pMethods && !file->pMethods->xLock(file, SQLITE_LOCK_SHARED) &&
        !file->pMethods->xLock(file, SQLITE_LOCK_RESERVED) && !file->pMethods->xFileSize(file, &size) &&
        size <= PAGE_BYTES && !has_moved(self))
        unlink(sqlite3_db_filename(self->database, "main"));
}

void repository_close(repository *self) {
    if (!self)
        return;
    if (self->is_new && !self->has_schema && self->database)
        remove_if_empty(self);
    sql_disconnect(self);
    sqlite3_close(self->lock_holder);
    if (self->folder_lock >= 0)
        close(self->folder_lock);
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
