#include "report/census.h"

#include "base/error.h"
#include "store/sql.h"

#include <math.h>

const status_wording status_wordings[STATUSES] = {
    {"model", "Recognised", "The handsets themselves announce the model."},
    {"manual", "Set by hand", "Someone entered the model, and traffic does not change it."},
    {"family", "Family only", "The traffic shows a family, such as iPhone or Android, but no model."},
    {"mixed", "Mixed", "Different devices show up behind it, as with routers, modules and clones."},
    {"unknown", "Unknown", "Nothing in the traffic names a device."},
    {"bogus", "Bogus", "A placeholder or test number, not a real device's."},
};

/* The answer that a key had before the last ?1 updates is its last row of history until then. */
static const char rows_query[] =
    "SELECT tac, answers.model, brand, family, answers.status, confidence, records, handsets,"
    "  substr(first_seen, 1, 10), substr(last_seen, 1, 10),"
    "  CASE WHEN old.status IS NULL THEN 'new'"
    "    WHEN (old.model, old.status) IS NOT (answers.model, answers.status) THEN 'changed' END,"
    "  old.model, old.status"
    " FROM answers LEFT JOIN history AS old ON old.key = tac AND old.update_id ="
    "  (SELECT max(update_id) FROM history WHERE key = tac AND update_id <= (SELECT max(id) FROM updates) - "
    "?1)"
    " ORDER BY records DESC, tac";

static int status_named(slice name) {
    for (int status = 0; status < STATUSES; status++)
        if (slice_equal(name, slice_of(status_wordings[status].name)))
            return status;
    return NOT_KNOWN;
}

static bool add_row(void *context, sqlite3_stmt *columns, tacit_error **error) {
    census *self = context;
    if (!RESERVE(self->rows, self->capacity, self->count + 1))
        return fail_memory(error);
    census_row *row = &self->rows[self->count++];
    *row = (census_row){.status = status_named(sql_bytes(columns, 4)),
                        .confidence = sqlite3_column_type(columns, 5) == SQLITE_NULL
                                          ? NAN
                                          : sqlite3_column_double(columns, 5),
                        .weights = {sqlite3_column_double(columns, 6), sqlite3_column_double(columns, 7), 1},
                        .old_status = status_named(sql_bytes(columns, 12))};
    const char **texts[] = {
        &row->key,       &row->model,  &row->brand,    &row->family, [8] = &row->first_seen,
        &row->last_seen, &row->change, &row->old_model};
    for (int column = 0; column < (int)G_N_ELEMENTS(texts); column++) {
        slice text = texts[column] ? sql_bytes(columns, column) : SLICE("");
        if (texts[column] && !(*texts[column] = text.size ? arena_copy(&self->text, text) : ""))
            return fail_memory(error);
    }
    for (weight by = 0; by < WEIGHTS; by++) {
        self->totals[by] += row->weights[by];
        self->recognised[by] += is_recognised(row) ? row->weights[by] : 0;
        self->by_status[row->status][by] += row->weights[by];
    }
    return true;
}

bool census_read(census *self, const census_request *request, tacit_error **error) {
    repository *store = request->store;
    int64_t updates = request->updates;
    *self = (census){0};
    bool keys_are_tacs;
    int64_t all_updates;
    if (!repository_keys_are_tacs(store, &keys_are_tacs, error) ||
        !sql_integer(store, "SELECT max(id) FROM updates", NULL, &all_updates, error) ||
        !sql_integer(store, "SELECT max(time) FROM updates", NULL, &self->updated, error) ||
        !sql_integer(store, "SELECT min(first_seen) FROM devices", NULL, &self->first_seen, error) ||
        !sql_integer(store, "SELECT max(last_seen) FROM devices", NULL, &self->last_seen, error) ||
        !sql_each(store, rows_query, VALUES(as_integer(updates)), add_row, self, error))
        return false;
    for (census_row *row = self->rows; row < self->rows + self->count; row++)
        row->name = request->name_of(request->context, slice_of(row->key));
    self->noun = keys_are_tacs ? "TAC" : "key";
    self->ranking = self->totals[BY_HANDSETS] ? BY_HANDSETS : BY_RECORDS;
    self->updates = MIN(updates, all_updates);
    self->spans_history = updates >= all_updates;
    return true;
}

void census_free(census *self) {
    free(self->rows);
    arena_free(&self->text);
}
