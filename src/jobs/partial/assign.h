/* A pass of K-means as lines: centre + points -> sum. */
#pragma once

#include "ingest/reader/paths.h"
#include "jobs/partial/line.h"
#include "stream/kmeans/lloyd.h"

/* A sum's line holds two vectors, and must stay within what a line reader keeps. */
enum { MOST_ENGINE_DIMENSIONS = 65536 };

/* The queue's points from place `begin` up to `end`, numbered from 1 as in the stream. */
bool points_write(const point_queue *points, size_t begin, size_t end, line_writer *out, tacit_error **error);
/* Starts a pass over the points from number `first` on. `former` are the centres of the pass before. */
bool centres_write(const centres *means, const centres *former, uint64_t first, line_writer *out,
                   tacit_error **error);

/* Takes centre lines and then points lines, and writes a sum for each cluster that has points. */
typedef struct assignment assignment;

assignment *assignment_new(compute using, line_writer *out);
/* A line_visitor. */
bool assignment_take(void *context, const partial_line *line, tacit_error **error);
bool assignment_finish(assignment *self, tacit_error **error);
void assignment_free(assignment *self);
