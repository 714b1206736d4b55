/* A K-means model as JSON: the centroids, and what their coordinates stand for. */
#pragma once

#include "stream/cluster/lineage.h"
#include "stream/kmeans/tfidf.h"
#include "stream/points/space.h"

/* Borrowed parts. `words` matters only in a space of terms. */
typedef struct cluster_model {
    point_space *space;
    tfidf *words;
    centres *means;
    lineage *identities;
} cluster_model;

/* 1 for svmlight, unless it is seen to count from 0. */
size_t model_first_coordinate(const point_space *space);
/* Without `centroids`, only the space, its terms and the ids. */
void model_write(cluster_model self, bool centroids, buffer *out);
/* Appends one centroid as an array. */
void model_write_centroid(cluster_model self, size_t cluster, int digits, buffer *out);
/* Whether the text is meant as a model rather than a table of centres. */
bool model_matches(slice text);
/* Replaces the parts, but leaves `means->values` NULL if there are no centroids. Errors don't name the file.
 */
bool model_read(cluster_model self, slice text, tacit_error **error);
