#include "base/error.h"
#include "recognize/evidence_table.h"

enum { PREFETCH_DISTANCE = 16 };

evidence *evidence_spilling(size_t memory, spill_opener *open) {
    evidence *self = g_new0(evidence, 1);
    self->memory = memory;
    self->open_spill = open;
    return self;
}

evidence *evidence_new(void) {
    return evidence_spilling(0, NULL);
}

evidence *evidence_like(const evidence *other, size_t memory) {
    return evidence_spilling(memory, other->open_spill);
}

spill *evidence_open_spill(const evidence *self, tacit_error **error) {
    return self->open_spill(error);
}

static void forget_order(evidence *self) {
    free(g_steal_pointer(&self->sorted));
    free(g_steal_pointer(&self->ranks));
}

static void forget_rows(sighting_table *self) {
    for (size_t index = 0; self->handset_bytes && index < self->count; index++)
        handset_set_free(&self->rows[index].shown_by);
    free(self->rows);
    numbering_free(&self->pairs);
    *self = (sighting_table){.texts = self->texts};
}

bool sighting_table_reserve(sighting_table *self, size_t count) {
    if (!RESERVE(self->rows, self->capacity, count))
        return false;
    prefer_huge_pages(self->rows, count * sizeof *self->rows);
    return true;
}

void sighting_table_free(sighting_table *self) {
    forget_rows(self);
    dictionary_free(&self->texts);
}

static void forget_all(evidence *self) {
    forget_order(self);
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        sighting_table_free(&self->tables[kind]);
    for (size_t id = 0; id < self->keys.count; id++)
        handset_set_free(&self->devices[id].handsets);
    free(self->devices);
    dictionary_free(&self->keys);
    spill_free(self->spilled);
    *self = (evidence){.memory = self->memory, .open_spill = self->open_spill};
}

void evidence_free(evidence *self) {
    if (self)
        forget_all(self);
    g_free(self);
}

size_t sighting_table_bytes(const sighting_table *self) {
    return dictionary_bytes(&self->texts) + numbering_bytes(&self->pairs) +
           self->capacity * sizeof(sighting) + self->handset_bytes;
}

static size_t spillable_bytes(const evidence *self) {
    size_t bytes = 0;
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        bytes += sighting_table_bytes(&self->tables[kind]);
    return bytes;
}

size_t evidence_bytes(const evidence *self) {
    return spillable_bytes(self) + dictionary_bytes(&self->keys) + self->device_capacity * sizeof(device) +
           self->handset_bytes;
}

bool evidence_is_in_memory(const evidence *self) {
    return !self->spilled;
}

uint32_t evidence_device_id(evidence *self, slice key, tacit_error **error) {
    size_t known = self->keys.count;
    forget_order(self);
    if (known == MOST_DEVICES && dictionary_find(&self->keys, key) == NO_ID) {
        fail(error, "more than %d distinct TACs or keys, which is the limit; is it the right column?",
             MOST_DEVICES);
        return NO_ID;
    }
    uint32_t id =
        RESERVE(self->devices, self->device_capacity, known + 1) ? dictionary_add(&self->keys, key) : NO_ID;
    if (id == NO_ID)
        fail_memory(error);
    else if (id == known)
        self->devices[id] =
            (device){.key = self->keys.texts[id], .first_seen = NO_TIME, .last_seen = NO_TIME};
    return id;
}

static bool spill_table(evidence *self, evidence_kind kind, tacit_error **error) {
    const sighting_table *table = &self->tables[kind];
    buffer bytes = {0};
    bool ok = true;
    for (const sighting *each = table->rows; ok && each != table->rows + table->count; each++) {
        bytes.size = 0;
        buffer_add_char(&bytes, (char)kind);
        buffer_add(&bytes, table->texts.texts[each->text]);
        size_t size = bytes.size;
        handset_set_encode(&each->shown_by, &bytes);
        ok = bytes.failed ? fail_memory(error)
                          : spill_add(self->spilled,
                                      &(spill_row){self->keys.texts[each->device],
                                                   {bytes.data, size},
                                                   each->records,
                                                   slice_from(buffer_text(&bytes), size)},
                                      error);
    }
    buffer_free(&bytes);
    return ok;
}

bool evidence_spill(evidence *self, bool keeps_texts, tacit_error **error) {
    if (!self->spilled && !(self->spilled = self->open_spill(error)))
        return false;
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++) {
        if (self->tables[kind].count && !spill_table(self, kind, error))
            return false;
        (keeps_texts ? forget_rows : sighting_table_free)(&self->tables[kind]);
    }
    return true;
}

bool evidence_is_full(const evidence *self) {
    return self->open_spill && self->memory && spillable_bytes(self) > self->memory;
}

static bool spill_if_full(evidence *self, tacit_error **error) {
    return !evidence_is_full(self) || evidence_spill(self, false, error);
}

static uint64_t pair_key(uint32_t device_id, uint32_t text_id) {
    return (uint64_t)device_id << 32 | text_id;
}

static uint32_t number_pair(sighting_table *self, const sighting *pair) {
    uint64_t key = pair_key(pair->device, pair->text);
    return numbering_add(&self->pairs, numbering_home(&self->pairs, key), key);
}

const sighting *evidence_add_numbered(evidence *self, evidence_kind kind, const sighting *added) {
    sighting_table *table = &self->tables[kind];
    size_t count = table->count;
    if (!RESERVE(table->rows, table->capacity, count + 1) ||
        !numbering_reserve(&table->pairs, count + 1 - table->pairs.count))
        return NULL;
    for (size_t index = table->pairs.count; index < count; index++)
        number_pair(table, &table->rows[index]);
    sighting *known = &table->rows[number_pair(table, added)];
    if (table->pairs.count > count) {
        *known = (sighting){.device = added->device, .text = added->text};
        table->count++;
    }
    known->records += added->records;
    self->devices[added->device].records += kind == EVIDENCE_AGENT ? added->records : 0;
    size_t before = handset_set_bytes(&known->shown_by);
    bool merged = handset_set_merge(&known->shown_by, &added->shown_by);
    table->handset_bytes += handset_set_bytes(&known->shown_by) - before;
    return merged ? known : NULL;
}

bool evidence_add_sighting(evidence *self, slice key, evidence_kind kind, slice text, uint64_t records,
                           const handset_set *handsets, tacit_error **error) {
    if (!records)
        return true;
    sighting added = {
        .device = evidence_device_id(self, key, error), .records = records, .shown_by = *handsets};
    if (added.device == NO_ID)
        return false;
    added.text = dictionary_add(&self->tables[kind].texts, text);
    if (added.text == NO_ID || !evidence_add_numbered(self, kind, &added))
        return fail_memory(error);
    return spill_if_full(self, error);
}

bool evidence_add(evidence *self, slice key, slice agent, uint64_t records, const sketch *handsets,
                  tacit_error **error) {
    handset_set codes = {0};
    slice hint = take_stored_hint(&agent);
    bool ok = (handset_set_add_sketch(&codes, handsets) || fail_memory(error)) &&
              evidence_add_sighting(self, key, EVIDENCE_AGENT, agent, records, &codes, error) &&
              (!hint.size || evidence_add_sighting(self, key, EVIDENCE_HINT, hint, records, &codes, error));
    handset_set_free(&codes);
    return ok;
}

bool evidence_add_device(evidence *self, const device *added, tacit_error **error) {
    uint32_t id = evidence_device_id(self, added->key, error);
    if (id == NO_ID)
        return false;
    device *known = &self->devices[id];
    widen_span(&known->first_seen, &known->last_seen, added->first_seen);
    widen_span(&known->first_seen, &known->last_seen, added->last_seen);
    size_t before = handset_set_bytes(&known->handsets);
    bool merged = handset_set_merge(&known->handsets, &added->handsets);
    self->handset_bytes += handset_set_bytes(&known->handsets) - before;
    return merged || fail_memory(error);
}

static bool add_page(void *context, const evidence_page *page, tacit_error **error) {
    for (size_t index = 0; index < page->device_count; index++)
        for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++) {
            sighting_list list = page_sightings(page, index, kind);
            for (const sighting *const *row = list.items; row < list.items + list.count; row++)
                if (!evidence_add_sighting(context, page->devices[index].key, kind, list.texts[(*row)->text],
                                           (*row)->records, &(*row)->shown_by, error))
                    return false;
        }
    return true;
}

/* The ids that `into` gives to the texts of `from`; NULL when out of memory. */
static uint32_t *translate(dictionary *into, const dictionary *from) {
    uint32_t *ids = malloc((from->count + 1) * sizeof *ids);
    for (size_t id = 0; ids && id < from->count; id++)
        if ((ids[id] = dictionary_add(into, from->texts[id])) == NO_ID)
            free(g_steal_pointer(&ids));
    return ids;
}

static bool merge_table(evidence *self, evidence_kind kind, const sighting_table *from,
                        const uint32_t *device_ids) {
    sighting_table *into = &self->tables[kind];
    uint32_t *text_ids = translate(&into->texts, &from->texts);
    bool ok = text_ids;
    for (size_t index = 0; ok && index < from->count; index++) {
        const sighting *coming = &from->rows[MIN(index + PREFETCH_DISTANCE, from->count - 1)];
        if (index)
            __builtin_prefetch(
                numbering_home(&into->pairs, pair_key(device_ids[coming->device], text_ids[coming->text])));
        sighting added = from->rows[index];
        added.device = device_ids[added.device];
        added.text = text_ids[added.text];
        ok = evidence_add_numbered(self, kind, &added);
    }
    free(text_ids);
    return ok;
}

static bool merge_in_memory(evidence *self, const evidence *other, tacit_error **error) {
    uint32_t *device_ids = translate(&self->keys, &other->keys);
    bool ok = device_ids;
    for (evidence_kind kind = 0; ok && kind < EVIDENCE_KINDS; kind++)
        ok = merge_table(self, kind, &other->tables[kind], device_ids);
    free(device_ids);
    return ok ? spill_if_full(self, error) : fail_memory(error);
}

bool evidence_merge(evidence *self, evidence *other, tacit_error **error) {
    for (size_t id = 0; id < other->keys.count; id++)
        if (!evidence_add_device(self, &other->devices[id], error))
            return false;
    return other->spilled ? evidence_read_unordered(other, add_page, self, error)
                          : merge_in_memory(self, other, error);
}

bool evidence_absorb(evidence *self, evidence *other, tacit_error **error) {
    if (self->keys.count) {
        bool merged = evidence_merge(self, other, error);
        forget_all(other);
        return merged;
    }
    evidence empty = *self;
    *self = *other;
    *other = empty;
    other->memory = self->memory;
    other->open_spill = self->open_spill;
    self->memory = empty.memory;
    self->open_spill = empty.open_spill ? empty.open_spill : self->open_spill;
    return spill_if_full(self, error);
}

static int compare_keys(const void *left, const void *right, void *keys) {
    const slice *texts = keys;
    return slice_compare(texts[*(const uint32_t *)left], texts[*(const uint32_t *)right]);
}

const device *evidence_devices(evidence *self, size_t *count, tacit_error **error) {
    size_t size = *count = self->keys.count;
    if (self->sorted)
        return self->sorted;
    uint32_t *ids = malloc((size + 1) * sizeof *ids);
    self->sorted = malloc((size + 1) * sizeof *self->sorted);
    self->ranks = malloc((size + 1) * sizeof *self->ranks);
    if (ids && self->sorted && self->ranks) {
        for (uint32_t id = 0; id < size; id++)
            ids[id] = id;
        qsort_r(ids, size, sizeof *ids, compare_keys, self->keys.texts);
        for (uint32_t rank = 0; rank < size; rank++) {
            self->sorted[rank] = self->devices[ids[rank]];
            self->ranks[ids[rank]] = rank;
        }
    } else {
        forget_order(self);
        fail_memory(error);
    }
    free(ids);
    return self->sorted;
}

size_t device_draw(const evidence_page *page, size_t index, const handset_set *among, size_t most,
                   handset_code *out) {
    const device *owner = &page->devices[index];
    sighting_list agents = page_sightings(page, index, EVIDENCE_AGENT);
    unsigned end = HANDSET_CODES;
    for (size_t row = 0; row < agents.count; row++) {
        const handset_set *each = &agents.items[row]->shown_by;
        /* Newer records fill a sketch's gap, once they bring most of the handsets that it stood for. */
        if (each->whole_below && each->whole_below < end && 2U * each->size < handset_set_estimate(each))
            end = each->whole_below;
    }
    if (among && !handset_set_is_whole(among))
        return handset_set_draw(among, MAX(end, among->whole_below), 0, most, out);
    /* A set with nearly every code is no secret. */
    uint64_t seed = owner->handsets.size > HANDSET_CODES / 2 ? owner->records : 0;
    return handset_set_draw(among ? among : &owner->handsets, among ? HANDSET_CODES : end, seed, most, out);
}
