#include "store/conclusions.h"

#include "store/sql.h"

#include <math.h>

bool conclusions_write(repository *self, const answers *found, tacit_error **error) {
    sqlite3_stmt *write = sql_prepare(
        self,
        "INSERT INTO learned VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE"
        " SET (model, brand, family, status, confidence, jaccard) = (?2, ?3, ?4, ?5, ?6, ?7)"
        " WHERE (model, brand, family, status, confidence, jaccard) IS NOT (?2, ?3, ?4, ?5, ?6, ?7)",
        error);
    for (size_t index = 0; index < found->count; index++) {
        const answer *each = &found->items[index];
        if (!sql_run_prepared(self, write,
                              VALUES(as_text(found->devices[index].key), as_string(each->model),
                                     as_string(each->brand), as_string(each->family),
                                     as_string(answer_status_name(each->status)), as_real(each->confidence),
                                     as_real(each->jaccard)),
                              error))
            return false;
    }
    return sql_run(self, "DELETE FROM learned WHERE key NOT IN (SELECT key FROM devices)", NULL, error);
}

bool conclusions_set(repository *self, slice key, const char *model, const char *brand, bool *changed,
                     tacit_error **error) {
    bool ok =
        model
            ? sql_run(self, "REPLACE INTO manual VALUES (?, ?, ?, ?)",
                      VALUES(as_text(key), as_string(model), as_string(brand), as_integer(g_get_real_time())),
                      error)
            : sql_run(self, "DELETE FROM manual WHERE key = ?", VALUES(as_text(key)), error);
    *changed = sqlite3_changes(self->database);
    return ok;
}

static const char *column_string(sqlite3_stmt *row, int column) {
    return (const char *)sqlite3_column_text(row, column);
}

static bool copy_manual(void *into, sqlite3_stmt *row, tacit_error **error) {
    return sql_run(into,
                   "INSERT INTO manual VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE"
                   " SET (model, brand, time) = (?2, ?3, ?4) WHERE (?4, ?2) > (time, model)",
                   VALUES(as_text(sql_bytes(row, 0)), as_text(sql_bytes(row, 1)),
                          as_string(column_string(row, 2)), as_integer(sqlite3_column_int64(row, 3))),
                   error);
}

bool conclusions_merge_manual(repository *self, repository *other, tacit_error **error) {
    return sql_each(other, "SELECT key, model, brand, time FROM manual", NULL, copy_manual, self, error);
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
           sql_run(self, "DELETE FROM history WHERE update_id = ?", VALUES(id), error) &&
           sql_run(
               self,
               "INSERT INTO history SELECT tac, ?, model, status FROM (SELECT tac, model, status FROM answers"
               " UNION ALL SELECT DISTINCT key, NULL, NULL FROM history"
               " WHERE key NOT IN (SELECT key FROM devices) AND key NOT IN (SELECT key FROM manual))"
               " WHERE (model, status) IS NOT"
               " (SELECT model, status FROM history WHERE key = tac ORDER BY update_id DESC LIMIT 1)",
               VALUES(id), error);
}

typedef struct answer_reader {
    stored_answer_visitor *visit;
    void *context;
} answer_reader;

static double column_real(sqlite3_stmt *row, int column) {
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN : sqlite3_column_double(row, column);
}

static bool read_answer(void *context, sqlite3_stmt *row, tacit_error **error) {
    const answer_reader *self = context;
    answer_status status = STATUS_BOGUS;
    while (status != STATUS_UNKNOWN && g_strcmp0(answer_status_name(status), column_string(row, 4)))
        status--;
    stored_answer stored = {sql_bytes(row, 0),
                            {.model = column_string(row, 1),
                             .brand = column_string(row, 2),
                             .family = column_string(row, 3),
                             .status = status,
                             .confidence = column_real(row, 5),
                             .jaccard = column_real(row, 6)},
                            (uint64_t)sqlite3_column_int64(row, 7),
                            (uint64_t)sqlite3_column_int64(row, 8),
                            column_string(row, 9),
                            column_string(row, 10)};
    return self->visit(self->context, &stored, error);
}

bool conclusions_read(repository *self, slice key, stored_answer_visitor *visit, void *context,
                      tacit_error **error) {
    answer_reader reader = {visit, context};
    return key.size ? sql_each(self, "SELECT * FROM answers WHERE tac = ?", VALUES(as_text(key)), read_answer,
                               &reader, error)
                    : sql_each(self, "SELECT * FROM answers ORDER BY tac", NULL, read_answer, &reader, error);
}

tacit_table *conclusions_changes(repository *self, int64_t updates, tacit_error **error) {
    return sql_table(self, "tac change old_model model old_status status #handsets #records time cause",
                     "SELECT tac, change, old_model, model, old_status, status, coalesce(handsets, 0),"
                     " coalesce(records, 0), time, cause FROM changes LEFT JOIN devices ON key = tac"
                     " WHERE update_id > (SELECT max(id) FROM updates) - ? ORDER BY update_id, tac",
                     VALUES(as_integer(updates)), error);
}
