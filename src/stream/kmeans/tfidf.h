/* The terms that are the coordinates of text, and their TF-IDF weights. Starts as {0}. */
#pragma once

#include "base/dictionary.h"
#include "stream/kmeans/centres.h"

typedef struct tfidf {
    dictionary terms;
    float *weights; /* of the first `weighed` terms */
    size_t weighed;
    float new_weight;  /* of the others */
    bool frozen;       /* it takes no new terms, and its weights stay */
    bool keeps_common; /* a term that most texts have still weighs something, unless nearly all have it */

    uint32_t *indices;
    float *counts;
    size_t index_capacity, count_capacity;
} tfidf;

/* Each of these is false when out of memory. The queue keeps counts. */

/* Adds a text, given as terms with a space after each, as a waiting point. With a frozen vocabulary it may
 * have no known term, and then is not `added`. */
bool tfidf_add_text(tfidf *self, slice terms, point_queue *points, bool *added);
/* Weighs terms by their spread in the window, and every point by those weights. */
bool tfidf_weigh(tfidf *self, point_queue *points);
/* Once most terms are in no point any more, drops those and renumbers the rest, in `means` too. The weights
 * must be found again. */
bool tfidf_prune(tfidf *self, point_queue *points, centres *means);

size_t tfidf_bytes(const tfidf *self);
void tfidf_free(tfidf *self);
