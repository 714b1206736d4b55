#include "report/stream_report.h"
#include "run/window/engine.h"

bool tacit_stream_run(const char *source, const tacit_task *task, void *state, const tacit_options *options,
                      tacit_writer *write, void *context, tacit_error **error) {
    stream_report *report = stream_report_open(source, options, write, context, error);
    stream_job job = {.source = source,
                      .task = task,
                      .state = state,
                      .options = options,
                      .write = stream_report_write,
                      .context = report};
    return report && stream_report_close(report, stream_job_run(&job, error), error);
}
