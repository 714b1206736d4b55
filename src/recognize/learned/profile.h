/* All that the method keeps of one device: its candidate names, where they stood and who showed them, and
 * what else its handsets showed of their system. */
#pragma once

#include "recognize/learned/agent/phrases.h"
#include "recognize/learned/hosts.h"
#include "recognize/learned/voters.h"

enum { MOST_CANDIDATES = 1000, MOST_MENTIONS_A_CANDIDATE = 48, ACTIVITIES = 6 };

/* A candidate in one slot and one spelling. */
typedef struct mention {
    voter_set voters;
    uint32_t slots[SLOT_LEVELS]; /* hashes, until statistics_bind makes them numbers */
    uint32_t spelling, maker;    /* offsets in the profile's text; 0 is the empty text */
    uint16_t records;            /* up to UINT16_MAX */
    uint8_t cue, platform;
} mention;

typedef struct candidate {
    uint64_t hash; /* of its key */
    voter_set voters;
    uint64_t agents; /* one bit, not always its own, for each agent that has it */
    mention *mentions;
    uint32_t mention_count;
    uint32_t key;  /* an offset in the text */
    uint32_t name; /* its number in the statistics */
    uint8_t key_size;
    bool is_in_ims;
    bool has_clear_end; /* in some agent: it does not run on */
    bool is_stray; /* set by the statistics: handsets without guests showed it, though their model is another
                    */
} candidate;

/* A version of a system, as the agents with one likely name, or with none, announced it. */
typedef struct system_release {
    uint64_t name; /* a candidate's hash, or 0 */
    voter_set voters;
    uint8_t platform, version;
} system_release;

typedef struct profile {
    candidate *candidates;
    system_release *releases;
    size_t candidate_count, release_count;
    const char *text;
    const char *form_brand; /* that a module's or a router's agent gives away, or NULL */

    voter_set voters;               /* those that stand for all the handsets: no witness is one */
    voter_set witnesses, masked;    /* as in handset_sample */
    voter_set platforms[PLATFORMS]; /* by any agent */
    voter_set nameless[SYSTEMS];    /* by hosts, or by agents with no likely name */
    voter_set phone_browsers, tablet_browsers;
    uint8_t activities[MOST_VOTERS]; /* 0 for a stand-in, then by records */
    float handsets, records;         /* of the whole device */
    float naming_handsets;           /* that the witnesses were drawn from */

    host_profile hosts;
    uint8_t radio;       /* the best radio_type that a fair share of its handsets used */
    uint8_t ims_systems; /* 1 << system, for each that registered without naming a model */
    bool has_ims;
} profile;

static inline const char *profile_text(const profile *self, uint32_t offset) {
    return self->text + offset;
}

/* How many of the device's handsets these voters stand for. */
static inline float profile_handsets(const profile *self, voter_set voters) {
    if (voters & self->voters || !self->witnesses)
        return self->handsets * (float)voter_count(voters & self->voters) /
               (float)MAX(1, voter_count(self->voters));
    return self->naming_handsets * (float)voter_count(voters) / (float)voter_count(self->witnesses);
}

/* One thread's scratch memory. */
typedef struct profiler profiler;

/* NULL when out of memory. */
profiler *profiler_new(const agent_parser *parser, size_t kept_candidates);
void profiler_free(profiler *self);

/* Call it before each page. */
void profiler_turn_page(profiler *self);
/* Profiles the page's device number `index` into `storage`. False when out of memory. */
bool profile_make(profiler *self, const evidence_page *page, size_t index, arena *storage, profile *out);
