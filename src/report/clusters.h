/* The clusters of a stream's page: the latest ones, their sizes over time, and what became of them. */
#pragma once

#include "base/memory.h"
#include "report/charts.h"
#include "report/history.h"

typedef struct cluster_story cluster_story;

cluster_story *cluster_story_new(void);
/* Call it when `past` has just got the stage. */
void cluster_story_add(cluster_story *self, json_object *stage, const history *past);
/* Nothing unless the stage has clusters. `over_time` has the places and marks of the slots, and no lines; or
 * is NULL. `thing` is what a point is called. */
void cluster_story_write(buffer *out, const cluster_story *self, json_object *latest, const plot *over_time,
                         const char *thing);
void cluster_story_free(cluster_story *self);
