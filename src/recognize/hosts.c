/* A first pass over the calls finds the names that may be kept, and a second counts under them. */
#include "recognize/hosts.h"

#include "base/error.h"
#include "recognize/evidence_table.h"

/* The first handsets that called a name or anything under it. Two that share a code count as one, which errs
 * on the side of privacy. */
typedef struct callers {
    handset_code codes[LEAST_CALLERS];
    uint16_t count;
} callers;

typedef struct census {
    dictionary names;
    callers *counts; /* by id in `names` */
    size_t capacity;
} census;

/* A device's calls under one name. */
typedef struct name_count {
    uint64_t records;
    handset_set handsets;
} name_count;

enum { ANY_ID, RARE_ID };

struct host_memory {
    size_t memory;
    census recent;
    dictionary common; /* ANY_HOST, RARE_HOST, and the names that enough handsets called */
    /* Of a stream only: */
    evidence *folded;  /* the handsets so far of each device and common name */
    evidence *waiting; /* calls that went under a parent, and are looked at again now and then */
    size_t calls_since_look, common_at_look;
};

typedef struct folding {
    host_memory *known;
    evidence *calls, *total;
    spill *spilled; /* the census, when the calls have several pages */
    buffer name;    /* the one whose rows the spill is giving */
    callers name_callers;

    name_count *counts; /* by id in `common`, for one device */
    uint32_t *touched, *total_ids;
    size_t touched_count, call_count;
    const device *counted;
    bool is_first_fold, is_second_look;
} folding;

/* Empty for a name of two labels or fewer: a top-level domain says nothing. */
static slice parent_of(slice name) {
    slice_take(&name, '.');
    return name.size && memchr(name.data, '.', name.size) ? name : SLICE("");
}

static void add_caller(callers *self, handset_code code) {
    for (size_t index = 0; index < self->count; index++)
        if (self->codes[index] == code)
            return;
    if (self->count < LEAST_CALLERS)
        self->codes[self->count++] = code;
}

static void add_callers(callers *self, const callers *other) {
    for (size_t index = 0; index < other->count && self->count < LEAST_CALLERS; index++)
        add_caller(self, other->codes[index]);
}

static void census_free(census *self) {
    dictionary_free(&self->names);
    free(self->counts);
    *self = (census){0};
}

static bool count_name(host_memory *self, slice name, const callers *added) {
    census *all = &self->recent;
    for (; name.size; name = parent_of(name)) {
        size_t known = all->names.count;
        uint32_t id =
            RESERVE(all->counts, all->capacity, known + 1) ? dictionary_add(&all->names, name) : NO_ID;
        if (id == NO_ID)
            return false;
        if (id == known)
            all->counts[id].count = 0;
        if (all->counts[id].count == LEAST_CALLERS)
            return true;
        add_callers(&all->counts[id], added);
        if (all->counts[id].count == LEAST_CALLERS && dictionary_add(&self->common, name) == NO_ID)
            return false;
    }
    return true;
}

static bool spill_census(folding *self, tacit_error **error) {
    census *all = &self->known->recent;
    bool ok = self->spilled || (self->spilled = evidence_open_spill(self->calls, error));
    for (size_t id = 0; ok && id < all->names.count; id++) {
        slice codes = {(const char *)all->counts[id].codes, all->counts[id].count * sizeof(handset_code)};
        ok = spill_add(self->spilled, &(spill_row){.major = all->names.texts[id], .value = codes}, error);
    }
    census_free(all);
    return ok;
}

static bool count_page(void *context, const evidence_page *page, tacit_error **error) {
    folding *self = context;
    const page_part *hosts = &page->kinds[EVIDENCE_HOST];
    callers *by_text = calloc(hosts->text_count + 1, sizeof *by_text);
    bool ok = by_text;
    for (size_t row = 0; ok && row < hosts->starts[page->device_count]; row++) {
        const sighting *each = hosts->sightings[row];
        callers *own = &by_text[each->text];
        for (unsigned code = 0;
             own->count < LEAST_CALLERS && (code = handset_set_next(&each->shown_by, code)) != NO_HANDSET;
             code++)
            add_caller(own, (handset_code)code);
    }
    for (size_t id = 0; ok && id < hosts->text_count; id++)
        ok = !by_text[id].count || count_name(self->known, hosts->texts[id], &by_text[id]);
    free(by_text);
    self->call_count += hosts->starts[page->device_count];
    return ok ? page->is_whole || spill_census(self, error) : fail_memory(error);
}

static bool take_spilled(void *context, const spill_row *row, tacit_error **error) {
    folding *self = context;
    if (!slice_equal(row->major, buffer_text(&self->name))) {
        self->name.size = self->name_callers.count = 0;
        buffer_add(&self->name, row->major);
    }
    callers added = {.count = (uint16_t)MIN(row->value.size / sizeof(handset_code), LEAST_CALLERS)};
    memcpy(added.codes, row->value.data, added.count * sizeof(handset_code));
    add_callers(&self->name_callers, &added);
    return (!self->name.failed && (self->name_callers.count < LEAST_CALLERS ||
                                   dictionary_add(&self->known->common, row->major) != NO_ID)) ||
           fail_memory(error);
}

static uint32_t nearest_common(const dictionary *common, slice name) {
    uint32_t id = NO_ID;
    for (; name.size && (id = dictionary_find(common, name)) == NO_ID;)
        name = parent_of(name);
    return id == NO_ID ? RARE_ID : id;
}

/* Adds a stage's handsets to those of the stream so far, which it returns. NULL when out of memory. */
static const handset_set *remember(host_memory *self, slice key, uint32_t id, const handset_set *handsets) {
    sighting added = {
        .device = evidence_device_id(self->folded, key, NULL), .text = id, .shown_by = *handsets};
    const sighting *sum =
        added.device == NO_ID ? NULL : evidence_add_numbered(self->folded, EVIDENCE_HOST, &added);
    return sum ? &sum->shown_by : NULL;
}

/* One fold gives each device and name once, so a total that had no hosts need not be searched. */
static bool add_to_total(folding *self, const sighting *added) {
    if (!self->is_first_fold)
        return evidence_add_numbered(self->total, EVIDENCE_HOST, added);
    sighting_table *table = &self->total->tables[EVIDENCE_HOST];
    if (!RESERVE(table->rows, table->capacity, table->count + 1))
        return false;
    table->rows[table->count++] = *added;
    return true;
}

static bool write_device(folding *self, tacit_error **error) {
    if (!self->touched_count)
        return true;
    host_memory *known = self->known;
    slice key = self->counted->key;
    sighting added = {.device = evidence_device_id(self->total, key, error)};
    bool ok = added.device != NO_ID;
    for (; ok && self->touched_count; self->touched_count--) {
        uint32_t id = self->touched[self->touched_count - 1], *text = &self->total_ids[id];
        name_count *each = &self->counts[id];
        const handset_set *handsets =
            known->folded ? remember(known, key, id, &each->handsets) : &each->handsets;
        if (*text == NO_ID)
            *text = dictionary_add(&self->total->tables[EVIDENCE_HOST].texts, known->common.texts[id]);
        added.text = *text;
        added.records = each->records;
        added.shown_by.least = handsets ? (uint32_t)handset_set_estimate(handsets) : 0;
        ok = (handsets && *text != NO_ID && add_to_total(self, &added)) || fail_memory(error);
        handset_set_free(&each->handsets);
        each->records = 0;
    }
    if (!ok || !evidence_is_full(self->total))
        return ok;
    memset(self->total_ids, 0xFF, known->common.count * sizeof *self->total_ids);
    return evidence_spill(self->total, false, error);
}

static bool count_under(folding *self, uint32_t id, const sighting *call) {
    name_count *sum = &self->counts[id];
    if (!sum->records)
        self->touched[self->touched_count++] = id;
    sum->records += call->records;
    return handset_set_merge(&sum->handsets, &call->shown_by);
}

static bool fold_call(folding *self, const sighting *call, slice name, uint32_t id, tacit_error **error) {
    host_memory *known = self->known;
    bool waits = known->waiting && name.size != known->common.texts[id].size;
    if (waits && !evidence_add_sighting(known->waiting, self->counted->key, EVIDENCE_HOST, name,
                                        call->records, &call->shown_by, error))
        return false;
    if (self->is_second_look)
        return waits || count_under(self, id, call) || fail_memory(error);
    return (count_under(self, id, call) && count_under(self, ANY_ID, call)) || fail_memory(error);
}

/* A device may go on in the next page, so it is written when another comes. */
static bool fold_page(void *context, const evidence_page *page, tacit_error **error) {
    folding *self = context;
    const page_part *hosts = &page->kinds[EVIDENCE_HOST];
    uint32_t *ids = malloc((hosts->text_count + 1) * sizeof *ids);
    bool ok = ids || fail_memory(error);
    sighting_table *table = &self->total->tables[EVIDENCE_HOST];
    /* Most calls keep their names. */
    size_t expected = hosts->starts[page->device_count] + 2 * page->device_count;
    if (page->is_whole && hosts->text_count < 2 * self->known->common.count)
        ok = ok && (sighting_table_reserve(table, expected) || fail_memory(error));
    for (size_t id = 0; ok && id < hosts->text_count; id++)
        ids[id] = nearest_common(&self->known->common, hosts->texts[id]);
    for (size_t index = 0; ok && index < page->device_count; index++) {
        ok = self->counted == &page->devices[index] || write_device(self, error);
        self->counted = &page->devices[index];
        for (size_t row = hosts->starts[index]; ok && row < hosts->starts[index + 1]; row++) {
            const sighting *call = hosts->sightings[row];
            __builtin_prefetch(hosts->sightings[MIN(row + 8, hosts->starts[page->device_count] - 1)]);
            ok = fold_call(self, call, hosts->texts[call->text], ids[call->text], error);
        }
    }
    free(ids);
    return ok;
}

static bool fold_calls(folding *self, evidence *calls, tacit_error **error) {
    size_t names = self->known->common.count;
    self->is_first_fold = !self->total->tables[EVIDENCE_HOST].count;
    self->counts = calloc(names, sizeof *self->counts);
    self->touched = calloc(names, sizeof *self->touched);
    self->total_ids = malloc(names * sizeof *self->total_ids);
    bool ok = (self->counts && self->touched && self->total_ids) || fail_memory(error);
    if (ok)
        memset(self->total_ids, 0xFF, names * sizeof *self->total_ids);
    ok = ok && evidence_read_unordered(calls, fold_page, self, error) && write_device(self, error);
    for (size_t id = 0; !ok && self->counts && id < names; id++)
        handset_set_free(&self->counts[id].handsets);
    free(self->counts);
    free(self->touched);
    free(self->total_ids);
    return ok;
}

static bool find_common(folding *self, tacit_error **error) {
    dictionary *common = &self->known->common;
    bool ok = ((dictionary_add(common, SLICE(ANY_HOST)) == ANY_ID &&
                dictionary_add(common, SLICE(RARE_HOST)) == RARE_ID) ||
               fail_memory(error)) &&
              evidence_read_unordered(self->calls, count_page, self, error) &&
              (!self->spilled || spill_read(self->spilled, take_spilled, self, error));
    spill_free(self->spilled);
    buffer_free(&self->name);
    return ok;
}

static void forget(host_memory *self) {
    census_free(&self->recent);
    dictionary_free(&self->common);
    evidence_free(self->folded);
    evidence_free(self->waiting);
    *self = (host_memory){.memory = self->memory};
}

bool hosts_fold(evidence *calls, evidence *total, tacit_error **error) {
    if (!calls->keys.count)
        return true;
    host_memory known = {0};
    folding job = {.known = &known, .calls = calls, .total = total};
    bool ok = find_common(&job, error);
    census_free(&known.recent);
    ok = ok && fold_calls(&job, calls, error);
    forget(&known);
    return ok;
}

host_memory *host_memory_new(size_t memory) {
    host_memory *self = g_new0(host_memory, 1);
    self->memory = memory;
    return self;
}

/* A look takes as long as the calls that wait, so it comes once in as many new ones, or nearly. */
static bool look_again(folding *job, tacit_error **error) {
    host_memory *self = job->known;
    self->calls_since_look += job->call_count;
    if (self->common.count == self->common_at_look ||
        16 * self->calls_since_look < self->waiting->tables[EVIDENCE_HOST].count)
        return true;
    evidence *earlier = self->waiting;
    self->waiting = evidence_new();
    self->calls_since_look = 0;
    self->common_at_look = self->common.count;
    job->is_second_look = true;
    bool ok = fold_calls(job, earlier, error);
    job->is_second_look = false;
    evidence_free(earlier);
    return ok;
}

static size_t census_bytes(const host_memory *self) {
    return dictionary_bytes(&self->recent.names) + self->recent.capacity * sizeof(callers) +
           dictionary_bytes(&self->common);
}

bool host_memory_fold(host_memory *self, evidence *calls, evidence *total, tacit_error **error) {
    if (calls->spilled || !calls->keys.count || 2 * evidence_bytes(calls) > self->memory)
        return hosts_fold(calls, total, error);
    self->folded = self->folded ? self->folded : evidence_new();
    self->waiting = self->waiting ? self->waiting : evidence_new();
    folding job = {.known = self, .calls = calls, .total = total};
    bool ok = find_common(&job, error) && look_again(&job, error) && fold_calls(&job, calls, error);
    if (!ok ||
        census_bytes(self) + evidence_bytes(self->folded) + evidence_bytes(self->waiting) > self->memory)
        forget(self);
    return ok;
}

void host_memory_free(host_memory *self) {
    if (self)
        forget(self);
    g_free(self);
}
