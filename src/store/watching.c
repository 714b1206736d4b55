#include "store/watching.h"

#include "base/error.h"
#include "model/job_name.h"
#include "store/sql.h"

typedef struct checkpoint {
    buffer *state;
    char **position;
} checkpoint;

static bool take_checkpoint(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    const checkpoint *out = context;
    *out->position = g_strdup((const char *)sqlite3_column_text(row, 0));
    buffer_add(out->state, sql_bytes(row, 1));
    return true;
}

bool checkpoint_read(repository *self, const char *job, buffer *state, char **position, tacit_error **error) {
    g_autofree char *name = job_name_mask(job);
    *position = NULL;
    return !repository_exists(self) ||
           sql_each(self, "SELECT position, state FROM checkpoints WHERE name = ?", VALUES(as_string(name)),
                    take_checkpoint, &(checkpoint){state, position}, error);
}

bool checkpoint_write(repository *self, const char *job, const char *previous, const char *position,
                      slice state, bool is_exclusive, tacit_error **error) {
    g_autofree char *name = job_name_mask(job);
    return sql_run(self,
                   "INSERT INTO checkpoints VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE"
                   " SET (position, state) = (?2, ?3) WHERE position = ?4 OR ?5",
                   VALUES(as_string(name), as_string(position), as_blob(state), as_string(previous),
                          as_integer(!is_exclusive)),
                   error) &&
           (sqlite3_changes(self->database) ||
            fail(error, "%s: another process is adding %s to it, so this one stops and nothing counts twice",
                 self->path, name));
}

typedef struct name_reader {
    record_visitor *visit;
    void *context;
} name_reader;

static bool take_name(void *context, sqlite3_stmt *row, tacit_error **error) {
    const name_reader *self = context;
    device_record stored = {.key = sql_bytes(row, 0),
                            .found = {.model = (const char *)sqlite3_column_text(row, 1),
                                      .family = (const char *)sqlite3_column_text(row, 2),
                                      .status = (answer_status)sqlite3_column_int(row, 3)},
                            .records = (uint64_t)sqlite3_column_int64(row, 4)};
    return self->visit(self->context, &stored, error);
}

bool learned_names_read(repository *self, record_visitor *visit, void *context, tacit_error **error) {
    return sql_each(
        self,
        "SELECT key, model, family, CASE status WHEN 'model' THEN ? WHEN 'family' THEN ? ELSE ? END, records"
        " FROM devices LEFT JOIN learned USING (key)",
        VALUES(as_integer(STATUS_MODEL), as_integer(STATUS_FAMILY), as_integer(STATUS_UNKNOWN)), take_name,
        &(name_reader){visit, context}, error);
}
