/* Reads evidence device by device, from memory or from its spill, in the same order either way. */
#include "base/error.h"
#include "base/parallel.h"
#include "recognize/evidence_table.h"

enum { TEXTS_A_STEP = 4096, DEVICES_A_STEP = 16, ROWS_A_THREAD = 8192 };

typedef struct reader {
    evidence *seen;
    size_t most;
    unsigned threads;
    page_visitor *visit;
    void *context;
    bool any_order;
} reader;

/* One kind's part of a page, while it is put in order. */
typedef struct draft {
    const reader *from;
    const dictionary *texts;
    size_t device_count;
    const sighting **sightings;
    size_t *starts;
    uint64_t *orders; /* by text: a fixed hash, which compares faster than texts that share a long start */
} draft;

static int compare_strength(const sighting *left, slice left_text, const sighting *right, slice right_text) {
    double handsets = sighting_handsets(right) - sighting_handsets(left);
    if (handsets != 0)
        return handsets > 0 ? 1 : -1;
    if (left->records != right->records)
        return left->records < right->records ? 1 : -1;
    return slice_compare(left_text, right_text);
}

static int by_strength(const void *left_address, const void *right_address, void *context) {
    const sighting *left = *(const sighting *const *)left_address,
                   *right = *(const sighting *const *)right_address;
    const slice *texts = context;
    return compare_strength(left, texts[left->text], right, texts[right->text]);
}

static int by_text(const void *left_address, const void *right_address, void *context) {
    const draft *self = context;
    uint32_t left = (*(const sighting *const *)left_address)->text;
    uint32_t right = (*(const sighting *const *)right_address)->text;
    if (self->orders[left] != self->orders[right])
        return self->orders[left] < self->orders[right] ? -1 : 1;
    return slice_compare(self->texts->texts[left], self->texts->texts[right]);
}

static size_t shown(const draft *self, size_t count) {
    return self->from->most ? MIN(count, self->from->most) : count;
}

static bool hash_texts(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                       tacit_error **error G_GNUC_UNUSED) {
    draft *self = context;
    for (size_t id = step * TEXTS_A_STEP; id < MIN(self->texts->count, (step + 1) * TEXTS_A_STEP); id++)
        self->orders[id] = XXH3_64bits(self->texts->texts[id].data, self->texts->texts[id].size);
    return true;
}

static bool sort_devices(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                         tacit_error **error G_GNUC_UNUSED) {
    draft *self = context;
    for (size_t index = step * DEVICES_A_STEP; index < MIN(self->device_count, (step + 1) * DEVICES_A_STEP);
         index++) {
        const sighting **rows = self->sightings + self->starts[index];
        size_t count = self->starts[index + 1] - self->starts[index];
        if (shown(self, count) < count)
            qsort_r((void *)rows, count, sizeof *rows, by_strength, self->texts->texts);
        if (self->orders)
            qsort_r((void *)rows, shown(self, count), sizeof *rows, by_text, self);
    }
    return true;
}

static void group_by_device(draft *self, const sighting_table *table, size_t first_device) {
    /* A counting sort: starts[i + 2] counts, then starts[i + 1] is where device i is filled from. */
    const uint32_t *ranks = self->from->seen->ranks;
    size_t *starts = self->starts;
    for (size_t index = 0; index < table->count; index++)
        starts[ranks[table->rows[index].device] - first_device + 2]++;
    for (size_t index = 0; index < self->device_count; index++)
        starts[index + 2] += starts[index + 1];
    for (size_t index = 0; index < table->count; index++)
        self->sightings[starts[ranks[table->rows[index].device] - first_device + 1]++] = &table->rows[index];
}

static void drop_hidden(draft *self) {
    size_t kept = 0;
    for (size_t index = 0; index < self->device_count; index++) {
        size_t start = self->starts[index], count = shown(self, self->starts[index + 1] - start);
        if (kept < start)
            memmove((void *)(self->sightings + kept), (void *)(self->sightings + start),
                    count * sizeof *self->sightings);
        self->starts[index] = kept;
        kept += count;
    }
    self->starts[self->device_count] = kept;
}

/* False when out of memory. The caller frees the part's sightings and starts. */
static bool make_part(const reader *from, const evidence_page *page, const sighting_table *table,
                      page_part *out) {
    draft made = {from,
                  &table->texts,
                  page->device_count,
                  (const sighting **)malloc((table->count + 1) * sizeof *made.sightings),
                  calloc(page->device_count + 2, sizeof *made.starts),
                  from->any_order ? NULL : malloc((table->texts.count + 1) * sizeof *made.orders)};
    *out = (page_part){made.sightings, made.starts, table->texts.texts, table->texts.count};
    bool ok = made.sightings && made.starts && (made.orders || from->any_order);
    if (ok && table->count) {
        unsigned threads = table->count < ROWS_A_THREAD ? 1 : from->threads;
        group_by_device(&made, table, page->first_device);
        if (made.orders)
            parallel_for(threads, table->texts.count / TEXTS_A_STEP + 1, hash_texts, &made, NULL);
        parallel_for(threads, page->device_count / DEVICES_A_STEP + 1, sort_devices, &made, NULL);
        drop_hidden(&made);
    }
    free(made.orders);
    return ok;
}

static bool visit_page(const reader *self, size_t first_device, size_t end, const sighting_table *tables,
                       tacit_error **error) {
    evidence_page page = {.devices = self->seen->sorted + first_device,
                          .first_device = first_device,
                          .device_count = end - first_device,
                          .is_whole = !self->seen->spilled};
    bool ok = true;
    for (evidence_kind kind = 0; ok && kind < EVIDENCE_KINDS; kind++)
        ok = make_part(self, &page, &tables[kind], &page.kinds[kind]) || fail_memory(error);
    ok = ok && self->visit(self->context, &page, error);
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++) {
        free((void *)page.kinds[kind].sightings);
        free((void *)page.kinds[kind].starts);
    }
    return ok;
}

/* One sighting of the device and kind that the spill is giving. */
typedef struct held {
    sighting counts;
    slice text; /* malloc'ed */
} held;

typedef struct spill_pager {
    const reader *from;
    held *held;
    size_t held_count, held_capacity, held_bytes;
    evidence_kind held_kind;
    sighting_table tables[EVIDENCE_KINDS]; /* the page so far */
    size_t first_device;
} spill_pager;

static int held_by_strength(const void *left_address, const void *right_address) {
    const held *left = left_address, *right = right_address;
    return compare_strength(&left->counts, left->text, &right->counts, right->text);
}

static void keep_held(spill_pager *self, size_t count) {
    if (count && count < self->held_count)
        qsort(self->held, self->held_count, sizeof *self->held, held_by_strength);
    for (; self->held_count > count; self->held_count--) {
        held *last = &self->held[self->held_count - 1];
        free((void *)last->text.data);
        handset_set_free(&last->counts.shown_by);
    }
}

static bool move_held_to_page(spill_pager *self, tacit_error **error) {
    if (self->from->most)
        keep_held(self, self->from->most);
    sighting_table *table = &self->tables[self->held_kind];
    bool ok = RESERVE(table->rows, table->capacity, table->count + self->held_count);
    for (size_t index = 0; ok && index < self->held_count; index++) {
        sighting *row = &table->rows[table->count++];
        *row = self->held[index].counts;
        self->held[index].counts.shown_by = (handset_set){0};
        table->handset_bytes += handset_set_bytes(&row->shown_by);
        ok = (row->text = dictionary_add(&table->texts, self->held[index].text)) != NO_ID;
    }
    keep_held(self, 0);
    self->held_bytes = 0;
    return ok || fail_memory(error);
}

static void clear_page(spill_pager *self) {
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        sighting_table_free(&self->tables[kind]);
}

/* Visits the devices up to `end`; the next page starts at `next`. */
static bool turn_page(spill_pager *self, size_t end, size_t next, tacit_error **error) {
    bool ok = visit_page(self->from, self->first_device, end, self->tables, error);
    clear_page(self);
    self->first_device = next;
    return ok;
}

/* Makes room for a new text of this device and kind, now that the sightings held are complete. */
static bool make_room(spill_pager *self, uint32_t device_id, evidence_kind kind, tacit_error **error) {
    const evidence *seen = self->from->seen;
    size_t most = self->from->most, bytes = self->held_bytes;
    for (evidence_kind each = 0; each < EVIDENCE_KINDS; each++)
        bytes += sighting_table_bytes(&self->tables[each]);
    bool same_device = self->held[0].counts.device == device_id,
         turns = bytes > seen->memory / 2 && !(same_device && most);
    if (same_device && kind == self->held_kind && !turns) {
        if (most && self->held_count >= 2 * most)
            keep_held(self, most);
        return true;
    }
    size_t rank = seen->ranks[device_id];
    return move_held_to_page(self, error) && (!turns || turn_page(self, rank + same_device, rank, error));
}

static bool take_spilled(void *context, const spill_row *row, tacit_error **error) {
    spill_pager *self = context;
    const dictionary *keys = &self->from->seen->keys;
    evidence_kind kind = (unsigned char)row->minor.data[0];
    slice text = slice_from(row->minor, 1);
    held *last = self->held_count ? &self->held[self->held_count - 1] : NULL;
    bool same_device = self->held_count && slice_equal(keys->texts[last->counts.device], row->major);
    if (!same_device || kind != self->held_kind || !slice_equal(last->text, text)) {
        uint32_t device_id = same_device ? last->counts.device : dictionary_find(keys, row->major);
        if (self->held_count && !make_room(self, device_id, kind, error))
            return false;
        char *copy =
            RESERVE(self->held, self->held_capacity, self->held_count + 1) ? malloc(text.size + 1) : NULL;
        if (!copy)
            return fail_memory(error);
        last = &self->held[self->held_count++];
        *last = (held){{.device = device_id}, {memcpy(copy, text.data, text.size), text.size}};
        self->held_kind = kind;
        self->held_bytes += sizeof(held) + text.size;
    }
    last->counts.records += row->count;
    self->held_bytes += row->value.size;
    return handset_set_decode(&last->counts.shown_by, row->value) || fail_memory(error);
}

static bool read_pages(reader from, tacit_error **error) {
    evidence *self = from.seen;
    size_t device_count;
    if (!evidence_devices(self, &device_count, error))
        return false;
    if (!self->spilled)
        return visit_page(&from, 0, device_count, self->tables, error);
    spill_pager pager = {.from = &from};
    bool ok = evidence_spill(self, false, error) && spill_read(self->spilled, take_spilled, &pager, error) &&
              move_held_to_page(&pager, error) && turn_page(&pager, device_count, device_count, error);
    keep_held(&pager, 0);
    free(pager.held);
    clear_page(&pager);
    return ok;
}

bool evidence_read(evidence *self, size_t most, unsigned threads, page_visitor *visit, void *context,
                   tacit_error **error) {
    return read_pages((reader){self, most, threads, visit, context, false}, error);
}

bool evidence_read_strongest(evidence *self, size_t most, unsigned threads, page_visitor *visit,
                             void *context, tacit_error **error) {
    return read_pages((reader){self, most, threads, visit, context, true}, error);
}
