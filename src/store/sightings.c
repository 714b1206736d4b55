#include "store/sightings.h"

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "store/counts.h"
#include "store/sql.h"

#include <sodium.h>

enum { AGENTS_A_STEP = 4096 };

/* The same in every repository, so that their counts can be compared. */
static int64_t agent_id(slice text) {
    unsigned char hash[crypto_generichash_BYTES_MIN];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)text.data, text.size, NULL, 0);
    uint64_t id;
    memcpy(&id, hash, sizeof id);
    return (int64_t)(GUINT64_FROM_LE(id) >> 1);
}

static sql_value as_time(int64_t time) {
    return time == NO_TIME ? as_null() : as_integer(time);
}

static int64_t column_time(sqlite3_stmt *row, int column) {
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NO_TIME : sqlite3_column_int64(row, column);
}

static slice argument_bytes(sqlite3_value *argument) {
    const char *data = sqlite3_value_blob(argument);
    return data ? (slice){data, (size_t)sqlite3_value_bytes(argument)} : SLICE("");
}

static void give_bytes(sqlite3_context *call, bool sound, buffer *bytes) {
    if (!sound)
        sqlite3_result_error_code(call, SQLITE_CORRUPT);
    else if (bytes->failed)
        sqlite3_result_error_nomem(call);
    else
        sqlite3_result_blob64(call, buffer_text(bytes).data, bytes->size, SQLITE_TRANSIENT);
    buffer_free(bytes);
}

static void sql_merge_sketches(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments) {
    sketch left, right;
    buffer merged = {0};
    bool sound = sketch_decode(&left, argument_bytes(arguments[0])) &&
                 sketch_decode(&right, argument_bytes(arguments[1]));
    if (sound) {
        sketch_merge(&left, &right);
        sketch_encode(&left, &merged);
    }
    give_bytes(call, sound, &merged);
}

static void sql_sum_counts(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments) {
    buffer sum = {0};
    counts_sum(argument_bytes(arguments[0]), argument_bytes(arguments[1]), &sum);
    give_bytes(call, true, &sum);
}

/* An agent or a sighting, to be written in the order of the table. */
typedef struct ordered {
    int64_t id;
    const void *item;
} ordered;

typedef struct writer {
    repository *to;
    int64_t content;
    unsigned threads;
    const evidence_page *page;
    int64_t *ids; /* by agent of the page */
    ordered *order;
    size_t id_capacity, order_capacity;
    buffer bytes, counts;
    handset_set handsets;
} writer;

static int by_id(const void *left, const void *right) {
    int64_t one = ((const ordered *)left)->id, other = ((const ordered *)right)->id;
    return (one > other) - (one < other);
}

static bool hash_agents(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                        tacit_error **error G_GNUC_UNUSED) {
    writer *self = context;
    const evidence_page *page = self->page;
    for (size_t index = step * AGENTS_A_STEP; index < MIN(page->agent_count, (step + 1) * AGENTS_A_STEP);
         index++) {
        self->ids[index] = agent_id(page->agents[index]);
        self->order[index] = (ordered){self->ids[index], &page->agents[index]};
    }
    return true;
}

static bool write_agents(writer *self, const evidence_page *page, tacit_error **error) {
    if (!RESERVE(self->ids, self->id_capacity, page->agent_count + 1) ||
        !RESERVE(self->order, self->order_capacity, page->agent_count + 1))
        return fail_memory(error);
    self->page = page;
    parallel_for(self->threads, (page->agent_count + AGENTS_A_STEP - 1) / AGENTS_A_STEP, hash_agents, self,
                 NULL);
    qsort(self->order, page->agent_count, sizeof *self->order, by_id);
    sqlite3_stmt *insert = sql_prepare(self->to, "INSERT OR IGNORE INTO agents VALUES (?, ?)", error);
    for (const ordered *each = self->order; each < self->order + page->agent_count; each++)
        if (!sql_run_prepared(self->to, insert,
                              VALUES(as_integer(each->id), as_text(*(const slice *)each->item)), error))
            return false;
    return true;
}

static bool take_handsets(void *context, sqlite3_stmt *row, tacit_error **error) {
    writer *self = context;
    return handset_set_decode(&self->handsets, sql_bytes(row, 0)) || sql_fail_damaged(self->to, error);
}

static bool write_device(writer *self, const device *added, uint64_t records, tacit_error **error) {
    handset_set_free(&self->handsets);
    if (!sql_each(self->to, "SELECT codes FROM devices WHERE key = ?", VALUES(as_text(added->key)),
                  take_handsets, self, error))
        return false;
    bool merged = handset_set_merge(&self->handsets, &added->handsets);
    self->bytes.size = 0;
    handset_set_encode(&self->handsets, &self->bytes);
    if (!merged || self->bytes.failed)
        return fail_memory(error);
    return sql_run(self->to,
                   "INSERT INTO devices VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET"
                   " records = records + ?2, handsets = ?3, codes = ?6,"
                   " first_seen = coalesce(min(first_seen, ?4), first_seen, ?4),"
                   " last_seen = coalesce(max(last_seen, ?5), last_seen, ?5)",
                   VALUES(as_text(added->key), as_integer((int64_t)records),
                          as_integer((int64_t)handset_set_estimate(&self->handsets)),
                          as_time(added->first_seen), as_time(added->last_seen),
                          as_blob(buffer_text(&self->bytes))),
                   error);
}

static bool write_sightings(writer *self, const device *owner, const sighting *const *rows, size_t count,
                            tacit_error **error) {
    sqlite3_stmt *insert = sql_prepare(self->to,
                                       "INSERT INTO sightings VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE"
                                       " SET records = records + ?3, codes = merge_sketches(codes, ?4)",
                                       error);
    for (size_t index = 0; index < count; index++)
        self->order[index] = (ordered){self->ids[rows[index]->agent], rows[index]};
    qsort(self->order, count, sizeof *self->order, by_id);
    uint64_t records = 0;
    self->counts.size = 0;
    for (const ordered *each = self->order; each < self->order + count; each++) {
        const sighting *row = each->item;
        records += row->records;
        counts_append(&self->counts, (agent_count){each->id, row->records});
        self->bytes.size = 0;
        sketch_encode(&row->handsets, &self->bytes);
        if (!sql_run_prepared(self->to, insert,
                              VALUES(as_text(owner->key), as_integer(each->id),
                                     as_integer((int64_t)row->records), as_blob(buffer_text(&self->bytes))),
                              error))
            return false;
    }
    if (self->counts.failed)
        return fail_memory(error);
    return write_device(self, owner, records, error) &&
           (!self->content || sql_run(self->to,
                                      "INSERT INTO content_counts VALUES (?1, ?2, ?3)"
                                      " ON CONFLICT DO UPDATE SET counts = sum_counts(counts, ?3)",
                                      VALUES(as_integer(self->content), as_text(owner->key),
                                             as_blob(buffer_text(&self->counts))),
                                      error));
}

static bool write_page(void *context, const evidence_page *page, tacit_error **error) {
    if (!write_agents(context, page, error))
        return false;
    for (size_t index = 0; index < page->device_count; index++) {
        size_t start = page->starts[index], count = page->starts[index + 1] - start;
        if (count && !write_sightings(context, &page->devices[index], page->sightings + start, count, error))
            return false;
    }
    return true;
}

bool sightings_add(repository *self, evidence *seen, int64_t content, tacit_error **error) {
    if (!self->has_functions && (sqlite3_create_function(self->database, "merge_sketches", 2, SQLITE_UTF8,
                                                         NULL, sql_merge_sketches, NULL, NULL) ||
                                 sqlite3_create_function(self->database, "sum_counts", 2, SQLITE_UTF8, NULL,
                                                         sql_sum_counts, NULL, NULL)))
        return sql_fail(self, error);
    self->has_functions = true;
    writer state = {.to = self, .content = content, .threads = options_threads(self->options)};
    bool ok = evidence_read_unordered(seen, write_page, &state, error);
    free(state.ids);
    free(state.order);
    buffer_free(&state.bytes);
    buffer_free(&state.counts);
    handset_set_free(&state.handsets);
    return ok;
}

static bool subtract_device(void *context, sqlite3_stmt *row, tacit_error **error) {
    repository *self = context;
    sql_value key = as_text(sql_bytes(row, 0));
    slice counts = sql_bytes(row, 1);
    uint64_t records = 0;
    sqlite3_stmt *subtract =
        sql_prepare(self, "UPDATE sightings SET records = records - ? WHERE key = ? AND agent = ?", error);
    for (agent_count each; counts_next(&counts, &each); records += each.records)
        if (!sql_run_prepared(self, subtract,
                              VALUES(as_integer((int64_t)each.records), key, as_integer(each.agent)), error))
            return false;
    return (!counts.size || sql_fail_damaged(self, error)) &&
           sql_run(self, "DELETE FROM sightings WHERE key = ? AND records <= 0", VALUES(key), error) &&
           sql_run(self, "UPDATE devices SET records = records - ? WHERE key = ?",
                   VALUES(as_integer((int64_t)records), key), error) &&
           sql_run(self, "DELETE FROM devices WHERE key = ? AND records <= 0", VALUES(key), error);
}

bool sightings_subtract(repository *self, int64_t content, tacit_error **error) {
    return sql_each(self, "SELECT key, counts FROM content_counts WHERE content = ?",
                    VALUES(as_integer(content)), subtract_device, self, error);
}

typedef struct reader {
    repository *from;
    evidence *into;
} reader;

static bool read_sighting(void *context, sqlite3_stmt *row, tacit_error **error) {
    reader *self = context;
    sketch handsets;
    slice agent = sql_bytes(row, 1);
    int64_t records = sqlite3_column_int64(row, 2);
    if (records <= 0 || !sketch_decode(&handsets, sql_bytes(row, 3)) ||
        sqlite3_column_type(row, 1) == SQLITE_NULL)
        return sql_fail_damaged(self->from, error);
    return evidence_add(self->into, sql_bytes(row, 0), agent, (uint64_t)records, &handsets, error);
}

static bool read_device(void *context, sqlite3_stmt *row, tacit_error **error) {
    reader *self = context;
    device added = {
        .key = sql_bytes(row, 0), .first_seen = column_time(row, 1), .last_seen = column_time(row, 2)};
    bool ok = handset_set_decode(&added.handsets, sql_bytes(row, 3))
                  ? evidence_add_device(self->into, &added, error)
                  : sql_fail_damaged(self->from, error);
    handset_set_free(&added.handsets);
    return ok;
}

bool sightings_read(repository *self, evidence *into, tacit_error **error) {
    reader state = {self, into};
    return sql_each(self, "SELECT key, first_seen, last_seen, codes FROM devices", NULL, read_device, &state,
                    error) &&
           sql_each(self, "SELECT key, text, records, codes FROM sightings LEFT JOIN agents ON id = agent",
                    NULL, read_sighting, &state, error);
}
