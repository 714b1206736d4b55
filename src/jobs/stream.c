#include "jobs/stream.h"

#include "base/options.h"
#include "ingest/source/feed.h"
#include "ingest/typed/source.h"
#include "report/stream_report.h"
#include "store/checkpoint_file.h"

bool stream_run(stream_job job, tacit_error **error) {
    stream_report *report = stream_report_open(job.source, job.options, job.write, job.context, error);
    if (report)
        stream_report_show_skips(report, job.skipped);
    const char *path = option_text(job.options, "checkpoint");
    g_autofree char *name = path ? feed_identity(job.source, job.options) : NULL;
    checkpoint_file *file = report && path ? checkpoint_file_open(path, name, error) : NULL;
    stream_store store = {.load = checkpoint_file_load, .save = checkpoint_file_save, .context = file};
    job.store = file ? &store : NULL;
    job.write = stream_report_write;
    job.context = report;
    bool ok = report && (file || !path);
    if (ok)
        ok = stream_job_run(&job, error);
    else
        typed_source_close(job.given);
    checkpoint_file_close(file);
    return report && stream_report_close(report, ok, error);
}

bool tacit_stream_run(const char *source_name, const tacit_task *task, void *state,
                      const tacit_options *options, tacit_writer *write, void *context, tacit_error **error) {
    return stream_run((stream_job){.source = source_name,
                                   .task = task,
                                   .state = state,
                                   .options = options,
                                   .write = write,
                                   .context = context},
                      error);
}
