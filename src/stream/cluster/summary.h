/* K-means' part of a stage's JSON object. */
#pragma once

#include "stream/cluster/model.h"
#include "stream/kmeans/lloyd.h"

/* Appends further members to a cluster's object, each after a comma. */
typedef void cluster_describer(void *context, size_t cluster, buffer *out);

typedef struct stage_summary {
    cluster_model model; /* its identities are this stage's */
    uint64_t skipped;
    const uint64_t *sizes;
    const cluster_survey *clusters;
    slice changes;         /* as lineage_advance gives them */
    const char **examples; /* as examples_choose gives them, or NULL */
    size_t examples_each;
    cluster_describer *describe; /* or NULL */
    void *context;
} stage_summary;

/* Appends the object, and returns its cost. */
double summary_write(const stage_summary *self, buffer *out);
