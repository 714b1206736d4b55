#include "base/options.h"
#include "ingest/source/feed.h"
#include "report/stream_report.h"
#include "stream/window/checkpoint.h"

static bool run_with_checkpoint(stream_job *job, tacit_error **error) {
    const char *path = option_text(job->options, "checkpoint");
    if (!path)
        return stream_job_run(job, error);
    g_autofree char *name = feed_identity(job->source, job->options);
    stream_store *store = checkpoint_open(path, name, error);
    job->store = store;
    bool ok = store && stream_job_run(job, error);
    checkpoint_close(store);
    return ok;
}

bool tacit_stream_run(const char *source_name, const tacit_task *task, void *state,
                      const tacit_options *options, tacit_writer *write, void *context, tacit_error **error) {
    stream_report *report = stream_report_open(source_name, options, write, context, error);
    stream_job job = {.source = source_name,
                      .task = task,
                      .state = state,
                      .options = options,
                      .write = stream_report_write,
                      .context = report};
    return report && stream_report_close(report, run_with_checkpoint(&job, error), error);
}
