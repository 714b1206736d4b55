/* Which handsets each group had, exactly, so that any union of groups can be counted afterwards. */
#pragma once

#include <tacit/core.h>

/* Whether a handset has what --share asks about. */
typedef enum { TRAIT_LACKED, TRAIT_HELD, TRAIT_UNKNOWN, TRAITS } trait;

typedef struct member {
    uint64_t handset; /* its 14 digits, or any other number below 2^63 that is to be counted */
    uint32_t group;
    uint32_t trait; /* the same wherever the handset is */
} member;

typedef struct headcount {
    uint64_t by_trait[TRAITS];
    uint64_t last; /* for members_count */
} headcount;

typedef struct members members;

/* NULL when out of memory. */
members *members_new(unsigned threads);
/* Each worker may call it at once. This and members_finish are false when out of memory. */
bool members_add(members *self, unsigned worker, member added);
size_t members_bytes(const members *self);
/* After the last members_add. */
bool members_finish(members *self);
/* Counts the distinct handsets of group G in counts[into[G]], which start as zeros. */
void members_count(const members *self, const uint32_t *into, headcount *counts);
void members_free(members *self);

static inline uint64_t headcount_total(const headcount *self) {
    return self->by_trait[TRAIT_LACKED] + self->by_trait[TRAIT_HELD] + self->by_trait[TRAIT_UNKNOWN];
}
