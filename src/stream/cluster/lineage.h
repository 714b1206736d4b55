/* Gives each cluster an id that lasts from stage to stage, and tells what became of the others. */
#pragma once

#include "stream/kmeans/centres.h"

typedef struct cluster_identity {
    uint64_t id, size;
    double spread; /* the mean squared distance of its points from its centre */
} cluster_identity;

/* Starts as {0}. */
typedef struct lineage {
    cluster_identity *clusters; /* of the last stage, in the order of its centres */
    size_t count;
    uint64_t next_id;  /* no id is given twice */
    bool names_labels; /* a point's label is its cluster's id, and not its place among the centres */
} lineage;

/* Moves on to a stage whose centres are `after`, and gives ids to its clusters, which it takes over. `before`
 * are the last stage's centres, in the same coordinates. Appends the members born, died, split and merged,
 * each after a comma. False when out of memory. */
bool lineage_advance(lineage *self, const centres *before, const centres *after, cluster_identity *clusters,
                     buffer *out);
uint64_t lineage_label(const lineage *self, size_t cluster);
void lineage_free(lineage *self);
