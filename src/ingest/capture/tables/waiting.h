/* What waits for a later packet, in a table that is bounded in bytes and in time. The oldest goes first. */
#pragma once

#include "ingest/capture/run.h"
#include "ingest/capture/tables/pool.h"
#include "ingest/capture/tables/registry.h"

/* The first member of what waits. */
typedef struct waiter {
    uint64_t key;
    GList age;
    int64_t time;
    size_t bytes;
} waiter;

typedef enum { WAIT_DONE, WAIT_ABANDONED, WAIT_EVICTED } wait_end;

typedef struct waiting waiting;

typedef struct waiting_kind {
    size_t size;      /* of the struct that starts with a waiter */
    int64_t patience; /* in microseconds of the capture's time */
    /* Frees the struct's own fields and counts its loss. May be NULL. */
    void (*end)(waiting *table, waiter *item, wait_end how);
} waiting_kind;

/* Starts with its first three members. An owner that embeds it first finds itself again in `end`. */
struct waiting {
    const waiting_kind *kind;
    capture_run *run;
    size_t most_bytes, bytes;
    pool items;
    registry keys;
    GQueue ages;
};

/* NULL when there is none, or it has waited too long. */
void *waiting_find(waiting *self, uint64_t key);
/* A zeroed struct under a key that is not in use; NULL, with the run marked, when out of memory. */
void *waiting_add(waiting *self, uint64_t key);
/* Starts its wait again, now that its fields hold `extra_bytes`. */
void waiting_renew(waiting *self, waiter *item, size_t extra_bytes);
void waiting_end(waiting *self, waiter *item, wait_end how);
/* Abandons what has waited too long. */
void waiting_expire(waiting *self);
/* Abandons everything. */
void waiting_clear(waiting *self);
