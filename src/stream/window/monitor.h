/* Serves /healthz and /metrics for a stream job, on the address in the option `listen`. */
#pragma once

#include "base/skips.h"

/* Of this run. Times of day are microseconds since 1970, or 0 for never. */
typedef struct job_figures {
    uint64_t rows, stages, window, backlog;
    double lag, latency;
    int64_t last_row, last_commit;
    bool is_cut_off;
} job_figures;

typedef struct monitor monitor;

monitor *monitor_start(const tacit_options *options, tacit_error **error);
/* Each call shows that the job is alive, so it comes even while the source is silent. `skipped` may be NULL.
 */
void monitor_update(monitor *self, const job_figures *figures, const skips *skipped);
void monitor_stop(monitor *self);
