#include "store/legacy.h"

#include "base/error.h"
#include "model/scrub.h"
#include "store/sql.h"

enum { ID_BYTES = 8, LONGEST_NUMBER = 9 };

/* A load's counts for one key are, for each agent, its id in eight bytes, low byte first, and its records in
 * seven bits a byte. False at the end, which leaves `rest` empty, and for damaged bytes, which do not. */
bool legacy_next_count(slice *rest, int64_t *agent, uint64_t *records) {
    *records = 0;
    for (size_t at = ID_BYTES; at < MIN(rest->size, ID_BYTES + LONGEST_NUMBER); at++) {
        *records |= (uint64_t)(rest->data[at] & 0x7F) << 7 * (at - ID_BYTES);
        if (!(rest->data[at] & 0x80)) {
            memcpy(agent, rest->data, ID_BYTES);
            *agent = GINT64_FROM_LE(*agent);
            *rest = slice_from(*rest, at + 1);
            return true;
        }
    }
    return false;
}

typedef struct reader {
    repository *from, *to;
    evidence *into;
    agent_visitor *visit;
    void *context;
    buffer masked;
    bool has_any;
} reader;

static bool each_row(reader *self, const char *sql, const sql_value *values, sql_visitor *take,
                     tacit_error **error) {
    bool ok = sql_each(self->from, sql, values, take, self, error);
    buffer_free(&self->masked);
    return ok;
}

static bool mask_agent(reader *self, slice *agent, tacit_error **error) {
    self->masked.size = 0;
    scrub_stored_agent(*agent, &self->masked);
    *agent = buffer_text(&self->masked);
    return !self->masked.failed || fail_memory(error);
}

static bool store_agent(void *context, sqlite3_stmt *row, tacit_error **error) {
    reader *self = context;
    slice agent = sql_bytes(row, 1);
    return mask_agent(self, &agent, error) &&
           sql_run(self->to,
                   "INSERT INTO agents VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2 WHERE text <> ?2",
                   VALUES(as_integer(sqlite3_column_int64(row, 0)), as_text(agent)), error);
}

static bool store_agents(repository *to, repository *from, tacit_error **error) {
    return each_row(&(reader){.from = from, .to = to}, "SELECT id, text FROM agents", NULL, store_agent,
                    error);
}

bool legacy_mask(repository *self, tacit_error **error) {
    return store_agents(self, self, error);
}

#define SIGHTINGS "SELECT key, text, records, codes FROM sightings LEFT JOIN agents ON id = agent"

static bool take_sighting(void *context, sqlite3_stmt *row, tacit_error **error) {
    reader *self = context;
    sketch handsets;
    slice agent = sql_bytes(row, 1);
    int64_t records = sqlite3_column_int64(row, 2);
    if (records <= 0 || !sketch_decode(&handsets, sql_bytes(row, 3)) ||
        sqlite3_column_type(row, 1) == SQLITE_NULL)
        return sql_fail_damaged(self->from, error);
    if (self->from->is_copy && !mask_agent(self, &agent, error))
        return false;
    self->has_any = true;
    if (self->visit)
        self->visit(self->context, agent, (uint64_t)records, &handsets);
    return self->visit ||
           evidence_add(self->into, sql_bytes(row, 0), agent, (uint64_t)records, &handsets, error);
}

static bool take_device(void *context, sqlite3_stmt *row, tacit_error **error) {
    reader *self = context;
    device added = {.key = sql_bytes(row, 0), .first_seen = sql_time(row, 1), .last_seen = sql_time(row, 2)};
    bool ok = handset_set_decode(&added.handsets, sql_bytes(row, 3))
                  ? evidence_add_device(self->into, &added, error)
                  : sql_fail_damaged(self->from, error);
    handset_set_free(&added.handsets);
    return ok;
}

bool legacy_read(repository *self, evidence *into, bool *has_any, tacit_error **error) {
    reader state = {.from = self, .into = into};
    bool ok = each_row(&state, "SELECT * FROM legacy_devices", NULL, take_device, error) &&
              each_row(&state, SIGHTINGS, NULL, take_sighting, error);
    *has_any = state.has_any;
    return ok;
}

bool legacy_read_key(repository *self, slice key, agent_visitor *visit, void *context, tacit_error **error) {
    return each_row(&(reader){.from = self, .visit = visit, .context = context}, SIGHTINGS " WHERE key = ?",
                    VALUES(as_text(key)), take_sighting, error);
}

static bool each_key(reader *self, int64_t load, sql_visitor *take, tacit_error **error) {
    return each_row(self, "SELECT key, counts FROM content_counts WHERE content = ?",
                    VALUES(as_integer(load)), take, error);
}

static bool take_records(void *context, sqlite3_stmt *row, tacit_error **error) {
    const reader *self = context;
    slice counts = sql_bytes(row, 1);
    int64_t agent;
    uint64_t total = 0;
    for (uint64_t records; legacy_next_count(&counts, &agent, &records);)
        total += records;
    return evidence_add_sighting(self->into, sql_bytes(row, 0), EVIDENCE_AGENT, SLICE(""), total,
                                 &(handset_set){0}, error);
}

bool legacy_read_load(repository *self, int64_t load, evidence *into, tacit_error **error) {
    return each_key(&(reader){.from = self, .into = into}, load, take_records, error);
}

static bool take_sketch(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    sketch stored;
    if (sketch_decode(&stored, sql_bytes(row, 0)))
        sketch_merge(context, &stored);
    return true;
}

static bool merge_sighting(void *context, sqlite3_stmt *row, tacit_error **error) {
    reader *self = context;
    sql_value key = as_text(sql_bytes(row, 0)), agent = as_integer(sqlite3_column_int64(row, 1));
    sketch handsets;
    if (!sketch_decode(&handsets, sql_bytes(row, 3)))
        return sql_fail_damaged(self->from, error);
    if (!sql_each(self->to, "SELECT codes FROM sightings WHERE key = ? AND agent = ?", VALUES(key, agent),
                  take_sketch, &handsets, error))
        return false;
    self->masked.size = 0;
    sketch_encode(&handsets, &self->masked);
    return sql_run(
        self->to,
        "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE"
        " SET records = records + ?3, codes = ?4",
        VALUES(key, agent, as_integer(sqlite3_column_int64(row, 2)), as_blob(buffer_text(&self->masked))),
        error);
}

/* A key may have several rows, which merge as they are read. */
static bool merge_device(void *context, sqlite3_stmt *row, tacit_error **error) {
    return sql_run(
        ((const reader *)context)->to,
        "INSERT INTO legacy_devices SELECT ?1, ?2, ?3, ?4 EXCEPT SELECT * FROM legacy_devices WHERE key = ?1",
        VALUES(as_text(sql_bytes(row, 0)), as_time(sql_time(row, 1)), as_time(sql_time(row, 2)),
               as_blob(sql_bytes(row, 3))),
        error);
}

bool legacy_merge(repository *self, repository *other, tacit_error **error) {
    reader state = {.from = other, .to = self};
    return store_agents(self, other, error) &&
           each_row(&state, "SELECT * FROM legacy_devices", NULL, merge_device, error) &&
           each_row(&state, "SELECT * FROM sightings", NULL, merge_sighting, error);
}

static bool copy_counts(void *context, sqlite3_stmt *row, tacit_error **error) {
    const reader *self = context;
    return sql_run(self->to, "INSERT INTO content_counts VALUES (?, ?, ?)",
                   VALUES(as_integer(*(const int64_t *)self->context), as_text(sql_bytes(row, 0)),
                          as_blob(sql_bytes(row, 1))),
                   error);
}

bool legacy_copy(repository *self, int64_t load, repository *from, int64_t from_load, tacit_error **error) {
    return each_key(&(reader){.from = from, .to = self, .context = &load}, from_load, copy_counts, error);
}

static bool subtract_counts(void *context, sqlite3_stmt *row, tacit_error **error) {
    const reader *self = context;
    slice counts = sql_bytes(row, 1);
    sqlite3_stmt *subtract = sql_prepare(
        self->to, "UPDATE sightings SET records = records - ? WHERE key = ? AND agent = ?", error);
    int64_t agent;
    for (uint64_t records; legacy_next_count(&counts, &agent, &records);)
        if (!sql_run_prepared(
                self->to, subtract,
                VALUES(as_integer((int64_t)records), as_text(sql_bytes(row, 0)), as_integer(agent)), error))
            return false;
    return !counts.size || sql_fail_damaged(self->from, error);
}

bool legacy_subtract(repository *self, repository *holder, int64_t load, tacit_error **error) {
    return each_key(&(reader){.from = holder, .to = self}, load, subtract_counts, error) &&
           (holder != self ||
            sql_run(self, "DELETE FROM content_counts WHERE content = ?", VALUES(as_integer(load)), error));
}

bool legacy_tidy(repository *self, tacit_error **error) {
    return sql_script(self,
                      "DELETE FROM sightings WHERE records <= 0;"
                      "DELETE FROM legacy_devices WHERE key NOT IN (SELECT key FROM sightings);"
                      "DELETE FROM agents WHERE id NOT IN (SELECT agent FROM sightings)",
                      error);
}
