/* A device may have thousands of agents, but only those that a sampled handset sent are parsed. They are read
 * busiest first, so that the limits here cut the same ones whatever the order of the evidence. */
#include "recognize/learned/profile.h"

#include "base/sort.h"
#include "recognize/learned/priors.h"

#include <assert.h>
#include <math.h>

enum {

    MOST_AGENTS_A_VOTER = 128,
    MOST_RELEASES = 48,
    ENOUGH_NAMING_VOTERS = 6,
    DRAFT_BITS = 13,
    MOST_DRAFTS = 1 << DRAFT_BITS,
    COMMON_AGENTS = 1 << 14,
    COMMON_AGENT_BYTES = 3 << 20,
};

typedef struct draft_mention {
    mention made; /* its texts are in the profiler's `drafted` */
    uint32_t next;
} draft_mention;

typedef struct draft_candidate {
    candidate made;
    uint32_t first_mention;
    float promise; /* its votes, by the conventions alone */
} draft_candidate;

/* An agent or a hint of the device. */
typedef struct device_row {
    const sighting *seen;
    const slice *text;
    uint64_t records, order;
    voter_set voters;
    bool is_hint;
} device_row;

/* What is counted of an agent or a hint. */
typedef struct reading {
    const phrase *phrases;
    uint32_t count;
    agent_traits traits;
} reading;

struct profiler {
    const agent_parser *parser;
    size_t kept;
    uint32_t page;
    host_reader hosts;

    handset_sample sample;
    device_row *rows;
    size_t row_count, row_capacity;
    parsed_agent parsed;
    reading agent;
    hash_index candidate_ids, mention_ids;
    draft_candidate candidates[MOST_DRAFTS];
    draft_mention mentions[MOST_DRAFTS];
    uint64_t draft_order[2][MOST_DRAFTS];
    system_release releases[MOST_RELEASES];
    buffer drafted, text;
    voter_set naming; /* voters that showed a likely name */

    /* Agents with no likely name are on many devices, so they are remembered for the page. */
    struct common_agent {
        uint32_t page, id;
        reading read;
    } common[COMMON_AGENTS];
    arena common_phrases;
};

profiler *profiler_new(const agent_parser *parser, size_t kept_candidates) {
    profiler *self = calloc(1, sizeof *self);
    if (!self || !hash_index_init(&self->candidate_ids, MOST_DRAFTS) ||
        !hash_index_init(&self->mention_ids, MOST_DRAFTS)) {
        profiler_free(self);
        return NULL;
    }
    self->parser = parser;
    self->kept = kept_candidates;
    return self;
}

void profiler_free(profiler *self) {
    if (!self)
        return;
    hash_index_free(&self->candidate_ids);
    hash_index_free(&self->mention_ids);
    host_reader_free(&self->hosts);
    buffer_free(&self->drafted);
    buffer_free(&self->text);
    arena_free(&self->common_phrases);
    free(self->rows);
    free(self);
}

void profiler_turn_page(profiler *self) {
    self->page++;
    arena_clear(&self->common_phrases);
    host_reader_turn_page(&self->hosts);
}

static uint32_t add_text(buffer *text, slice added) {
    if (!added.size)
        return 0;
    uint32_t offset = (uint32_t)text->size;
    buffer_add(text, added);
    buffer_add_char(text, '\0');
    return offset;
}

static void restart_text(buffer *text) {
    text->size = 0;
    buffer_add_char(text, '\0');
}

/* Spellings and makers point into the page, but keys into the parser. Without memory it is merely not kept.
 */
static void remember_if_common(profiler *self, uint32_t id) {
    reading read = self->agent;
    size_t size = read.count * sizeof *read.phrases;
    for (const phrase *each = read.phrases; each < read.phrases + read.count; each++) {
        if (each->cue > CUE_CODE)
            return;
        size += each->key.size;
    }
    if (size) {
        phrase *copies =
            self->common_phrases.bytes < COMMON_AGENT_BYTES ? arena_alloc(&self->common_phrases, size) : NULL;
        if (!copies)
            return;
        char *keys = mempcpy(copies, read.phrases, read.count * sizeof *copies);
        for (phrase *each = copies; each < copies + read.count; keys += each++->key.size)
            each->key.data = memcpy(keys, each->key.data, each->key.size);
        read.phrases = copies;
    }
    self->common[id % COMMON_AGENTS] = (struct common_agent){self->page, id, read};
}

static void parse_row(profiler *self, const device_row *row) {
    const struct common_agent *known = &self->common[row->seen->text % COMMON_AGENTS];
    if (!row->is_hint && known->page == self->page && known->id == row->seen->text) {
        self->agent = known->read;
        return;
    }
    (row->is_hint ? hint_parse : agent_parse)(&self->parsed, *row->text, self->parser);
    self->agent = (reading){self->parsed.phrases, (uint32_t)self->parsed.count, self->parsed.traits};
    if (!row->is_hint)
        remember_if_common(self, row->seen->text);
}

static uint64_t mention_identity(const phrase *found) {
    return hash_join(hash_join(found->slots[SLOT_NARROW], hash_key(found->spelling)),
                     found->maker.size ? hash_key(found->maker) : 0);
}

static void count_mention(profiler *self, draft_candidate *owner, const phrase *found, uint64_t identity,
                          const device_row *row) {
    const float promise_of_any_slot = 0.08F;
    if (owner->made.mention_count == MOST_MENTIONS_A_CANDIDATE &&
        hash_index_find(&self->mention_ids, identity) == NO_ID)
        return;
    uint32_t known = self->mention_ids.count, id = hash_index_add(&self->mention_ids, identity);
    assert(id != NO_ID);
    mention *made = &self->mentions[id].made;
    if (id == known) {
        self->mentions[id] = (draft_mention){{.spelling = add_text(&self->drafted, found->spelling),
                                              .maker = add_text(&self->drafted, found->maker),
                                              .cue = (uint8_t)found->cue,
                                              .platform = self->agent.traits.platform},
                                             owner->first_mention};
        memcpy(made->slots, found->slots, sizeof made->slots);
        owner->first_mention = id;
        owner->made.mention_count++;
    }
    owner->promise +=
        (float)voter_count(row->voters & ~made->voters) * (priors.trust[found->cue] + promise_of_any_slot);
    made->voters |= row->voters;
    made->records = (uint16_t)MIN(UINT16_MAX, made->records + row->records);
}

static void count_phrase(profiler *self, const phrase *found, uint64_t identity, const device_row *row,
                         uint64_t agent_bit) {
    /* Unlikely phrases leave room for likely ones. */
    size_t room = found->cue > CUE_CODE ? MOST_DRAFTS : MOST_DRAFTS * 3 / 4;
    if (MAX(self->candidate_ids.count, self->mention_ids.count) >= room)
        return;
    uint32_t known = self->candidate_ids.count, id = hash_index_add(&self->candidate_ids, found->hash);
    draft_candidate *owner = &self->candidates[id];
    if (id == known)
        *owner = (draft_candidate){{.hash = found->hash,
                                    .key = add_text(&self->drafted, found->key),
                                    .key_size = (uint8_t)found->key.size},
                                   .first_mention = NO_ID};
    owner->made.voters |= row->voters;
    owner->made.agents |= agent_bit;
    owner->made.is_in_ims |= self->agent.traits.is_ims;
    owner->made.has_clear_end |= !found->runs_on || self->agent.traits.is_ims;
    count_mention(self, owner, found, identity, row);
}

static void count_release(profiler *self, system_release added, profile *out) {
    system_release *each = self->releases;
    while (each < self->releases + out->release_count &&
           (each->name != added.name || each->platform != added.platform || each->version != added.version))
        each++;
    if (each < self->releases + out->release_count)
        each->voters |= added.voters;
    else if (out->release_count < MOST_RELEASES)
        self->releases[out->release_count++] = added;
}

static void count_row(profiler *self, const device_row *row, uint64_t agent_bit, profile *out) {
    const reading *agent = &self->agent;
    const phrase *likeliest = NULL;
    uint64_t identities[MOST_PHRASES];
    for (size_t index = 0; index < agent->count; index++) {
        hash_index_prefetch(&self->candidate_ids, agent->phrases[index].hash);
        hash_index_prefetch(&self->mention_ids, identities[index] = mention_identity(&agent->phrases[index]));
    }
    for (const phrase *each = agent->phrases; each < agent->phrases + agent->count; each++) {
        count_phrase(self, each, identities[each - agent->phrases], row, agent_bit);
        likeliest = each->cue > (likeliest ? likeliest->cue : CUE_CODE) ? each : likeliest;
    }
    agent_traits traits = agent->traits;
    system_group system = platforms[traits.platform].system;
    if (likeliest) {
        self->naming |= row->voters;
    } else if (system != SYSTEM_NONE) {
        out->nameless[system] |= row->voters;
        out->ims_systems |= (uint8_t)(traits.is_ims << system);
    }
    out->platforms[traits.platform] |= row->voters;
    out->phone_browsers |= traits.is_phone_browser ? row->voters : 0;
    out->tablet_browsers |= traits.is_tablet_browser ? row->voters : 0;
    out->has_ims |= traits.is_ims;
    if (!out->form_brand && system >= SYSTEM_ROUTER)
        out->form_brand = traits.brand;
    if (traits.version)
        count_release(
            self,
            (system_release){likeliest ? likeliest->hash : 0, row->voters, traits.platform, traits.version},
            out);
}

static int busiest_first(const void *left_address, const void *right_address) {
    const device_row *left = left_address, *right = right_address;
    if (left->records != right->records)
        return left->records > right->records ? -1 : 1;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return slice_compare(*left->text, *right->text);
}

/* Lists the rows that sampled handsets sent, and those with masked serials; or `all`. */
static bool list_rows(profiler *self, const evidence_page *page, size_t index, bool all) {
    self->row_count = 0;
    for (evidence_kind kind = EVIDENCE_AGENT; kind <= EVIDENCE_HINT; kind++) {
        sighting_list list = page_sightings(page, index, kind);
        if (!RESERVE(self->rows, self->row_capacity, self->row_count + list.count + 1))
            return false;
        for (const sighting *const *seen = list.items; seen < list.items + list.count; seen++) {
            voter_set voters = sample_voters(&self->sample, &(*seen)->shown_by);
            if (voters || all || sighting_is_masked(*seen))
                self->rows[self->row_count++] = (device_row){
                    *seen, &list.texts[(*seen)->text], (*seen)->records, 0, voters, kind == EVIDENCE_HINT};
        }
    }
    for (device_row *row = self->rows; row < self->rows + self->row_count; row++) {
        __builtin_prefetch(row->text->data);
        __builtin_prefetch(slice_end(*row->text));
        __builtin_prefetch(&self->common[row->seen->text % COMMON_AGENTS]);
    }
    for (device_row *row = self->rows; row < self->rows + self->row_count; row++)
        row->order = hash_key(*row->text) + row->is_hint;
    qsort(self->rows, self->row_count, sizeof *self->rows, busiest_first);
    self->sample.next_stand_in = 0;
    for (device_row *row = self->rows; row < self->rows + self->row_count; row++)
        if (sighting_is_masked(row->seen) && row->text->size && !row->is_hint)
            row->voters = sample_next_stand_ins(&self->sample, row->seen);
    return true;
}

/* Whether any of the voters has not yet had its say: a chatty handset must not crowd out the others. */
static bool may_speak(voter_set voters, uint16_t spoken[MOST_VOTERS]) {
    bool may = false;
    for (; voters; voters &= voters - 1)
        may |= spoken[first_voter(voters)]++ < MOST_AGENTS_A_VOTER;
    return may;
}

static void count_rows(profiler *self, profile *out) {
    hash_index_clear(&self->candidate_ids);
    hash_index_clear(&self->mention_ids);
    restart_text(&self->drafted);
    self->naming = 0;
    *out = (profile){.voters = self->sample.drawn | self->sample.stand_ins,
                     .witnesses = self->sample.witnesses,
                     .masked = self->sample.masked};
    uint16_t spoken[MOST_VOTERS] = {0};
    float records[MOST_VOTERS] = {0};
    unsigned agents = 0;
    for (const device_row *row = self->rows; row < self->rows + self->row_count; row++) {
        if (!may_speak(row->voters, spoken))
            continue;
        float share = row->is_hint ? 0 : (float)row->records / (float)MAX(1, row->seen->shown_by.size);
        for (voter_set rest = row->voters; rest; rest &= rest - 1)
            records[first_voter(rest)] += share;
        parse_row(self, row);
        count_row(self, row, (uint64_t)1 << agents % 64, out);
        agents += self->agent.count > 0;
    }
    for (voter_set rest = (out->voters | out->witnesses) & ~out->masked; rest; rest &= rest - 1) {
        float own = records[first_voter(rest)];
        out->activities[first_voter(rest)] =
            (uint8_t)(1 + (own > 1.5F) + (own > 5) + (own > 15) + (own > 45));
    }
}

static bool may_name(profiler *self, const device_row *row) {
    parse_row(self, row);
    for (size_t each = 0; each < self->agent.count; each++)
        if (self->agent.phrases[each].cue >= CUE_CODE)
            return true;
    return false;
}

/* Where few handsets ever name their model, a sample misses them: draws more from those that do. */
static bool count_with_witnesses(profiler *self, const evidence_page *page, size_t index, profile *out) {
    handset_set naming = {0};
    bool ok = list_rows(self, page, index, true);
    for (const device_row *row = self->rows; ok && row < self->rows + self->row_count; row++)
        ok = !may_name(self, row) || handset_set_merge(&naming, &row->seen->shown_by);
    if (ok && naming.size)
        sample_add_witnesses(&self->sample, page, index, &naming);
    for (device_row *row = self->rows; ok && row < self->rows + self->row_count; row++)
        if (!sighting_is_masked(row->seen))
            row->voters = sample_voters(&self->sample, &row->seen->shown_by);
        else if (!row->voters && may_name(self, row))
            row->voters = sample_add_masked_witness(&self->sample);
    if (ok)
        count_rows(self, out);
    out->naming_handsets = (float)handset_set_estimate(&naming);
    handset_set_free(&naming);
    return ok;
}

/* Few handsets' registrations may be in a log, so the sample cannot tell. */
static bool finds_ims(profiler *self, const evidence_page *page, size_t index) {
    sighting_list list = page_sightings(page, index, EVIDENCE_AGENT);
    for (const sighting *const *seen = list.items; seen < list.items + list.count; seen++) {
        const slice *text = &list.texts[(*seen)->text];
        __builtin_prefetch(list.texts[seen[MIN(8, list.items + list.count - seen - 1)]->text].data);
        if (!agent_may_be_ims(*text))
            continue;
        parse_row(self, &(device_row){.seen = *seen, .text = text});
        if (self->agent.traits.is_ims)
            return true;
    }
    return false;
}

/* A single handset counts only on a device so small that it is half of them, and then only where it used the
 * radio for a fair share of the records. */
static radio_type best_radio(const evidence_page *page, size_t index) {
    sighting_list list = page_sightings(page, index, EVIDENCE_RADIO);
    double handsets[RADIO_TYPES] = {0}, records[RADIO_TYPES] = {0}, most_handsets = 0, all_records = 0;
    for (const sighting *const *row = list.items; row < list.items + list.count; row++) {
        radio_type radio = radio_of_text(list.texts[(*row)->text]);
        most_handsets = fmax(most_handsets, handsets[radio] = sighting_handsets(*row));
        all_records += records[radio] = (double)(*row)->records;
    }
    for (radio_type radio = RADIO_5G; radio > RADIO_UNKNOWN; radio--) {
        bool is_common = records[radio] && records[radio] >= priors.radio_share * all_records;
        if (handsets[radio] >= 2 ? handsets[radio] >= priors.radio_share * most_handsets
                                 : is_common && most_handsets <= 2)
            return radio;
    }
    return RADIO_UNKNOWN;
}

/* Hosts are not tied to handsets. Those that called a system's hosts are taken to be first the ones whose
 * agents show it, then ones with other guests, since one guest brings others, and then any. */
static void place_hosts(profile *self) {
    voter_set handsets = self->voters & ~self->masked, sharing = self->nameless[SYSTEM_COMPUTER];
    for (int system = SYSTEM_COMPUTER; system >= 0; system--) {
        voter_set shown = 0, *placed = &self->nameless[system];
        for (platform each = PLATFORM_NONE; each < PLATFORMS; each++)
            shown |= platforms[each].system == (system_group)system ? self->platforms[each] : 0;
        long wanted = lroundf(self->hosts.systems[system] * (float)voter_count(handsets));
        const voter_set preferences[] = {shown, sharing, handsets};
        for (size_t rank = 0; rank < G_N_ELEMENTS(preferences); rank++)
            for (voter_set rest = preferences[rank] & handsets & ~*placed;
                 rest && voter_count(*placed & handsets) < wanted; rest &= rest - 1)
                *placed |= rest & -rest;
        sharing |= *placed;
    }
}

/* The low bits of each word are a draft's number. */
static const uint64_t *sort_by_promise(profiler *self) {
    for (uint32_t id = 0; id < self->candidate_ids.count; id++) {
        const draft_candidate *each = &self->candidates[id];
        self->draft_order[0][id] = greatest_first(
            each->promise, (uint32_t)(each->made.hash >> (32 + DRAFT_BITS) << DRAFT_BITS) | id);
    }
    return sort_words(self->draft_order[0], self->draft_order[1], self->candidate_ids.count);
}

/* Most mentions of a candidate share their texts. */
static uint32_t keep_text(profiler *self, uint32_t drafted, uint32_t last) {
    const char *text = self->drafted.data + drafted;
    return self->text.failed || !strcmp(self->text.data + last, text) ? last
                                                                      : add_text(&self->text, slice_of(text));
}

static bool keep_candidate(profiler *self, const draft_candidate *draft, arena *storage, candidate *out) {
    *out = draft->made;
    out->key = keep_text(self, draft->made.key, 0);
    if (!(out->mentions = arena_alloc(storage, out->mention_count * sizeof *out->mentions)))
        return false;
    mention last = {0}, *next = out->mentions;
    for (uint32_t id = draft->first_mention; id != NO_ID; id = self->mentions[id].next) {
        *next = self->mentions[id].made;
        next->spelling = keep_text(self, next->spelling, last.spelling);
        next->maker = keep_text(self, next->maker, last.maker);
        last = *next++;
    }
    assert(next == out->mentions + out->mention_count);
    return true;
}

static bool keep_drafts(profiler *self, arena *storage, profile *out) {
    const uint64_t *order = sort_by_promise(self);
    out->candidate_count = MIN(self->candidate_ids.count, self->kept);
    out->candidates = arena_alloc(storage, (out->candidate_count + 1) * sizeof *out->candidates);
    out->releases = arena_alloc(storage, (out->release_count + 1) * sizeof *out->releases);
    if (!out->candidates || !out->releases || self->drafted.failed)
        return false;
    memcpy(out->releases, self->releases, out->release_count * sizeof *out->releases);
    restart_text(&self->text);
    for (size_t each = 0; each < out->candidate_count; each++)
        if (!keep_candidate(self, &self->candidates[order[each] % MOST_DRAFTS], storage,
                            &out->candidates[each]))
            return false;
    return !self->text.failed && (out->text = arena_copy(storage, buffer_text(&self->text)));
}

bool profile_make(profiler *self, const evidence_page *page, size_t index, arena *storage, profile *out) {
    sample_draw(&self->sample, page, index);
    if (!list_rows(self, page, index, false))
        return false;
    count_rows(self, out);
    const handset_set *all = &page->devices[index].handsets;
    bool is_sampled = all->size > SAMPLED_HANDSETS || self->sample.stand_ins;
    if (is_sampled && voter_count(self->naming) < ENOUGH_NAMING_VOTERS &&
        !count_with_witnesses(self, page, index, out))
        return false;
    if (!host_profile_make(&self->hosts, page_sightings(page, index, EVIDENCE_HOST), storage, &out->hosts))
        return false;
    place_hosts(out);
    out->handsets = fmaxf(1, (float)handset_set_estimate(all));
    out->records = (float)page->devices[index].records;
    out->radio = (uint8_t)best_radio(page, index);
    out->has_ims = out->has_ims || out->hosts.has_ims || (is_sampled && finds_ims(self, page, index));
    return keep_drafts(self, storage, out);
}
