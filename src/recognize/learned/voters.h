/* The handsets that vote on a device's name: a sample of at most 64, one bit each. */
#pragma once

#include "recognize/evidence.h"

typedef uint64_t voter_set;

enum { MOST_VOTERS = 64, SAMPLED_HANDSETS = 20 };

typedef struct electorate {
    handset_code codes[2 * SAMPLED_HANDSETS]; /* ascending */
    unsigned code_count;
    /* Records with masked serials have no handset, so stand-ins vote for them, in turn. */
    unsigned stand_ins;
    double stand_ins_a_weight, next_stand_in;
} electorate;

/* Takes the smallest codes, which every sketch that has them also holds, and the `witnesses`. */
void electorate_init(electorate *self, const device *of, const sighting *const *rows, size_t row_count,
                     const sketch *witnesses);

/* Call it once for each row, in order. */
voter_set electorate_voters(electorate *self, const sighting *row);

/* An agent's say where handsets are not known. It grows slowly, as one chatty handset may be behind it all.
 */
float agent_weight(const sighting *row);

static inline unsigned voter_count(voter_set voters) {
    return (unsigned)__builtin_popcountll(voters);
}

static inline unsigned first_voter(voter_set voters) {
    return (unsigned)__builtin_ctzll(voters);
}
