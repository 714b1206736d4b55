/* A K-means model as JSON: the centroids, and what their coordinates stand for. */
#pragma once

#include "ingest/typed/source.h"
#include "stream/kmeans/tfidf.h"
#include "stream/points/space.h"

/* Borrowed parts. `words` matters only in a space of terms. */
typedef struct cluster_model {
    point_space *space;
    tfidf *words;
    centres *means;
} cluster_model;

/* 1 for svmlight, unless it is seen to count from 0. */
size_t model_first_coordinate(const point_space *space);
/* Without `centroids`, only the space and its terms. */
void model_write(cluster_model self, bool centroids, buffer *out);
/* Appends one centroid as an array. */
void model_write_centroid(cluster_model self, size_t cluster, int digits, buffer *out);
/* Whether the text is meant as a model rather than a table of centres. */
bool model_matches(slice text);
/* Replaces the parts, but leaves `means->values` NULL if there are no centroids. Errors don't name the file.
 */
bool model_read(cluster_model self, slice text, tacit_error **error);
/* Centres from rows of numbers, in any format that points come in: `typed`, or if that is NULL, the text.
 * `means->cosine` is set. */
bool model_read_table(cluster_model self, slice text, typed_source *typed, const char *name,
                      tacit_error **error);
/* Scales each centre to length 1. False if one is all zeros. */
bool model_normalise(centres *means);
