#include "recognize/learned/profile.h"

#include "recognize/learned/cues.h"

#include <math.h>

enum {
    MOST_DRAFTS = 8192,
    MOST_AGENTS_A_VOTER = 128,
    ENOUGH_WITNESSES = 6,
    PLAIN_AGENTS = 1 << 13,
};

static const float PROMISE_OF_ANY_SLOT = 0.08F;

/* These point into the page. */
typedef struct draft_mention {
    mention made;
    slice spelling, maker;
    uint32_t next;
} draft_mention;

typedef struct draft_candidate {
    candidate made;
    uint32_t first_mention, last_agent;
    float promise;
} draft_candidate;

struct profiler {
    const vocabulary *known;
    size_t kept;
    reading agent;
    hash_index candidate_ids, mention_ids;
    draft_candidate candidates[MOST_DRAFTS];
    draft_mention mentions[MOST_DRAFTS];
    buffer keys, text;
    voter_set witnesses; /* voters that showed a likely name */
    uint32_t page;
    struct plain_agent {
        uint32_t page, id;
        platform platform;
    } plain[PLAIN_AGENTS];
};

profiler *profiler_new(const vocabulary *known, size_t kept_candidates) {
    profiler *self = calloc(1, sizeof *self);
    if (!self || !hash_index_init(&self->candidate_ids, MOST_DRAFTS) ||
        !hash_index_init(&self->mention_ids, MOST_DRAFTS)) {
        profiler_free(self);
        return NULL;
    }
    self->known = known;
    self->kept = kept_candidates;
    return self;
}

void profiler_free(profiler *self) {
    if (!self)
        return;
    hash_index_free(&self->candidate_ids);
    hash_index_free(&self->mention_ids);
    buffer_free(&self->keys);
    buffer_free(&self->text);
    free(self);
}

static uint32_t add_text(buffer *text, slice added) {
    uint32_t offset = (uint32_t)text->size;
    buffer_add(text, added);
    buffer_add_char(text, '\0');
    return offset;
}

/* The commonest agents name nothing and are on most devices, so they are remembered for the page. */
static void read_agent(profiler *self, const evidence_page *page, uint32_t id) {
    struct plain_agent *plain = &self->plain[id % PLAIN_AGENTS];
    if (plain->page == self->page && plain->id == id) {
        self->agent.count = 0;
        self->agent.words.platform = plain->platform;
        return;
    }
    reading_fill(&self->agent, page->agents[id], self->known);
    if (!self->agent.count)
        *plain = (struct plain_agent){self->page, id, self->agent.words.platform};
}

void profiler_turn_page(profiler *self) {
    self->page++;
}

/* One agent of the device. */
typedef struct utterance {
    voter_set voters;
    uint32_t number; /* among those with phrases, from 1 */
    float weight;
} utterance;

static void count_mention(profiler *self, draft_candidate *owner, const phrase *found, voter_set voters) {
    uint64_t identity = hash_join(found->slots[SLOT_NARROW], hash_key(found->spelling));
    if (owner->made.mention_count == MOST_MENTIONS_A_CANDIDATE &&
        hash_index_find(&self->mention_ids, identity) == NO_ID)
        return;
    uint32_t known = self->mention_ids.count, id = hash_index_add(&self->mention_ids, identity);
    mention *made = &self->mentions[id].made;
    if (id == known) {
        self->mentions[id] = (draft_mention){{.cue = found->cue, .platform = self->agent.words.platform},
                                             found->spelling,
                                             found->maker,
                                             owner->first_mention};
        memcpy(made->slots, found->slots, sizeof made->slots);
        owner->first_mention = id;
        owner->made.mention_count++;
    }
    owner->promise +=
        (float)voter_count(voters & ~made->voters) * (cue_prior(found->cue) + PROMISE_OF_ANY_SLOT);
    made->voters |= voters;
}

static void count_phrase(profiler *self, const phrase *found, utterance said) {
    /* Unlikely phrases leave room for likely ones. */
    size_t room = found->cue > CUE_CODE ? MOST_DRAFTS : MOST_DRAFTS * 3 / 4;
    if (MAX(self->candidate_ids.count, self->mention_ids.count) >= room)
        return;

    uint32_t known = self->candidate_ids.count, id = hash_index_add(&self->candidate_ids, found->hash);
    draft_candidate *owner = &self->candidates[id];
    if (id == known)
        *owner = (draft_candidate){{.hash = found->hash,
                                    .key = add_text(&self->keys, found->key),
                                    .key_size = (uint8_t)found->key.size},
                                   NO_ID,
                                   0,
                                   0};
    owner->made.voters |= said.voters;
    owner->made.agents |= (uint64_t)1 << said.number % 64;
    owner->made.weight += owner->last_agent == said.number ? 0 : said.weight;
    owner->last_agent = said.number;
    count_mention(self, owner, found, said.voters);
}

static void count_agent(profiler *self, utterance said, profile *out) {
    const reading *agent = &self->agent;
    bool is_naming = false;
    for (const phrase *each = agent->phrases; each < agent->phrases + agent->count; each++) {
        count_phrase(self, each, said);
        is_naming |= each->cue > CUE_CODE;
    }
    self->witnesses |= is_naming ? said.voters : 0;
    out->voters |= said.voters;
    out->platforms[agent->words.platform] |= said.voters;
    out->naming_weight += is_naming ? said.weight : 0;
    out->computer_weight += agent->words.platform == PLATFORM_COMPUTER ? said.weight : 0;
}

/* Whether any of the voters has not yet had its say: a chatty handset must not crowd out the others. */
static bool may_speak(voter_set voters, uint16_t spoken[MOST_VOTERS]) {
    bool may = false;
    for (; voters; voters &= voters - 1)
        may |= spoken[first_voter(voters)]++ < MOST_AGENTS_A_VOTER;
    return may;
}

static void count_rows(profiler *self, const evidence_page *page, size_t index, const sketch *witnesses,
                       profile *out) {
    const sighting *const *rows = page->sightings + page->starts[index];
    size_t row_count = page->starts[index + 1] - page->starts[index];
    electorate sample;
    electorate_init(&sample, &page->devices[index], rows, row_count, witnesses);
    hash_index_clear(&self->candidate_ids);
    hash_index_clear(&self->mention_ids);
    self->keys.size = self->witnesses = 0;
    *out = (profile){.stand_ins = (((voter_set)1 << sample.stand_ins) - 1) << sample.code_count,
                     .handsets = fmaxf(1, (float)handset_set_estimate(&page->devices[index].handsets))};
    uint16_t spoken[MOST_VOTERS] = {0};
    float records[MOST_VOTERS] = {0};
    uint32_t agents = 1;
    for (const sighting *const *row = rows; row < rows + row_count; row++) {
        voter_set voters = electorate_voters(&sample, *row);
        if (!may_speak(voters, spoken))
            continue;
        float share = (float)((double)(*row)->records / fmax(1, sketch_estimate(&(*row)->handsets)));
        for (voter_set rest = voters; rest; rest &= rest - 1)
            records[first_voter(rest)] += share;
        read_agent(self, page, (*row)->agent);
        count_agent(self, (utterance){voters, agents, agent_weight(*row)}, out);
        agents += self->agent.count > 0;
    }
    for (size_t voter = 0; voter < MOST_VOTERS; voter++)
        out->activities[voter] =
            (uint8_t)((records[voter] > 1.5F) + (records[voter] > 5) + (records[voter] > 20));
}

/* Where few handsets ever name their model, a sample misses them: look for those that do. */
static void find_witnesses(profiler *self, const evidence_page *page, size_t index, sketch *witnesses) {
    for (size_t row = page->starts[index]; row < page->starts[index + 1]; row++) {
        read_agent(self, page, page->sightings[row]->agent);
        for (size_t each = 0; each < self->agent.count; each++)
            if (self->agent.phrases[each].cue >= CUE_CODE)
                sketch_merge(witnesses, &page->sightings[row]->handsets);
    }
}

static int by_promise(const void *left_address, const void *right_address) {
    const draft_candidate *left = left_address, *right = right_address;
    if (left->promise != right->promise)
        return left->promise > right->promise ? -1 : 1;
    return (left->made.hash > right->made.hash) - (left->made.hash < right->made.hash);
}

/* Most mentions of a candidate share their texts. */
static uint32_t share_text(buffer *text, slice added, uint32_t last) {
    if (!added.size || text->failed)
        return 0;
    return slice_equal(slice_of(text->data + last), added) ? last : add_text(text, added);
}

static bool keep_candidate(profiler *self, const draft_candidate *draft, arena *storage, candidate *out) {
    *out = draft->made;
    out->key = add_text(&self->text, slice_of(self->keys.data + draft->made.key));
    if (!(out->mentions = arena_alloc(storage, out->mention_count * sizeof *out->mentions)))
        return false;
    mention last = {0}, *next = out->mentions;
    for (uint32_t id = draft->first_mention; id != NO_ID; id = self->mentions[id].next) {
        const draft_mention *each = &self->mentions[id];
        *next = each->made;
        next->spelling = share_text(&self->text, each->spelling, last.spelling);
        next->maker = share_text(&self->text, each->maker, last.maker);
        last = *next++;
    }
    return true;
}

bool profile_make(profiler *self, const evidence_page *page, size_t index, arena *storage, profile *out) {
    sketch witnesses;
    sketch_clear(&witnesses);
    count_rows(self, page, index, &witnesses, out);
    if (page->devices[index].handsets.size > SAMPLED_HANDSETS &&
        voter_count(self->witnesses) < ENOUGH_WITNESSES) {
        find_witnesses(self, page, index, &witnesses);
        count_rows(self, page, index, &witnesses, out);
    }
    qsort(self->candidates, self->candidate_ids.count, sizeof *self->candidates, by_promise);
    out->candidate_count = MIN(self->candidate_ids.count, self->kept);
    out->candidates = arena_alloc(storage, (out->candidate_count + 1) * sizeof *out->candidates);
    self->text.size = 0;
    buffer_add_char(&self->text, '\0');
    bool ok = out->candidates && !self->keys.failed;
    for (size_t each = 0; ok && each < out->candidate_count; each++)
        ok = keep_candidate(self, &self->candidates[each], storage, &out->candidates[each]);
    return ok && !self->text.failed && (out->text = arena_copy(storage, buffer_text(&self->text)));
}
