/* K-means in a checkpoint. */
#pragma once

#include "stream/cluster/examples.h"
#include "stream/cluster/labels.h"
#include "stream/cluster/model.h"
#include "stream/kmeans/clusterer.h"

/* What is saved. All of it is borrowed. */
typedef struct saved_parts {
    cluster_model model;
    clusterer *kmeans;
    labels *members;
    examples *texts;
    buffer *header; /* the input's last header line */
    uint64_t *skipped;
    double *cost;
} saved_parts;

bool saved_write(saved_parts self, tacit_writer *write, void *context, tacit_error **error);
/* Into the parts of a job that has read nothing. */
bool saved_read(saved_parts self, slice data, tacit_error **error);
