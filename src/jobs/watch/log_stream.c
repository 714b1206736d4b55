#include "jobs/watch/log_stream.h"

#include "base/error.h"
#include "base/options.h"

/* A stream with steady bad rows is warned of less and less often. */
static const gint64 FIRST_WARNING_PAUSE = 10 * G_TIME_SPAN_SECOND, LONGEST_WARNING_PAUSE = G_TIME_SPAN_HOUR;

static source *open_packets(void *context, source *packets, const char *name, packet_cursor *cursor,
                            tacit_error **error) {
    capture_set_cursor(context, cursor);
    return packets ? capture_open(context, packets, name, error)
                   : capture_open_interface(context, name, error);
}

static bool describe(void *context, layout *shape, slice text, tacit_error **error) {
    log_stream *self = context;
    log_plan plan = {
        .options = self->options, .sessions = self->sessions, .needs_agent = true, .wants_time = true};
    sample first_rows;
    bool ok = sample_read(&first_rows, shape, text, error) &&
              log_bind(&self->columns, shape, &first_rows, &plan, NULL, 0, error);
    sample_free(&first_rows);
    if (ok) {
        g_free(self->reading);
        self->reading = log_describe(&self->columns, shape);
    }
    return ok;
}

static bool take_rows(void *context, const layout *shape, slice text, uint64_t lines_before,
                      tacit_error **error) {
    log_stream *self = context;
    rows_start(self->batch, shape, text, lines_before);
    while (rows_next(self->batch)) {
        if (!log_read(&self->columns, self->batch, &self->log))
            return log_fail_other_header(self->name, self->log.other_header_line, error);
        if (!gather_add(self->counts, 0, &self->log.records, error))
            return false;
        self->rows += self->log.records.count;
    }
    const skip_count *bad = skips_first_bad(&self->batch->skipped);
    if (bad && !self->first_problem)
        self->first_problem = bad->reason;
    return (!self->batch->failed || fail_memory(error)) &&
           skips_check(&self->batch->skipped, self->options, self->name, "line", error);
}

bool log_stream_open(log_stream *self, const tacit_options *options, tacit_error **error) {
    *self = (log_stream){
        .options = options,
        .packets = capture_new(options),
        .stretch = {.describe = describe, .take = take_rows, .context = self, .options = options},
        .batch = rows_new(),
        .counts = gather_new(options),
        .warned_at = g_get_monotonic_time(),
        .warning_pause = FIRST_WARNING_PAUSE};
    self->unpacker = (feed_unpacker){capture_matches, open_packets, self->packets};
    return sessions_load(options, &self->sessions, error);
}

static void report_skips(log_stream *self) {
    skips_report(&self->batch->skipped, self->options, self->name, "row", "line");
    self->skipped += skips_total(&self->batch->skipped);
    self->batch->skipped.size = 0;
    self->warned_at = g_get_monotonic_time();
}

bool log_stream_read(log_stream *self, const tacit_block *lines, tacit_error **error) {
    if (g_strcmp0(self->name, lines->name) != 0) {
        report_skips(self);
        g_free(self->name);
        self->name = g_strdup(lines->name);
    }
    if (!stretch_read(&self->stretch, lines, error))
        return false;
    if (self->batch->skipped.size && g_get_monotonic_time() - self->warned_at > self->warning_pause) {
        report_skips(self);
        self->warning_pause = MIN(2 * self->warning_pause, LONGEST_WARNING_PAUSE);
    }
    return true;
}

uint64_t log_stream_skipped(const log_stream *self) {
    return self->skipped + skips_total(&self->batch->skipped);
}

const char *log_stream_futility(const log_stream *self) {
    return self->log.with_evidence ? NULL
           : self->rows            ? "every agent is empty; name the right column with --agent"
           : self->first_problem   ? self->first_problem->text
                                   : NULL;
}

bool log_stream_finish(log_stream *self, tacit_error **error) {
    report_skips(self);
    return capture_finish(self->packets, error);
}

void log_stream_close(log_stream *self) {
    capture_set_cursor(self->packets, NULL);
    capture_free(self->packets);
    session_table_free(self->sessions);
    stretch_reader_free(&self->stretch);
    rows_free(self->batch);
    gather_free(self->counts);
    g_free(self->name);
    g_free(self->reading);
}
