/* Reads evidence device by device, from memory or from its spill, in the same order either way. */
#include "base/error.h"
#include "base/parallel.h"
#include "recognize/evidence_table.h"

#include <xxhash.h>

enum { AGENTS_A_STEP = 4096, DEVICES_A_STEP = 16 };

/* A page while it is put in order. */
typedef struct draft {
    evidence_page page;
    const sighting **sightings;
    size_t *starts;
    uint64_t *orders; /* by agent: a fixed hash, which compares faster than texts that share a long start */
    size_t most_agents;
} draft;

typedef struct reader {
    evidence *seen;
    size_t most_agents;
    unsigned threads;
    page_visitor *visit;
    void *context;
    bool any_order;
} reader;

static int compare_strength(const sighting *left, slice left_agent, const sighting *right,
                            slice right_agent) {
    double handsets = sketch_estimate(&right->handsets) - sketch_estimate(&left->handsets);
    if (handsets != 0)
        return handsets > 0 ? 1 : -1;
    if (left->records != right->records)
        return left->records < right->records ? 1 : -1;
    return slice_compare(left_agent, right_agent);
}

static int by_strength(const void *left_address, const void *right_address, void *context) {
    const sighting *left = *(const sighting *const *)left_address,
                   *right = *(const sighting *const *)right_address;
    const slice *agents = context;
    return compare_strength(left, agents[left->agent], right, agents[right->agent]);
}

static int by_agent(const void *left_address, const void *right_address, void *context) {
    const draft *self = context;
    uint32_t left = (*(const sighting *const *)left_address)->agent;
    uint32_t right = (*(const sighting *const *)right_address)->agent;
    if (self->orders[left] != self->orders[right])
        return self->orders[left] < self->orders[right] ? -1 : 1;
    return slice_compare(self->page.agents[left], self->page.agents[right]);
}

static size_t shown(const draft *self, size_t count) {
    return self->most_agents ? MIN(count, self->most_agents) : count;
}

static bool hash_agents(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                        tacit_error **error G_GNUC_UNUSED) {
    draft *self = context;
    for (size_t id = step * AGENTS_A_STEP; id < MIN(self->page.agent_count, (step + 1) * AGENTS_A_STEP); id++)
        self->orders[id] = XXH3_64bits(self->page.agents[id].data, self->page.agents[id].size);
    return true;
}

static bool sort_devices(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                         tacit_error **error G_GNUC_UNUSED) {
    draft *self = context;
    for (size_t index = step * DEVICES_A_STEP;
         index < MIN(self->page.device_count, (step + 1) * DEVICES_A_STEP); index++) {
        const sighting **rows = self->sightings + self->starts[index];
        size_t count = self->starts[index + 1] - self->starts[index];
        if (shown(self, count) < count)
            qsort_r((void *)rows, count, sizeof *rows, by_strength, (void *)self->page.agents);
        qsort_r((void *)rows, shown(self, count), sizeof *rows, by_agent, self);
    }
    return true;
}

static void group_by_device(draft *self, const sighting *rows, size_t count, const uint32_t *ranks) {
    /* A counting sort: starts[i + 2] counts, then starts[i + 1] is where device i is filled from. */
    size_t *starts = self->starts;
    for (size_t index = 0; index < count; index++)
        starts[ranks[rows[index].device] - self->page.first_device + 2]++;
    for (size_t index = 0; index < self->page.device_count; index++)
        starts[index + 2] += starts[index + 1];
    for (size_t index = 0; index < count; index++)
        self->sightings[starts[ranks[rows[index].device] - self->page.first_device + 1]++] = &rows[index];
}

static void drop_hidden(draft *self) {
    size_t kept = 0;
    for (size_t index = 0; index < self->page.device_count; index++) {
        size_t start = self->starts[index], count = shown(self, self->starts[index + 1] - start);
        if (kept < start)
            memmove((void *)(self->sightings + kept), (void *)(self->sightings + start),
                    count * sizeof *self->sightings);
        self->starts[index] = kept;
        kept += count;
    }
    self->starts[self->page.device_count] = kept;
}

/* Completes a page whose devices and agents are set, and visits it. */
static bool visit_page(const reader *self, evidence_page page, const sighting *rows, size_t count,
                       tacit_error **error) {
    draft made = {page, (const sighting **)malloc((count + 1) * sizeof *made.sightings),
                  calloc(page.device_count + 2, sizeof *made.starts),
                  malloc((page.agent_count + 1) * sizeof *made.orders), self->most_agents};
    bool ok = (made.sightings && made.starts && made.orders) || fail_memory(error);
    if (ok) {
        group_by_device(&made, rows, count, self->seen->ranks);
        if (!self->any_order) {
            parallel_for(self->threads, page.agent_count / AGENTS_A_STEP + 1, hash_agents, &made, NULL);
            parallel_for(self->threads, page.device_count / DEVICES_A_STEP + 1, sort_devices, &made, NULL);
        }
        drop_hidden(&made);
        page.devices = self->seen->sorted + page.first_device;
        page.sightings = made.sightings;
        page.starts = made.starts;
        ok = self->visit(self->context, &page, error);
    }
    free((void *)made.sightings);
    free(made.starts);
    free(made.orders);
    return ok;
}

/* One sighting of the device that the spill is giving. */
typedef struct held {
    sighting counts;
    slice agent; /* malloc'ed */
} held;

typedef struct spill_pager {
    const reader *from;
    held *held;
    size_t held_count, held_capacity, held_bytes;
    sighting *rows; /* the page so far */
    size_t row_count, row_capacity;
    dictionary agents;
    size_t first_device;
} spill_pager;

static int held_by_strength(const void *left_address, const void *right_address) {
    const held *left = left_address, *right = right_address;
    return compare_strength(&left->counts, left->agent, &right->counts, right->agent);
}

static void keep_held(spill_pager *self, size_t count) {
    if (count && count < self->held_count)
        qsort(self->held, self->held_count, sizeof *self->held, held_by_strength);
    for (; self->held_count > count; self->held_count--)
        free((void *)self->held[self->held_count - 1].agent.data);
}

static bool move_held_to_page(spill_pager *self, tacit_error **error) {
    if (self->from->most_agents)
        keep_held(self, self->from->most_agents);
    bool ok = RESERVE(self->rows, self->row_capacity, self->row_count + self->held_count);
    for (size_t index = 0; ok && index < self->held_count; index++) {
        sighting *row = &self->rows[self->row_count++];
        *row = self->held[index].counts;
        ok = (row->agent = dictionary_add(&self->agents, self->held[index].agent)) != NO_ID;
    }
    keep_held(self, 0);
    self->held_bytes = 0;
    return ok || fail_memory(error);
}

/* Visits the devices up to `end`; the next page starts at `next`. */
static bool turn_page(spill_pager *self, size_t end, size_t next, tacit_error **error) {
    evidence_page page = {.first_device = self->first_device,
                          .device_count = end - self->first_device,
                          .agents = self->agents.texts,
                          .agent_count = self->agents.count};
    bool ok = visit_page(self->from, page, self->rows, self->row_count, error);
    dictionary_free(&self->agents);
    self->row_count = 0;
    self->first_device = next;
    return ok;
}

/* Makes room for a new agent of this device, now that the sightings held are complete. */
static bool make_room(spill_pager *self, uint32_t device_id, tacit_error **error) {
    const evidence *seen = self->from->seen;
    size_t most_agents = self->from->most_agents;
    bool same_device = self->held[0].counts.device == device_id;
    bool full = self->held_bytes + dictionary_bytes(&self->agents) + self->row_count * sizeof(sighting) >
                seen->memory / 2;
    if (same_device && most_agents && self->held_count >= 2 * most_agents)
        keep_held(self, most_agents);
    if (same_device && (most_agents || !full))
        return true;
    size_t rank = seen->ranks[device_id];
    return move_held_to_page(self, error) && (!full || turn_page(self, rank + same_device, rank, error));
}

static bool take_spilled(void *context, const spill_row *row, tacit_error **error) {
    spill_pager *self = context;
    sighting counts = {.device = dictionary_find(&self->from->seen->keys, row->major), .records = row->count};
    sketch_clear(&counts.handsets);
    memcpy(counts.handsets.codes, row->value.data, MIN(row->value.size, sizeof counts.handsets.codes));
    held *last = self->held_count ? &self->held[self->held_count - 1] : NULL;
    if (self->held_count && last->counts.device == counts.device && slice_equal(last->agent, row->minor)) {
        last->counts.records += counts.records;
        sketch_merge(&last->counts.handsets, &counts.handsets);
        return true;
    }
    if (self->held_count && !make_room(self, counts.device, error))
        return false;
    char *agent =
        RESERVE(self->held, self->held_capacity, self->held_count + 1) ? malloc(row->minor.size + 1) : NULL;
    if (!agent)
        return fail_memory(error);
    self->held[self->held_count++] =
        (held){counts, {memcpy(agent, row->minor.data, row->minor.size), row->minor.size}};
    self->held_bytes += sizeof(held) + row->minor.size;
    return true;
}

static bool read_pages(reader from, tacit_error **error) {
    evidence *self = from.seen;
    size_t device_count;
    if (!evidence_devices(self, &device_count, error))
        return false;
    if (!self->spilled) {
        evidence_page page = {.device_count = device_count,
                              .agents = self->agents.texts,
                              .agent_count = self->agents.count,
                              .is_whole = true};
        return visit_page(&from, page, self->sightings, self->sighting_count, error);
    }
    spill_pager pager = {.from = &from};
    bool ok = evidence_spill(self, error) && spill_read(self->spilled, take_spilled, &pager, error) &&
              move_held_to_page(&pager, error) && turn_page(&pager, device_count, device_count, error);
    keep_held(&pager, 0);
    free(pager.held);
    free(pager.rows);
    dictionary_free(&pager.agents);
    return ok;
}

bool evidence_read(evidence *self, size_t most_agents, unsigned threads, page_visitor *visit, void *context,
                   tacit_error **error) {
    return read_pages((reader){self, most_agents, threads, visit, context, false}, error);
}

bool evidence_read_unordered(evidence *self, page_visitor *visit, void *context, tacit_error **error) {
    return read_pages((reader){self, 0, 1, visit, context, true}, error);
}
