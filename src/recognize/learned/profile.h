/* All that the method keeps of one device: its candidate names, where they stood, and who showed them. */
#pragma once

#include "recognize/learned/phrases.h"
#include "recognize/learned/voters.h"

enum { MOST_CANDIDATES = 1000, MOST_MENTIONS_A_CANDIDATE = 48, ACTIVITIES = 4 };

/* A candidate in one slot and one spelling. */
typedef struct mention {
    voter_set voters;
    uint32_t slots[SLOT_LEVELS]; /* hashes, until lore_bind makes them numbers */
    uint32_t spelling, maker;    /* offsets in the profile's text; 0 is the empty text */
    uint8_t cue, platform;
} mention;

typedef struct candidate {
    uint64_t hash; /* of its key */
    voter_set voters;
    uint64_t agents; /* one bit, not always its own, for each agent that has it */
    mention *mentions;
    float weight; /* of the agents that have it; see agent_weight */
    uint32_t mention_count;
    uint32_t key;  /* an offset in the text */
    uint32_t name; /* its number in the lore */
    uint8_t key_size;
    bool is_stray; /* set by the lore: unshared handsets showed it, though their model is another */
} candidate;

typedef struct profile {
    candidate *candidates;
    size_t candidate_count;
    const char *text;
    voter_set voters, stand_ins;
    voter_set platforms[PLATFORMS];
    uint8_t activities[MOST_VOTERS];      /* by its records: 1, a few, a dozen, more */
    float handsets;                       /* of the whole device */
    float naming_weight, computer_weight; /* of agents with a likely name, and of computers' */
} profile;

static inline const char *profile_text(const profile *self, uint32_t offset) {
    return self->text + offset;
}

/* How many of the device's handsets these voters stand for. */
static inline float profile_handsets(const profile *self, voter_set voters) {
    return self->handsets * (float)voter_count(voters) / (float)voter_count(self->voters);
}

/* One thread's scratch memory. */
typedef struct profiler profiler;

/* NULL when out of memory. */
profiler *profiler_new(const vocabulary *known, size_t kept_candidates);
void profiler_free(profiler *self);

/* Call it before each page. */
void profiler_turn_page(profiler *self);
/* Profiles the page's device number `index` into `storage`. False when out of memory. */
bool profile_make(profiler *self, const evidence_page *page, size_t index, arena *storage, profile *out);
