#include "store/load.h"

#include "base/error.h"
#include "base/identities.h"
#include "store/legacy.h"
#include "store/sql.h"

enum { SIGHTING_WEIGHT = 16 };

static void free_fingerprinter(void *address) {
    fingerprinter_free(address);
}

load_draft *load_draft_new(const char *name) {
    /* A trace of one subscriber is often named after the IMSI. */
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    buffer masked = {0};
    mask_ids_in_file_name(slice_of(valid), &masked);
    load_draft *self = g_new(load_draft, 1);
    *self = (load_draft){.facts = {.loaded = g_get_real_time(), .first_seen = NO_TIME, .last_seen = NO_TIME},
                         .name = g_strndup(buffer_text(&masked).data, masked.size),
                         .fingerprinters = g_ptr_array_new_with_free_func(free_fingerprinter)};
    buffer_free(&masked);
    return self;
}

static uint64_t hash_numbers(const uint64_t numbers[3], uint64_t seed) {
    uint64_t bytes[] = {GUINT64_TO_LE(numbers[0]), GUINT64_TO_LE(numbers[1]), GUINT64_TO_LE(numbers[2])};
    return XXH3_64bits_withSeed(bytes, sizeof bytes, seed);
}

static uint64_t hash_text(slice text) {
    return XXH3_64bits(text.data, text.size);
}

static bool sum_sightings(load_draft *self, const evidence_page *page, evidence_kind kind,
                          tacit_error **error) {
    const page_part *part = &page->kinds[kind];
    g_autofree uint64_t *hashes = g_try_new(uint64_t, part->text_count + 1);
    if (!hashes)
        return fail_memory(error);
    for (size_t text = 0; text < part->text_count; text++) {
        hashes[text] = hash_text(part->texts[text]);
        self->weight += part->texts[text].size;
    }
    for (size_t index = 0; index < page->device_count; index++) {
        uint64_t key = hash_text(page->devices[index].key);
        sighting_list rows = page_sightings(page, index, kind);
        for (const sighting *const *row = rows.items; row < rows.items + rows.count; row++) {
            self->facts.summary +=
                hash_numbers((uint64_t[]){key, hashes[(*row)->text], (*row)->records}, kind);
            self->weight += SIGHTING_WEIGHT + handset_set_bytes(&(*row)->shown_by);
        }
    }
    return true;
}

static bool sum_page(void *context, const evidence_page *page, tacit_error **error) {
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        if (!sum_sightings(context, page, kind, error))
            return false;
    return true;
}

/* The summary is a sum of hashes, so that no order matters. Repositories store it: never change it. */
bool load_draft_fill(load_draft *self, evidence *seen, tacit_error **error) {
    load *facts = &self->facts;
    self->seen = seen;
    size_t count;
    const device *devices = evidence_devices(seen, &count, error);
    if (!devices)
        return false;
    buffer codes = {0};
    for (const device *each = devices; each < devices + count; each++, codes.size = 0) {
        handset_set_encode(&each->handsets, &codes);
        uint64_t parts[] = {hash_text(buffer_text(&codes)), (uint64_t)each->first_seen,
                            (uint64_t)each->last_seen};
        facts->summary += hash_numbers(parts, hash_text(each->key));
        facts->records += each->records;
        facts->last_seen = MAX(facts->last_seen, each->last_seen);
        if (each->first_seen != NO_TIME &&
            (facts->first_seen == NO_TIME || each->first_seen < facts->first_seen))
            facts->first_seen = each->first_seen;
    }
    bool ok = !codes.failed || fail_memory(error);
    buffer_free(&codes);
    return ok && evidence_read_unordered(seen, sum_page, self, error);
}

bool load_draft_pack(load_draft *self, tacit_error **error) {
    return packed_evidence_make(&self->packed, g_steal_pointer(&self->seen), error);
}

void load_draft_identify(load_draft *self, fingerprinter *by) {
    if (by)
        g_ptr_array_add(self->fingerprinters, by);
}

bool load_draft_read(const load_draft *self, evidence *into, tacit_error **error) {
    if (self->holder)
        return legacy_read_load(self->holder, self->facts.id, into, error) &&
               parts_read_load(self->holder, self->facts.id, into, error);
    return self->seen ? evidence_merge(into, self->seen, error)
                      : packed_evidence_read(&self->packed, into, error);
}

void load_draft_free(load_draft *self) {
    if (!self)
        return;
    packed_evidence_free(&self->packed);
    g_ptr_array_unref(self->fingerprinters);
    g_free(self->name);
    g_free(self);
}

load load_of_row(sqlite3_stmt *row) {
    load found = {.id = sqlite3_column_int64(row, 0),
                  .loaded = sqlite3_column_int64(row, 1),
                  .records = (uint64_t)sqlite3_column_int64(row, 2),
                  .first_seen = sql_time(row, 3),
                  .last_seen = sql_time(row, 4),
                  .origin = sqlite3_column_int64(row, 5),
                  .reading = (uint64_t)sqlite3_column_int64(row, 6),
                  .summary = (uint64_t)sqlite3_column_int64(row, 7),
                  .is_named = sqlite3_column_int(row, 8),
                  .is_table = sqlite3_column_int(row, 9),
                  .is_legacy = sqlite3_column_int(row, 10),
                  .lacked_bytes = (uint64_t)sqlite3_column_int64(row, 11)};
    slice label = sql_bytes(row, 12);
    memcpy(found.label, label.data, MIN(label.size, sizeof found.label - 1));
    return found;
}

void fingerprint_of_row(sqlite3_stmt *row, int column, fingerprint *out) {
    slice whole = sql_bytes(row, column), marks = sql_bytes(row, column + 2);
    *out = (fingerprint){.size = (uint64_t)sqlite3_column_int64(row, column + 1),
                         .is_cut = sqlite3_column_int(row, column + 3),
                         .mark_bytes = MIN(marks.size, sizeof out->marks)};
    memcpy(out->whole.bytes, whole.data, MIN(whole.size, DIGEST_BYTES));
    memcpy(out->marks, marks.data, out->mark_bytes);
}

static bool take_load(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    load_draft *self = context;
    slice name = sql_bytes(row, LOAD_WIDTH);
    self->facts = load_of_row(row);
    g_free(self->name);
    self->name = g_strndup(name.data, name.size);
    return true;
}

static bool take_fingerprint(void *draft, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    fingerprint stored;
    fingerprint_of_row(row, 0, &stored);
    load_draft_identify(draft, fingerprinter_of(&stored));
    return true;
}

load_draft *load_draft_of(repository *holder, int64_t id, tacit_error **error) {
    load_draft *self = load_draft_new("");
    self->holder = holder;
    if (!sql_each(holder, "SELECT " LOAD_COLUMNS ", name FROM load_list WHERE id = ?", VALUES(as_integer(id)),
                  take_load, self, error) ||
        !sql_each(holder, "SELECT " FINGERPRINT_COLUMNS " FROM fingerprints WHERE load = ? ORDER BY rowid",
                  VALUES(as_integer(id)), take_fingerprint, self, error))
        load_draft_free(g_steal_pointer(&self));
    return self;
}
