#include "run/window/engine.h"

bool tacit_stream_run(const char *source, const tacit_task *task, void *state, const tacit_options *options,
                      tacit_writer *write, void *context, tacit_error **error) {
    stream_job job = {
        .source = source, .task = task, .state = state, .options = options, .write = write, .context = context};
    return stream_job_run(&job, error);
}
