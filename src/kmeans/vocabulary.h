/* The terms that are the coordinates of text, and their TF-IDF weights. Starts as {0}. */
#pragma once

#include "base/dictionary.h"
#include "kmeans/centres.h"

typedef struct vocabulary {
    dictionary terms;
    float *weights; /* of the first `weighed` terms */
    size_t weighed;
    float new_weight; /* of the others */
    bool frozen;      /* it takes no new terms, and its weights stay */

    uint32_t *indices;
    float *counts;
    size_t index_capacity, count_capacity;
} vocabulary;

/* Each of these is false when out of memory. The queue keeps counts. */

/* Adds a text, given as terms with a space after each, as a waiting point. With a frozen vocabulary it may
 * have no known term, and then is not `added`. */
bool vocabulary_add_text(vocabulary *self, slice terms, point_queue *points, bool *added);
/* Weighs terms by their spread in the window, and every point by those weights. */
bool vocabulary_weigh(vocabulary *self, point_queue *points);
/* Once most terms are in no point any more, drops those and renumbers the rest, in `means` too. The weights
 * must be found again. */
bool vocabulary_prune(vocabulary *self, point_queue *points, centres *means);

size_t vocabulary_bytes(const vocabulary *self);
void vocabulary_free(vocabulary *self);
