#include "stream/window/monitor.h"

#include "base/options.h"
#include "http/metrics.h"

#include <inttypes.h>
#include <pthread.h>

/* A job has stalled when its loop stands still for this many seconds, and this many latency targets. */
enum { STALL_SECONDS = 300, STALL_LATENCIES = 10 };

typedef struct job_status {
    job_figures figures;
    skips skipped;
    gint64 heartbeat; /* by the monotonic clock */
} job_status;

struct monitor {
    http_server *server;
    gint64 started;
    double stall_seconds;
    pthread_mutex_t lock;
    job_status latest;
};

static double seconds(gint64 microseconds) {
    return (double)microseconds / G_USEC_PER_SEC;
}

static job_status read_status(monitor *self) {
    pthread_mutex_lock(&self->lock);
    job_status copy = self->latest;
    pthread_mutex_unlock(&self->lock);
    return copy;
}

static void answer_health(void *context, const http_request *request G_GNUC_UNUSED, http_reply *reply) {
    monitor *self = context;
    job_status now = read_status(self);
    bool has_stalled = seconds(g_get_monotonic_time() - now.heartbeat) > self->stall_seconds;
    gint64 silence = g_get_real_time() - MAX(now.figures.last_row, self->started);
    reply->status = has_stalled ? HTTP_UNAVAILABLE : HTTP_OK;
    buffer_printf(&reply->body, "{\"status\":\"%s\",\"rows\":%" PRIu64 ",\"silent_seconds\":%" PRId64 "}\n",
                  has_stalled              ? "stalled"
                  : now.figures.is_cut_off ? "disconnected"
                                           : "ok",
                  now.figures.rows, (int64_t)seconds(MAX(silence, 0)));
}

static void answer_metrics(void *context, const http_request *request G_GNUC_UNUSED, http_reply *reply) {
    monitor *self = context;
    job_status now = read_status(self);
    const job_figures *figures = &now.figures;
    buffer *out = metrics_begin(reply, self->started);
    metric_add(out, "tacit_heartbeat_timestamp_seconds",
               "When the job last showed life, with rows or without",
               seconds(g_get_real_time() - (g_get_monotonic_time() - now.heartbeat)));
    metric_add(out, "tacit_rows_total", "Rows taken in", (double)figures->rows);
    metric_declare(out, "tacit_skipped_rows_total", "Rows left out, by reason");
    for (const skip_count *each = now.skipped.counts; each < now.skipped.counts + now.skipped.size; each++)
        metric_add_labelled(out, "tacit_skipped_rows_total", "reason", each->reason->text,
                            (double)each->count);
    metric_add(out, "tacit_stages_total", "Stages finished", (double)figures->stages);
    metric_add(out, "tacit_window_rows", "Rows in the window", (double)figures->window);
    metric_add(out, "tacit_lag_seconds", "The age of the oldest input that waits for a stage", figures->lag);
    metric_add(out, "tacit_latency_seconds", "How long the last stage's oldest row waited for its result",
               figures->latency);
    metric_add(out, "tacit_backlog", "What the source still holds: bytes, or a topic's messages",
               (double)figures->backlog);
    metric_add(out, "tacit_source_up", "0 while no broker can be reached", !figures->is_cut_off);
    metric_add(out, "tacit_last_row_timestamp_seconds", "When the last row came", seconds(figures->last_row));
    metric_add(out, "tacit_last_commit_timestamp_seconds", "When the position was last committed",
               seconds(figures->last_commit));
}

monitor *monitor_start(const tacit_options *options, tacit_error **error) {
    static const http_route routes[] = {
        {"GET", "/healthz", answer_health, true}, {"GET", "/metrics", answer_metrics, false}, {0}};
    monitor *self = g_new(monitor, 1);
    *self =
        (monitor){.started = g_get_real_time(),
                  .stall_seconds = MAX(STALL_SECONDS, STALL_LATENCIES * option_number(options, "latency")),
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .latest.heartbeat = g_get_monotonic_time()};
    if (!(self->server = http_start(routes, self, 1, options, error)))
        monitor_stop(g_steal_pointer(&self));
    return self;
}

void monitor_update(monitor *self, const job_figures *figures, const skips *skipped) {
    pthread_mutex_lock(&self->lock);
    self->latest.figures = *figures;
    if (skipped)
        self->latest.skipped = *skipped;
    self->latest.heartbeat = g_get_monotonic_time();
    pthread_mutex_unlock(&self->lock);
}

void monitor_stop(monitor *self) {
    if (!self)
        return;
    http_stop(self->server);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}
