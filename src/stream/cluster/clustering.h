/* K-means as a task of the window: setup.c reads the options, task.c follows the engine, publish.c describes
 * a stage, and resume.c saves and restores. */
#pragma once

#include "ingest/reader/stretch.h"
#include "stream/cluster/labels.h"
#include "stream/cluster/model.h"
#include "stream/kmeans/clusterer.h"
#include "stream/points/reader.h"

/* A coordinate of a centre is held as a mean, a sum and a float, and a search holds some of them again. */
enum { CENTRE_BYTES = 20, SEARCHING_CENTRE_BYTES = 32 };

/* It must not move in memory. */
typedef struct clustering {
    const tacit_options *options;
    point_space space;
    tfidf words;
    dictionary stop_words;
    clusterer kmeans;
    point_reader reader;
    stretch_reader stretch;
    labels members;
    char *input_name;
    uint64_t skipped;
    size_t elsewhere; /* the window's oldest points, which only a cluster engine holds */
    double cost;      /* of the last stage */
    /* Appends further members to a cluster's object. May be NULL. */
    void (*describe_cluster)(void *context, size_t cluster, buffer *out);
    void *describe_context;
} clustering;

/* Free it whether or not this succeeds. `source` is only kept from being overwritten. */
bool clustering_start(clustering *self, const char *source, const tacit_options *options,
                      tacit_error **error);
tacit_task clustering_task(const clustering *self);
void clustering_free(clustering *self);

static inline cluster_model clustering_model(clustering *self) {
    return (cluster_model){&self->space, &self->words, &self->kmeans.state.means};
}

bool clustering_take_row(void *state, point_row *row, tacit_error **error);
/* Writes the labels of the queue's first `count` points, if they are not written yet. */
bool clustering_write_labels(clustering *self, size_t count, tacit_error **error);
/* Publishes the centres with these sizes and costs. */
bool clustering_describe(clustering *self, const uint64_t *sizes, const cluster_survey *clusters,
                         tacit_writer *write, void *context, tacit_error **error);
bool clustering_publish(void *state, tacit_writer *write, void *context, tacit_error **error);
bool clustering_save(void *state, tacit_writer *write, void *context, tacit_error **error);
bool clustering_restore(void *state, const char *data, size_t size, tacit_error **error);
