#include "store/sightings.h"

#include "base/error.h"
#include "base/options.h"
#include "store/parts.h"
#include "store/sql.h"

enum { LONGEST_ENTRY = 64 };

/* An agent of a page or of a device, to be put in the order of its id. */
typedef struct entry {
    uint64_t id;
    const void *item;
} entry;

static int by_id(const void *left, const void *right) {
    uint64_t one = ((const entry *)left)->id, other = ((const entry *)right)->id;
    return (one > other) - (one < other);
}

/* As many bits as JSON's numbers hold everywhere. */
static uint64_t agent_id(slice text) {
    return XXH3_64bits(text.data, text.size) >> 11;
}

typedef struct writer {
    repository *to;
    bool appends;
    evidence_kind kind;
    size_t next_device; /* an earlier one goes on from the page before */
    uint64_t *ids;      /* by agent of the page; 0 if no device has it */
    entry *order;
    size_t id_capacity, order_capacity;
    buffer counts, codes;
} writer;

static bool write_texts(writer *self, const evidence_page *page, tacit_error **error) {
    const page_part *agents = &page->kinds[self->kind];
    if (!RESERVE(self->ids, self->id_capacity, agents->text_count + 1) ||
        !RESERVE(self->order, self->order_capacity, agents->text_count + 1))
        return fail_memory(error);
    memset(self->ids, 0, agents->text_count * sizeof *self->ids);
    for (size_t row = 0; row < agents->starts[page->device_count]; row++)
        self->ids[agents->sightings[row]->text] = 1;
    size_t count = 0;
    for (size_t text = 0; text < agents->text_count; text++)
        if (self->ids[text])
            self->order[count++] = (entry){self->ids[text] = agent_id(agents->texts[text]), &agents->texts[text]};
    qsort(self->order, count, sizeof *self->order, by_id);
    sqlite3_stmt *insert = sql_prepare(self->to, "INSERT OR IGNORE INTO agent_texts VALUES (?, ?)", error);
    for (const entry *each = self->order; each < self->order + count; each++)
        if (!sql_run_prepared(self->to, insert, VALUES(as_integer((int64_t)each->id), as_text(*(const slice *)each->item)),
                              error))
            return false;
    return true;
}

/* Backwards, and returns the new start. */
static char *put_number(char *end, uint64_t number, char before) {
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    *--end = before;
    return end;
}

static void add_entry(writer *self, const sighting *row) {
    sketch handsets = sketch_of(&row->shown_by);
    size_t before = self->codes.size;
    sketch_encode(&handsets, &self->codes);
    char text[LONGEST_ENTRY], *end = text + sizeof text, *start = end - 1;
    *start = ']';
    start = put_number(start, (self->codes.size - before) / sizeof(handset_code), ',');
    start = put_number(put_number(start, row->records, ','), self->ids[row->text], '[');
    *--start = self->counts.size ? ',' : '[';
    buffer_add(&self->counts, slice_between(start, end));
}

static bool write_counts(writer *self, slice key, sighting_list agents, bool is_first, tacit_error **error) {
    self->counts.size = self->codes.size = 0;
    for (size_t index = 0; index < agents.count; index++)
        add_entry(self, agents.items[index]);
    buffer_add_char(&self->counts, ']');
    if (self->counts.failed || self->codes.failed)
        return fail_memory(error);
    return sql_run(self->to,
                   is_first ? "INSERT INTO agent_counts VALUES (?1, ?4, 0, ?2, ?3) ON CONFLICT DO UPDATE"
                              " SET (counts, codes) = (?2, ?3) WHERE counts <> ?2 OR codes <> ?3"
                            : "INSERT INTO agent_counts"
                              " SELECT ?1, ?4, coalesce(max(place), 0) + 1, ?2, ?3 FROM agent_counts WHERE key = ?1",
                   VALUES(as_text(key), as_text(buffer_text(&self->counts)), as_blob(buffer_text(&self->codes)), as_integer(self->kind == EVIDENCE_HINT)),
                   error);
}

static bool write_device(const writer *self, const device *each, tacit_error **error) {
    return sql_run(self->to,
                   self->appends ? "INSERT INTO devices VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET"
                                   " records = records + ?2, handsets = max(handsets, ?3),"
                                   " first_seen = coalesce(min(first_seen, ?4), first_seen, ?4),"
                                   " last_seen = coalesce(max(last_seen, ?5), last_seen, ?5)"
                                 : "REPLACE INTO devices VALUES (?, ?, ?, ?, ?)",
                   VALUES(as_text(each->key), as_integer((int64_t)each->records),
                          as_integer((int64_t)handset_set_estimate(&each->handsets)), as_time(each->first_seen),
                          as_time(each->last_seen)),
                   error);
}

static bool write_kind(writer *self, const evidence_page *page, evidence_kind kind, tacit_error **error) {
    self->kind = kind;
    if (!write_texts(self, page, error))
        return false;
    for (size_t index = 0; index < page->device_count; index++) {
        const device *each = &page->devices[index];
        sighting_list agents = page_sightings(page, index, kind);
        bool is_new = page->first_device + index >= self->next_device;
        if ((is_new && kind == EVIDENCE_AGENT && !write_device(self, each, error)) ||
            (agents.count && !write_counts(self, each->key, agents, is_new && !self->appends, error)))
            return false;
    }
    return true;
}

static bool write_page(void *context, const evidence_page *page, tacit_error **error) {
    writer *self = context;
    bool ok = write_kind(self, page, EVIDENCE_AGENT, error) && write_kind(self, page, EVIDENCE_HINT, error);
    self->next_device = page->first_device + page->device_count;
    return ok && options_check_cancel(self->to->options, error);
}

static bool write_evidence(repository *self, evidence *seen, bool appends, tacit_error **error) {
    writer state = {.to = self, .appends = appends};
    bool ok = evidence_read(seen, 0, options_threads(self->options), write_page, &state, error);
    free(state.ids);
    free(state.order);
    buffer_free(&state.counts);
    buffer_free(&state.codes);
    return ok;
}

bool sightings_publish(repository *self, evidence *whole, tacit_error **error) {
    return sql_run(self, "DELETE FROM agent_counts WHERE place", NULL, error) &&
           write_evidence(self, whole, false, error) &&
           sql_script(self,
                      "INSERT OR IGNORE INTO devices SELECT key, 0, 0, NULL, NULL FROM retired;"
                      "REPLACE INTO learned SELECT retired.* FROM retired JOIN devices USING (key) WHERE NOT records",
                      error);
}

bool sightings_publish_all(repository *self, tacit_error **error) {
    evidence *whole = parts_new_evidence(self);
    bool ok = parts_read_all(self, whole, error) && sightings_publish(self, whole, error);
    evidence_free(whole);
    return ok;
}

bool sightings_append(repository *self, evidence *latest, tacit_error **error) {
    return write_evidence(self, latest, true, error);
}

bool sightings_clear(repository *self, tacit_error **error) {
    return sql_script(self, "DELETE FROM devices; DELETE FROM agent_texts; DELETE FROM agent_counts", error);
}

bool device_is_stored(repository *self, slice key, bool *is_stored, tacit_error **error) {
    int64_t count;
    bool ok = sql_integer(self, "SELECT count(*) FROM devices WHERE key = ?", VALUES(as_text(key)), &count, error);
    *is_stored = count;
    return ok;
}

typedef struct agent_count {
    uint64_t id; /* first, for by_id */
    uint64_t records;
    sketch handsets;
} agent_count;

typedef struct key_reader {
    repository *from;
    agent_visitor *visit;
    void *context;
    agent_count *agents;
    size_t count, capacity;
    const agent_count *current;
} key_reader;

static uint64_t next_number(const char **text) {
    char *end;
    uint64_t number = g_ascii_strtoull(*text + strspn(*text, "[],"), &end, 10);
    *text = end;
    return number;
}

static bool take_counts(void *context, sqlite3_stmt *row, tacit_error **error) {
    key_reader *self = context;
    slice codes = sql_bytes(row, 1);
    for (const char *text = (const char *)sqlite3_column_text(row, 0); text && strcmp(text, "]]") != 0;) {
        if (!RESERVE(self->agents, self->capacity, self->count + 1))
            return fail_memory(error);
        agent_count *added = &self->agents[self->count++];
        added->id = next_number(&text);
        added->records = next_number(&text);
        size_t size = (size_t)next_number(&text) * sizeof(handset_code);
        if (!added->records || size > codes.size || !sketch_decode(&added->handsets, (slice){codes.data, size}))
            return sql_fail_damaged(self->from, error);
        codes = slice_from(codes, size);
    }
    return true;
}

static bool take_text(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    const key_reader *self = context;
    self->visit(self->context, sql_bytes(row, 0), self->current->records, &self->current->handsets);
    return true;
}

bool device_sightings_read(repository *self, slice key, agent_visitor *visit, void *context, tacit_error **error) {
    if (self->is_copy)
        return legacy_read_key(self, key, visit, context, error);
    key_reader state = {.from = self, .visit = visit, .context = context};
    bool ok = sql_each(self, "SELECT counts, codes FROM agent_counts WHERE key = ?", VALUES(as_text(key)),
                       take_counts, &state, error);
    if (ok && state.count)
        qsort(state.agents, state.count, sizeof *state.agents, by_id);
    for (size_t index = 0; ok && index < state.count; index++) {
        agent_count *each = &state.agents[index];
        state.current = each;
        if (index + 1 < state.count && each[1].id == each->id) {
            each[1].records += each->records;
            sketch_merge(&each[1].handsets, &each->handsets);
        } else {
            ok = sql_each(self, "SELECT text FROM agent_texts WHERE id = ?", VALUES(as_integer((int64_t)each->id)),
                          take_text, &state, error);
        }
    }
    free(state.agents);
    return ok;
}

bool sightings_read(repository *self, evidence *into, tacit_error **error) {
    return parts_read_all(self, into, error);
}
