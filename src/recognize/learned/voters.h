/* The handsets that vote on a device's name: at most 64, one bit each. */
#pragma once

#include "recognize/evidence.h"

typedef uint64_t voter_set;

enum { MOST_VOTERS = 64, SAMPLED_HANDSETS = 24, MOST_STAND_INS = 24 };

/* First come handsets drawn from all, then stand-ins for the records whose serials are masked, then
 * witnesses: more handsets, drawn from those that name a model. */
typedef struct handset_sample {
    handset_code codes[MOST_VOTERS]; /* by voter; NO_HANDSET for a stand-in */
    unsigned count;
    voter_set drawn, stand_ins, witnesses, masked; /* the last has all that are no handset */
    double stand_ins_a_weight, next_stand_in;
    uint8_t voter_of[HANDSET_CODES]; /* plus one; 0 for a code that is not in the sample */
} handset_sample;

/* Starts again with the page's device number `index`. The first call needs zeroed memory. */
void sample_draw(handset_sample *self, const evidence_page *page, size_t index);
void sample_add_witnesses(handset_sample *self, const evidence_page *page, size_t index,
                          const handset_set *naming);
/* One more stand-in, for a row that names a model and has none. 0 when the sample is full. */
voter_set sample_add_masked_witness(handset_sample *self);

/* The handsets of the sample that are in the set. */
voter_set sample_voters(const handset_sample *self, const handset_set *shown_by);
/* The stand-ins of the next row that has only masked serials. Call it for each, in a fixed order. */
voter_set sample_next_stand_ins(handset_sample *self, const sighting *row);

static inline bool sighting_is_masked(const sighting *row) {
    return sighting_handsets(row) == 0;
}

/* The builtin would be a call, on processors that may lack the instruction. */
static inline unsigned voter_count(voter_set voters) {
    voters -= voters >> 1 & 0x5555555555555555;
    voters = (voters & 0x3333333333333333) + (voters >> 2 & 0x3333333333333333);
    return (unsigned)(((voters + (voters >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

static inline unsigned first_voter(voter_set voters) {
    return (unsigned)__builtin_ctzll(voters);
}

static inline bool voter_is_in(voter_set voters, unsigned voter) {
    return voters >> voter & 1;
}
