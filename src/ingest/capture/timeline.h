/* Holds events back, so that they happen in the order of their times, which a late message may date in the
 * past, and yet leave in the order in which they came. */
#pragma once

#include "ingest/capture/run.h"

typedef enum { EVENT_CHANGE, EVENT_REQUEST } event_kind;

typedef struct event {
    moment at; /* its packet, with the time at which it happens */
    uint64_t serial;
    uint32_t size;
    uint32_t waited; /* the timeline's `waited` when it came */
    event_kind kind;
    bool has_happened;
    uint64_t body[];
} event;

/* Starts as {.run = ...}. Others read the members up to `waited`, which is theirs to advance. */
typedef struct timeline {
    capture_run *run;
    size_t bytes;
    int64_t reached;  /* the time of the last request to leave */
    int64_t lateness; /* the most that an accounting message has stated */
    uint32_t waited;  /* milliseconds spent waiting for packets */

    uint64_t count;
    int64_t latest;
    struct event_chunk *oldest, *newest, *spare;
    struct backdated *heap;
    size_t heap_size, heap_capacity;
} timeline;

/* The body of a new event of the packet at hand, for the caller to fill. NULL, with the run marked, when out
 * of memory. */
void *timeline_add(timeline *self, event_kind kind, int64_t time, size_t size);
/* The first to have come, or NULL. */
event *timeline_first(const timeline *self);
/* The one that came next after an event that is among the first, or NULL when that lies elsewhere in memory.
 */
const event *timeline_following(const timeline *self, const event *known);
/* Takes, in the order of time, the next backdated event that happens no later than the first. NULL when there
 * is none. */
event *timeline_take_earlier(timeline *self);
/* Call it once timeline_take_earlier gives NULL. */
void timeline_drop_first(timeline *self);
void timeline_free(timeline *self);
