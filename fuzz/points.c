/* Any text, as numbers, terms or topics: each stage is JSON, and its checkpoint restores. */
#include "base/options.h"
#include "ingest/reader/stretch.h"
#include "stream/cluster/clustering.h"
#include "stream/window/engine.h"

#include <json.h>

static void run_stage(const tacit_task *task, clustering *job, size_t points) {
    buffer stage = {0};
    bool converged;
    if (task->slide(job, &(tacit_slide){.added = points}, NULL) && task->ready(job) &&
        task->pass(job, &converged, NULL) && task->publish(job, write_to_buffer, &stage, NULL)) {
        buffer_add_char(&stage, '\0');
        if (!json_object_put(json_tokener_parse(stage.data)))
            abort();
    }
    buffer_free(&stage);
}

static void check_checkpoint(const tacit_task *task, clustering *job, const tacit_options *options) {
    buffer saved = {0};
    clustering *resumed = clustering_new("-", options, NULL);
    if (!resumed || !task->save(job, write_to_buffer, &saved, NULL) ||
        !task->restore(resumed, saved.data, saved.size, NULL))
        abort();
    clustering_free(resumed);
    buffer_free(&saved);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    tacit_options *options = tacit_options_new();
    tacit_options_set(options, "clusters", size % 3 ? "2" : "auto", NULL);
    tacit_options_set(options, "memory", "1M", NULL);
    tacit_options_set(options, "metric", size % 2 ? "cosine" : "euclidean", NULL);
    if (size % 5 < 2) {
        tacit_options_set(options, "text", "1", NULL);
        tacit_options_set(options, "examples", "2", NULL);
    }
    clustering *job = clustering_new("-", options, NULL);
    size_t points;
    if (job &&
        (size % 5 || topics_parse(&clustering_model(job).space->subjects, (slice){text, size / 2}, NULL))) {
        const tacit_task *task = clustering_task(job);
        stream_block block = {.lines = {text, size, "input", 0, text, size}};
        if (task->read(job, &block.lines, &points, NULL) && points) {
            run_stage(task, job, points);
            check_checkpoint(task, job, options);
        }
    }
    clustering_free(job);
    tacit_options_free(options);
    return 0;
}
