/* The texts of a queue's points, with ids masked, so that a cluster can show its most central ones. */
#pragma once

#include "stream/kmeans/lloyd.h"

/* Starts as {0}, or with only `wanted` set. */
typedef struct examples {
    size_t wanted; /* of each cluster; with 0, no text is kept */
    buffer texts;  /* each ended by a zero byte, in the queue's order */
    size_t start;  /* of the first point's */
} examples;

/* False when out of memory. */
bool examples_add(examples *self, slice text);
void examples_evict(examples *self, size_t count);
/* Those of all the queue's points, as they are kept. */
slice examples_kept(const examples *self);
/* The texts nearest to each centre, no two with the same terms: for each cluster `wanted` + 1 places, ended
 * by NULL. They are borrowed, and the caller frees the list with g_free. NULL when out of memory. */
const char **examples_choose(const examples *self, const lloyd *state);
void examples_free(examples *self);
