#include "base/options.h"
#include "jobs/watch/watcher.h"
#include "report/stream_report.h"

#include <inttypes.h>
#include <tacit/watch.h>

static void say_summary(const watcher *self) {
    const log_stream *logs = &self->logs;
    size_t tacs = detector_devices(self->detector);
    say(self->options, TACIT_SUMMARY,
        "%" PRIu64 " row%s%s (%" PRIu64 " skipped%s%s): %zu %s%s, %" PRIu64 " new, %" PRIu64 " disagreeing",
        logs->total.rows, plural(logs->total.rows), self->is_resumed ? " after the saved position" : "",
        skips_total(&logs->total.skipped), logs->reading ? "; " : "", logs->reading ? logs->reading : "",
        tacs, option_given(self->options, "key") ? "key" : "TAC", plural(tacs), self->report.all_new,
        self->report.all_disagreeing);
}

static bool watch(const char *source_name, const tacit_options *options, tacit_writer *write, void *context,
                  tacit_error **error) {
    g_autofree watcher *self = g_new(watcher, 1);
    stream_store store = watcher_store(self);
    stream_job job = {.source = source_name,
                      .task = &watch_task,
                      .state = self,
                      .options = options,
                      .store = &store,
                      .takes_typed = true,
                      .knows_repeats = true,
                      .screen = watcher_screen,
                      .wants_stage = watcher_wants_stage,
                      .has_news = watcher_has_news,
                      .summarises = true,
                      .skipped = &self->logs.total.skipped,
                      .write = write,
                      .context = context};
    bool ok = watcher_open(self, source_name, options, error);
    job.packets = self->logs.packets;
    ok = ok && stream_job_run(&job, error) && log_stream_finish(&self->logs, error);
    if (ok)
        say_summary(self);
    watcher_close(self);
    return ok;
}

bool tacit_watch(const char *source_name, const tacit_options *options, tacit_writer *write, void *context,
                 tacit_error **error) {
    stream_report *report = stream_report_open(source_name, options, write, context, error);
    return report && stream_report_close(
                         report, watch(source_name, options, stream_report_write, report, error), error);
}
