/* The arithmetic of the published method, for every way of running it. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

enum { JACCARD_CANDIDATES = 8 };

typedef struct jaccard_candidate {
    slice word;
    uint64_t together; /* n(t,k) */
    uint64_t total;    /* n(k) */
} jaccard_candidate;

static inline double jaccard_coefficient(const jaccard_candidate *candidate, uint64_t device_records) {
    return (double)candidate->together / (double)(device_records + candidate->total - candidate->together);
}

/* The order of the filter: the more frequent first, then by bytes. */
static inline bool jaccard_more_frequent(const jaccard_candidate *left, const jaccard_candidate *right) {
    return left->together != right->together ? left->together > right->together
                                             : slice_compare(left->word, right->word) < 0;
}

/* The order of the answer: the higher coefficient first, then as the filter. */
static inline bool jaccard_wins(const jaccard_candidate *left, const jaccard_candidate *right,
                                uint64_t device_records) {
    double lead = jaccard_coefficient(left, device_records) - jaccard_coefficient(right, device_records);
    return lead != 0 ? lead > 0 : jaccard_more_frequent(left, right);
}

/* A device's most frequent keywords so far, in order, with its own copies of the words. Starts as {0}. */
typedef struct jaccard_shortlist {
    jaccard_candidate *items;
    size_t count, capacity;
} jaccard_shortlist;

/* Takes the candidate if it is among the `kept` most frequent. False when out of memory. */
bool jaccard_offer(jaccard_shortlist *list, size_t kept, jaccard_candidate candidate);
void jaccard_shortlist_free(jaccard_shortlist *list);
