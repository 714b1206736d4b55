#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/gather.h"
#include "jobs/partial/evidence_lines.h"
#include "jobs/partial/stream.h"
#include "recognize/jaccard.h"

#include <inttypes.h>

typedef struct collected_device {
    uint64_t records;       /* as its own lines state them */
    uint64_t scored_among;  /* n(t), as its scores state it */
    jaccard_candidate best; /* its word is malloc'ed */
} collected_device;

typedef struct collection {
    collected *into;
    inputs *all;
    bool has_evidence;
    evidence *first_version; /* what its lines said */
    uint64_t keyed, other_records;
    dictionary reasons;
    uint64_t skipped[MOST_SKIP_REASONS];
} collection;

static collected_device *find_device(collected *self, slice key, tacit_error **error) {
    size_t known = self->keys.count;
    uint32_t id =
        RESERVE(self->devices, self->capacity, known + 1) ? dictionary_add(&self->keys, key) : NO_ID;
    if (id == NO_ID) {
        fail_memory(error);
        return NULL;
    }
    if (id == known)
        self->devices[id] = (collected_device){0};
    return &self->devices[id];
}

static bool take_sighting(collection *self, const partial_line *line, evidence_kind kind,
                          tacit_error **error) {
    uint64_t *records = kind == EVIDENCE_AGENT ? &self->all->rows : &self->other_records;
    if (!count_add(records, line->count, error))
        return false;
    self->all->counts.with_evidence += kind == EVIDENCE_AGENT && line->name.size ? line->count : 0;
    if (!line->is_first_version)
        return evidence_add_sighting(self->into->seen, line->group, kind, line->name, line->count,
                                     &line->handsets, error);
    handset_set codes = {0};
    bool ok =
        (handset_set_add_sketch(&codes, &line->sample) || fail_memory(error)) &&
        evidence_add_sighting(self->first_version, line->group, kind, line->name, line->count, &codes, error);
    handset_set_free(&codes);
    return ok;
}

static bool take_device(collection *self, const partial_line *line, tacit_error **error) {
    collected_device *known = find_device(self->into, line->group, error);
    device added = {line->group, 0, line->handsets, line->first_seen, line->last_seen};
    partial_line without_agent = {.group = line->group, .name = SLICE(""), .count = line->count};
    return known && count_add(&known->records, line->count, error) &&
           evidence_add_device(line->is_first_version ? self->first_version : self->into->seen, &added,
                               error) &&
           (line->kind == LINE_DEVICE || take_sighting(self, &without_agent, EVIDENCE_AGENT, error));
}

static bool upgrade_page(void *into, const evidence_page *page, tacit_error **error) {
    buffer scrubbed = {0};
    bool ok = true;
    for (size_t index = 0; ok && index < page->device_count; index++) {
        sighting_list agents = page_sightings(page, index, EVIDENCE_AGENT);
        ok = evidence_add_device(into, &page->devices[index], error);
        for (const sighting *const *row = agents.items; ok && row < agents.items + agents.count; row++) {
            sketch handsets = sketch_of(&(*row)->shown_by);
            scrubbed.size = 0;
            scrub_stored_agent(agents.texts[(*row)->text], &scrubbed);
            ok = scrubbed.failed ? fail_memory(error)
                                 : evidence_add(into, page->devices[index].key, buffer_text(&scrubbed),
                                                (*row)->records, &handsets, error);
        }
    }
    buffer_free(&scrubbed);
    return ok;
}

/* A repository may know version 1's lines by their digest, so that is taken before they change. */
static bool upgrade(collection *self, tacit_error **error) {
    collected *into = self->into;
    bool is_named = option_given(self->all->options, "db") && !evidence_bytes(into->seen);
    return (!is_named || (into->first_version_name = name_by_content(self->first_version, error))) &&
           evidence_read_unordered(self->first_version, upgrade_page, into->seen, error);
}

static bool take_score(collected *self, const partial_line *line, tacit_error **error) {
    collected_device *known = find_device(self, line->group, error);
    if (!known)
        return false;
    if (known->scored_among && known->scored_among != line->device_records)
        return fail(error, "these scores come from different runs of the chain");
    known->scored_among = line->device_records;
    jaccard_candidate candidate = {line->name, line->count, line->word_records};
    if (known->best.together && !jaccard_wins(&candidate, &known->best, line->device_records))
        return true;
    free((void *)known->best.word.data);
    known->best = candidate;
    return (known->best.word.data = strndup(line->name.data, line->name.size)) || fail_memory(error);
}

static bool take_skipped(collection *self, const partial_line *line, tacit_error **error) {
    uint32_t id = dictionary_add(&self->reasons, line->name);
    if (id >= MOST_SKIP_REASONS)
        return fail(error, "more than %d reasons for skipped rows, which is the limit", MOST_SKIP_REASONS);
    self->skipped[id] += line->count;
    return count_add(&self->all->skipped_by_mappers, line->count, error);
}

static bool take_line(void *context, const partial_line *line, tacit_error **error) {
    collection *self = context;
    self->has_evidence |= line->kind == LINE_DEVICE || is_sighting(line->kind);
    self->into->chained |= line->kind == LINE_TOTAL || line->kind == LINE_SCORE;
    if (self->has_evidence && self->into->chained)
        return fail(error,
                    "the output of a --step is mixed with plain partial results; give one or the other");
    switch (line->kind) {
    case LINE_SKIPPED:
        return take_skipped(self, line, error);
    case LINE_KEYED:
        return count_add(&self->keyed, line->count, error);
    case LINE_DEVICE:
    case LINE_TOTAL:
        return take_device(self, line, error);
    case LINE_AGENT:
    case LINE_HINT:
    case LINE_HOST:
    case LINE_RADIO:
        return take_sighting(self, line, line->kind - LINE_AGENT, error);
    case LINE_SCORE:
        return take_score(self->into, line, error);
    default:
        return fail(
            error,
            "this is from K-means or the middle of the paper's chain; give the output of --step count-tacs "
            "and --step coefficient");
    }
}

/* Each device's records are stated twice, so a lost or doubled file of a job's output shows. */
static bool check_totals(collected *self, tacit_error **error) {
    size_t count;
    const device *devices = evidence_devices(self->seen, &count, error);
    if (!devices)
        return false;
    bool whole = count == self->keys.count;
    for (size_t index = 0; whole && index < count; index++) {
        uint32_t id = dictionary_find(&self->keys, devices[index].key);
        whole = id != NO_ID && self->devices[id].records == devices[index].records &&
                (!self->devices[id].scored_among || self->devices[id].scored_among == devices[index].records);
    }
    return whole || fail(error, "the partial results don't add up; give every file that the job wrote, once");
}

static bool check_whole(const collection *self, tacit_error **error) {
    const inputs *all = self->all;
    if (!check_totals(self->into, error))
        return false;
    /* One batch of a stream may well show no agent. */
    bool needs_agent = self->has_evidence && !self->other_records && !option_given(all->options, "load-id");
    if (!all->rows || (needs_agent && !all->counts.with_evidence))
        return fail(error, "no usable row: %s",
                    all->rows                 ? "every agent is empty; name the right column with --agent"
                    : all->skipped_by_mappers ? "every row was skipped"
                                              : "the input is empty, or only a header");
    if (self->keyed && self->keyed != all->rows)
        return fail(error, "some of these partial results were made with --key and some without");
    if (option_given(all->options, "key") != (self->keyed > 0))
        return fail_misuse(error, "these partial results were made %s --key, so %s here too",
                           self->keyed ? "with" : "without", self->keyed ? "give it" : "leave it out");
    return !self->into->chained || option_is(all->options, "method", "jaccard") ||
           fail_misuse(error, "this is the end of the paper's chain, which needs --method jaccard");
}

bool collected_read(collected *self, inputs *all, tacit_error **error) {
    self->seen = evidence_for(all->options);
    collection state = {.into = self, .all = all, .first_version = evidence_for(all->options)};
    bool ok = lines_read(&all->files, LINES_AS_THEY_COME, take_line, &state, error) && upgrade(&state, error);
    evidence_free(state.first_version);
    for (size_t id = 0; ok && id < state.reasons.count; id++)
        say(all->options, TACIT_WARNING, "skipped %" PRIu64 " row%s: %s", state.skipped[id],
            plural(state.skipped[id]), state.reasons.texts[id].data);
    dictionary_free(&state.reasons);
    return ok && check_whole(&state, error);
}

void collected_name(const collected *self, answers *found) {
    for (size_t index = 0; self->chained && index < found->count; index++) {
        const collected_device *known =
            &self->devices[dictionary_find(&self->keys, found->devices[index].key)];
        answer *item = &found->items[index];
        if (!known->best.together)
            continue;
        item->model = known->best.word.data;
        item->jaccard = jaccard_coefficient(&known->best, known->records);
        item->status = item->status == STATUS_BOGUS ? STATUS_BOGUS : STATUS_MODEL;
    }
}

void collected_free(collected *self) {
    for (size_t id = 0; id < self->keys.count; id++)
        free((void *)self->devices[id].best.word.data);
    free(self->devices);
    dictionary_free(&self->keys);
    evidence_free(self->seen);
    g_free(self->first_version_name);
}
