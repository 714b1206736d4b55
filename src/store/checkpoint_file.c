/* SQLite gives the atomic replacement, the lock and the file's mark. The state is stored in parts, since a
 * value is limited to a gigabyte and is copied as it is written. */
#include "store/checkpoint_file.h"

#include "base/error.h"
#include "model/job_name.h"
#include "store/sql.h"

#include <xxhash.h>

enum { APPLICATION_ID = 0x74616350, FORMAT = 1, PART_BYTES = 1 << 20 };

struct checkpoint_file {
    repository file;
    char *job;
};

static int64_t check_sum(slice state, const char *position) {
    return (int64_t)(XXH3_64bits_withSeed(state.data, state.size, XXH3_64bits(position, strlen(position))) >>
                     1);
}

typedef struct loading {
    checkpoint_file *from;
    buffer *state;
    char **position;
} loading;

static bool take_part(void *state, sqlite3_stmt *row, tacit_error **error) {
    buffer_add(state, sql_bytes(row, 0));
    return !((buffer *)state)->failed || fail_memory(error);
}

static bool take_job(void *context, sqlite3_stmt *row, tacit_error **error) {
    const loading *self = context;
    repository *file = &self->from->file;
    /* Version 1 stored the name unmasked. */
    g_autofree char *name =
        job_name_mask(sql_bytes(row, 0).size ? (const char *)sqlite3_column_text(row, 0) : "");
    if (strcmp(name, self->from->job) != 0)
        return fail(error,
                    "%s: this checkpoint is that of %s; name another file, or go on from it with --job '%s'",
                    file->path, name, name);
    *self->position = g_strdup((const char *)sqlite3_column_text(row, 1));
    return sql_each(file, "SELECT bytes FROM parts ORDER BY rowid", NULL, take_part, self->state, error) &&
           ((*self->position &&
             check_sum(buffer_text(self->state), *self->position) == sqlite3_column_int64(row, 2)) ||
            sql_fail_damaged(file, error));
}

bool checkpoint_file_load(void *file, buffer *state, char **position, tacit_error **error) {
    checkpoint_file *self = file;
    return sql_each(&self->file, "SELECT name, position, digest FROM job LIMIT 1", NULL, take_job,
                    &(loading){self, state, position}, error);
}

bool checkpoint_file_save(void *file, slice state, const char *position, tacit_error **error) {
    checkpoint_file *self = file;
    bool ok =
        sql_script(&self->file, "BEGIN; DELETE FROM job; DELETE FROM parts", error) &&
        sql_run(&self->file, "INSERT INTO job VALUES (?, ?, ?)",
                VALUES(as_string(self->job), as_string(position), as_integer(check_sum(state, position))),
                error);
    for (size_t start = 0; ok && start < state.size; start += PART_BYTES)
        ok =
            sql_run(&self->file, "INSERT INTO parts VALUES (?)",
                    VALUES(as_blob((slice){state.data + start, MIN(PART_BYTES, state.size - start)})), error);
    return ok && sql_script(&self->file, "COMMIT", error);
}

static bool take_hold(repository *file, tacit_error **error) {
    g_autofree char *absolute = g_canonicalize_filename(file->path, NULL),
                    *create = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d;"
                                              "CREATE TABLE job(name TEXT, position TEXT, digest INTEGER);"
                                              "CREATE TABLE parts(bytes BLOB)",
                                              APPLICATION_ID, FORMAT);
    struct stat status;
    int64_t version;
    return (stat(absolute, &status) || sql_may_be_database(file, &status, error)) &&
           sql_connect(file, absolute, error) &&
           sql_read_version(file, "main", APPLICATION_ID, FORMAT, &version, error) &&
           sql_script(
               file,
               "PRAGMA page_size = 65536; PRAGMA secure_delete = FAST; PRAGMA locking_mode = EXCLUSIVE;"
               "BEGIN EXCLUSIVE",
               error) &&
           (version || sql_script(file, create, error)) && sql_script(file, "COMMIT", error);
}

checkpoint_file *checkpoint_file_open(const char *path, const char *job, tacit_error **error) {
    checkpoint_file *self = g_new(checkpoint_file, 1);
    *self = (checkpoint_file){{.path = g_strdup(path),
                               .noun = "checkpoint",
                               .remedy = "restore it, or delete it to start afresh",
                               .is_exclusive = true},
                              job_name_mask(job)};
    if (!take_hold(&self->file, error))
        checkpoint_file_close(g_steal_pointer(&self));
    return self;
}

void checkpoint_file_close(checkpoint_file *self) {
    if (!self)
        return;
    sql_disconnect(&self->file);
    g_free(self->file.path);
    g_free(self->job);
    g_free(self);
}
