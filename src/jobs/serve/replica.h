/* A repository's answers and its page, kept in memory and renewed as the file changes. When the file is gone
 * or bad, the last good ones stay. */
#pragma once

#include <glib.h>
#include <tacit/analysis.h>

typedef struct replica replica;

/* Shared by count. */
typedef struct snapshot {
    tacit_devices *devices;
} snapshot;

typedef struct replica_health {
    int64_t loaded; /* microseconds since 1970 */
    uint64_t reloads, failures;
    tacit_error_code problem; /* why the answers are stale, or 0 */
} replica_health;

/* Fails if the repository cannot be read now. */
replica *replica_open(const tacit_options *options, tacit_error **error);
/* Renews the answers until a stop is requested. */
void replica_follow(replica *self);
void replica_close(replica *self);

/* Any thread may call the rest. */
snapshot *replica_snapshot(replica *self);
void snapshot_release(snapshot *self);
/* A new reference, or NULL if no page could be made. */
GBytes *replica_page(replica *self);
replica_health replica_check(replica *self);
