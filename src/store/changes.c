#include "store/changes.h"

#include "base/options.h"
#include "base/timestamp.h"
#include "store/sql.h"

bool changes_baseline(repository *self, int64_t since, int64_t count, int64_t *baseline,
                      tacit_error **error) {
    if (!options_check_cancel(self->options, error))
        return false;
    if (since != NO_TIME)
        return sql_integer(self, "SELECT max(id) FROM updates WHERE time < ?", VALUES(as_integer(since)),
                           baseline, error);
    if (count)
        return sql_integer(self, "SELECT max(max(id) - ?, 0) FROM updates", VALUES(as_integer(count)),
                           baseline, error);
    /* The first load is news only while there is nothing else. */
    return sql_integer(self, "SELECT max(max(iif(cause = 'set', 0, id)) - 1, max(id) > 1) FROM updates", NULL,
                       baseline, error);
}

tacit_table *changes_table(repository *self, int64_t baseline, tacit_error **error) {
    return sql_table(self, "tac change old_model model old_status status #handsets #records time cause",
                     "SELECT tac, change, old_model, model, old_status, status, coalesce(handsets, 0),"
                     " coalesce(records, 0), time, cause FROM changes LEFT JOIN devices ON key = tac"
                     " WHERE update_id > ? ORDER BY update_id, tac",
                     VALUES(as_integer(baseline)), error);
}

static bool add_time(void *times, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    g_array_append_vals(times, &(int64_t){sqlite3_column_int64(row, 0)}, 1);
    return true;
}

bool changes_times(repository *self, GArray *times, tacit_error **error) {
    return sql_each(self, "SELECT time FROM updates ORDER BY id", NULL, add_time, times, error);
}

typedef struct entry_reader {
    change_visitor *visit;
    void *context;
} entry_reader;

static bool read_entry(void *context, sqlite3_stmt *row, tacit_error **error) {
    const entry_reader *self = context;
    change_entry entry = {sql_bytes(row, 0), sql_bytes(row, 1), sql_bytes(row, 2),
                          sqlite3_column_int64(row, 3)};
    return self->visit(self->context, &entry, error);
}

bool changes_each(repository *self, change_visitor *visit, void *context, tacit_error **error) {
    return sql_each(self, "SELECT key, model, status, update_id FROM history ORDER BY key, update_id", NULL,
                    read_entry, &(entry_reader){visit, context}, error);
}
