/* K-means as a task of the window, from rows to each stage's summary. */
#pragma once

#include "stream/cluster/summary.h"
#include "stream/kmeans/clusterer.h"
#include "stream/points/reader.h"

#include <tacit/stream.h>

typedef struct clustering clustering;

/* `input` is only kept from being overwritten. */
clustering *clustering_new(const char *input, const tacit_options *options, tacit_error **error);
/* Its state is the clustering. */
const tacit_task *clustering_task(const clustering *self);
/* The rows that this run has skipped. */
const skips *clustering_skips(const clustering *self);
void clustering_free(clustering *self);

/* For a job that makes its own points, or has others make the passes. */

clusterer *clustering_kmeans(clustering *self);
cluster_model clustering_model(clustering *self);
/* A point_sink. */
bool clustering_take_row(void *state, point_row *row, tacit_error **error);
/* After such rows: names them for messages, notes how they came about, and checks that their centres fit. */
bool clustering_end_rows(clustering *self, const char *name, const char *note, tacit_error **error);
void clustering_describe_with(clustering *self, cluster_describer *describe, void *context);
/* Publishes the centres with these sizes and costs. */
bool clustering_publish(clustering *self, const uint64_t *sizes, const cluster_survey *clusters,
                        tacit_writer *write, void *context, tacit_error **error);
