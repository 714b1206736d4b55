#include "store/sightings.h"

#include "base/dictionary.h"
#include "base/error.h"
#include "base/options.h"
#include "store/parts.h"
#include "store/sql.h"

enum { PIECES = 3, LONGEST_ENTRY = 128, PREFETCH_DISTANCE = 8 };

/* Around the last item in the first brackets, which tends to name the device; else around the middle words.
 * Any cut would be right, but these pieces come again most often. */
static void cut_agent(slice text, slice pieces[PIECES]) {
    const char *end = slice_end(text), *open = memchr(text.data, '(', text.size),
               *second = open ? memchr(open, ')', (size_t)(end - open)) : NULL, *first;
    if (second) {
        first = memrchr(open, ';', (size_t)(second - open));
        first = first ? first : open;
    } else if ((first = memchr(text.data, ' ', text.size))) {
        second = memrchr(text.data, ' ', text.size);
    } else {
        first = second = end;
    }
    pieces[0] = slice_between(text.data, first);
    pieces[1] = slice_between(first, second);
    pieces[2] = slice_between(second, end);
}

typedef struct writer {
    repository *to;
    size_t next_device; /* an earlier one goes on from the page before */
    int64_t first_piece;
    dictionary pieces;
    uint32_t (*cuts)[PIECES]; /* by text of the page */
    size_t cut_capacity;
    buffer counts, codes;
} writer;

/* Backwards, and returns the new start. */
static char *put_number(char *end, uint64_t number, char before) {
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    *--end = before;
    return end;
}

static bool add_entry(writer *self, const sighting *row, slice text) {
    uint32_t *cut = self->cuts[row->text];
    if (*cut == NO_ID) {
        slice pieces[PIECES];
        cut_agent(text, pieces);
        for (size_t index = 0; index < PIECES; index++)
            if ((cut[index] = dictionary_add(&self->pieces, pieces[index])) == NO_ID)
                return false;
    }
    sketch handsets = sketch_of(&row->shown_by);
    size_t before = self->codes.size;
    sketch_encode(&handsets, &self->codes);
    size_t codes = (self->codes.size - before) / sizeof(handset_code);
    char entry[LONGEST_ENTRY], *end = entry + sizeof entry, *start = end - 1;
    *start = ']';
    if (codes != 1)
        start = put_number(start, codes, ',');
    if (codes != 1 || row->records != 1)
        start = put_number(start, row->records, ',');
    for (size_t index = PIECES; index--;)
        start = put_number(start, (uint64_t)self->first_piece + cut[index], index ? ',' : '[');
    *--start = self->counts.size ? ',' : '[';
    buffer_add(&self->counts, slice_between(start, end));
    return true;
}

static bool write_counts(writer *self, slice key, sighting_list agents, evidence_kind kind,
                         tacit_error **error) {
    self->counts.size = self->codes.size = 0;
    for (size_t index = 0; index < agents.count; index++) {
        uint32_t coming = agents.items[MIN(index + PREFETCH_DISTANCE, agents.count - 1)]->text;
        __builtin_prefetch(&self->cuts[coming]);
        __builtin_prefetch(&agents.texts[coming]);
        if (!add_entry(self, agents.items[index], agents.texts[agents.items[index]->text]))
            return fail_memory(error);
    }
    buffer_add_char(&self->counts, ']');
    if (self->counts.failed || self->codes.failed)
        return fail_memory(error);
    return sql_run(self->to, "INSERT INTO agent_counts VALUES (?, ?, ?, ?)",
                   VALUES(as_text(key), as_integer(kind == EVIDENCE_HINT),
                          as_text(buffer_text(&self->counts)), as_blob(buffer_text(&self->codes))),
                   error);
}

static bool write_kind(writer *self, const evidence_page *page, evidence_kind kind, tacit_error **error) {
    size_t texts = page->kinds[kind].text_count;
    if (!RESERVE(self->cuts, self->cut_capacity, texts + 1))
        return fail_memory(error);
    for (size_t text = 0; text < texts; text++)
        *self->cuts[text] = NO_ID;
    for (size_t index = 0; index < page->device_count; index++) {
        sighting_list agents = page_sightings(page, index, kind);
        if (agents.count && !write_counts(self, page->devices[index].key, agents, kind, error))
            return false;
    }
    return true;
}

static bool write_pieces(writer *self, tacit_error **error) {
    sqlite3_stmt *insert = sql_prepare(self->to, "INSERT INTO agent_pieces VALUES (?, ?)", error);
    for (size_t id = 0; id < self->pieces.count; id++)
        if (!sql_run_prepared(self->to, insert,
                              VALUES(as_integer(self->first_piece++), as_text(self->pieces.texts[id])),
                              error))
            return false;
    dictionary_free(&self->pieces);
    return true;
}

static bool write_device(const writer *self, const device *each, tacit_error **error) {
    return sql_run(self->to,
                   "INSERT INTO devices VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET"
                   " records = records + ?2, handsets = max(handsets, ?3),"
                   " first_seen = coalesce(min(first_seen, ?4), first_seen, ?4),"
                   " last_seen = coalesce(max(last_seen, ?5), last_seen, ?5)",
                   VALUES(as_text(each->key), as_integer((int64_t)each->records),
                          as_integer((int64_t)device_handsets(each)), as_time(each->first_seen),
                          as_time(each->last_seen)),
                   error);
}

static bool write_page(void *context, const evidence_page *page, tacit_error **error) {
    writer *self = context;
    for (; self->next_device < page->first_device + page->device_count; self->next_device++)
        if (!write_device(self, &page->devices[self->next_device - page->first_device], error))
            return false;
    return write_kind(self, page, EVIDENCE_AGENT, error) && write_kind(self, page, EVIDENCE_HINT, error) &&
           write_pieces(self, error) && options_check_cancel(self->to->options, error);
}

bool sightings_append(repository *self, evidence *latest, tacit_error **error) {
    writer state = {.to = self};
    bool ok = sql_integer(self, "SELECT max(id) + 1 FROM agent_pieces", NULL, &state.first_piece, error) &&
              evidence_read_unordered(latest, write_page, &state, error);
    dictionary_free(&state.pieces);
    free((void *)state.cuts);
    buffer_free(&state.counts);
    buffer_free(&state.codes);
    return ok;
}

bool sightings_publish(repository *self, evidence *whole, tacit_error **error) {
    return sql_script(self, "DELETE FROM devices; DELETE FROM agent_pieces; DELETE FROM agent_counts",
                      error) &&
           sightings_append(self, whole, error) &&
           sql_script(self,
                      "INSERT OR IGNORE INTO devices SELECT key, 0, 0, NULL, NULL FROM retired;"
                      "REPLACE INTO learned SELECT retired.* FROM retired JOIN devices USING (key) WHERE NOT "
                      "records",
                      error);
}

bool sightings_publish_all(repository *self, tacit_error **error) {
    evidence *whole = parts_new_evidence(self);
    bool ok = parts_read_all(self, whole, error) && sightings_publish(self, whole, error);
    evidence_free(whole);
    return ok;
}

bool device_is_stored(repository *self, slice key, bool *is_stored, tacit_error **error) {
    int64_t count;
    bool ok =
        sql_integer(self, "SELECT count(*) FROM devices WHERE key = ?", VALUES(as_text(key)), &count, error);
    *is_stored = count;
    return ok;
}

typedef struct agent_count {
    slice text;
    uint64_t records;
    sketch handsets;
} agent_count;

typedef struct key_reader {
    repository *from;
    agent_count *agents;
    size_t count, capacity;
    arena texts;
} key_reader;

static bool take_text(void *context, sqlite3_stmt *row, tacit_error **error) {
    key_reader *self = context;
    slice text = sql_bytes(row, 0);
    self->agents[self->count].text = (slice){arena_copy(&self->texts, text), text.size};
    return self->agents[self->count++].text.data || fail_memory(error);
}

static bool take_counts(void *context, sqlite3_stmt *row, tacit_error **error) {
    key_reader *self = context;
    slice codes = sql_bytes(row, 1);
    for (char *rest = (char *)sqlite3_column_text(row, 0); rest && *rest && (rest = strchr(rest + 1, '['));) {
        uint64_t numbers[] = {0, 0, 0, 1, 1};
        for (size_t index = 0; index < G_N_ELEMENTS(numbers) && *rest && *rest != ']'; index++)
            numbers[index] = g_ascii_strtoull(rest + 1, &rest, 10);
        if (!RESERVE(self->agents, self->capacity, self->count + 1))
            return fail_memory(error);
        agent_count *added = &self->agents[self->count];
        added->records = numbers[PIECES];
        size_t size = (size_t)numbers[PIECES + 1] * sizeof(handset_code);
        if (size > codes.size || !sketch_decode(&added->handsets, (slice){codes.data, size}))
            return sql_fail_damaged(self->from, error);
        codes = slice_from(codes, size);
        if (!sql_each(
                self->from,
                "SELECT one.text || two.text || three.text FROM agent_pieces AS one, agent_pieces AS two,"
                " agent_pieces AS three WHERE one.id = ? AND two.id = ? AND three.id = ?",
                VALUES(as_integer((int64_t)numbers[0]), as_integer((int64_t)numbers[1]),
                       as_integer((int64_t)numbers[2])),
                take_text, self, error))
            return false;
    }
    return true;
}

static int by_text(const void *left, const void *right) {
    return slice_compare(((const agent_count *)left)->text, ((const agent_count *)right)->text);
}

bool device_sightings_read(repository *self, slice key, agent_visitor *visit, void *context,
                           tacit_error **error) {
    if (self->is_copy)
        return legacy_read_key(self, key, visit, context, error);
    key_reader state = {.from = self};
    bool ok = sql_each(self, "SELECT counts, codes FROM agent_counts WHERE key = ?", VALUES(as_text(key)),
                       take_counts, &state, error);
    if (ok && state.count)
        qsort(state.agents, state.count, sizeof *state.agents, by_text);
    for (size_t index = 0; ok && index < state.count; index++) {
        agent_count *each = &state.agents[index];
        if (index + 1 < state.count && slice_equal(each[1].text, each->text)) {
            each[1].records += each->records;
            sketch_merge(&each[1].handsets, &each->handsets);
        } else {
            visit(context, each->text, each->records, &each->handsets);
        }
    }
    free(state.agents);
    arena_free(&state.texts);
    return ok;
}

bool sightings_read(repository *self, evidence *into, tacit_error **error) {
    return parts_read_all(self, into, error);
}
