#include "jobs/cluster/handsets.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/options.h"
#include "jobs/cluster/mix.h"
#include "jobs/cluster/visits.h"
#include "report/stream_report.h"
#include "stream/cluster/clustering.h"

#include <inttypes.h>

/* Weights grow with the logarithm of a count, so more visits than this would change little. */
enum { MOST_COUNTED_VISITS = 20, USUAL_PASSES = 300 };

static const char *const foreign_options[] = {"text",       "columns",      "topics",   "init",   "labels",
                                              "checkpoint", "engine",       "examples", "replay", "follow",
                                              "kafka",      "kafka-config", "window",   "listen"};

static bool check_call(const char *path, const tacit_options *options, tacit_error **error) {
    for (size_t index = 0; index < G_N_ELEMENTS(foreign_options); index++)
        if (option_given(options, foreign_options[index]))
            return fail_misuse(error,
                               "--hosts clusters the handsets of a whole log at once, and takes no --%s",
                               foreign_options[index]);
    return (path && !g_str_has_prefix(path, "kafka:")) ||
           fail_misuse(error, "--hosts reads a file, a folder or standard input");
}

static int by_text(const void *left, const void *right, void *texts) {
    return slice_compare(((slice *)texts)[*(const uint32_t *)left],
                         ((slice *)texts)[*(const uint32_t *)right]);
}

static int by_host_name(const void *left, const void *right, void *texts) {
    return by_text(&((const visit *)left)->host, &((const visit *)right)->host, texts);
}

/* A host that one handset alone visits says nothing about groups, and may name its owner. */
static uint8_t *find_shared_hosts(const visits *seen) {
    uint8_t *visitors = calloc(seen->hosts.count + 1, 1);
    for (size_t id = 0; visitors && id < seen->handsets.count; id++)
        for (size_t index = 0; index < seen->itineraries[id].count; index++) {
            uint8_t *count = &visitors[seen->itineraries[id].visits[index].host];
            *count += *count < 2;
        }
    return visitors;
}

static void write_terms(const visits *seen, itinerary *own, const uint8_t *visitors, buffer *terms) {
    qsort_r(own->visits, own->count, sizeof(visit), by_host_name, seen->hosts.texts);
    terms->size = 0;
    for (const visit *each = own->visits; each < own->visits + own->count; each++)
        for (uint32_t time = 0; visitors[each->host] > 1 && time < MIN(each->count, MOST_COUNTED_VISITS);
             time++) {
            buffer_add(terms, seen->hosts.texts[each->host]);
            buffer_add_char(terms, ' ');
        }
}

/* In the order of their texts, so that threads don't change the result. */
static bool add_points(clustering *job, visits *seen, model_mix *mix, uint64_t *skipped,
                       tacit_error **error) {
    static const skip_reason no_shared_host = {"no host that another handset visits", false};
    size_t count = seen->handsets.count;
    uint8_t *visitors = find_shared_hosts(seen);
    uint32_t *order = visitors ? malloc((count + 1) * sizeof *order) : NULL;
    if (!order) {
        free(visitors);
        return fail_memory(error);
    }
    for (uint32_t id = 0; id < count; id++)
        order[id] = id;
    qsort_r(order, count, sizeof *order, by_text, seen->handsets.texts);
    buffer terms = {0};
    bool ok = true;
    for (size_t rank = 0; ok && rank < count; rank++) {
        write_terms(seen, &seen->itineraries[order[rank]], visitors, &terms);
        point_row row = {.skipped = terms.size ? NULL : &no_shared_host, .terms = buffer_text(&terms)};
        slice tac = {seen->handsets.texts[order[rank]].data, TAC_DIGITS};
        ok = (!terms.failed || fail_memory(error)) && clustering_take_row(job, &row, error) &&
             (row.skipped || !mix->devices || model_mix_add(mix, tac) || fail_memory(error));
        *skipped += row.skipped != NULL;
    }
    free(order);
    free(visitors);
    buffer_free(&terms);
    return ok;
}

static void warn_of(const tacit_options *options, uint64_t count, const char *thing, const char *reason) {
    if (count)
        say(options, TACIT_WARNING, "skipped %" PRIu64 " %s%s: %s", count, thing, plural(count), reason);
}

static bool read_points(clustering *job, const stream_job *call, typed_source *given, model_mix *mix,
                        tacit_error **error) {
    const tacit_options *options = call->options;
    uint64_t skipped = 0;
    inputs all;
    visits seen = {0};
    bool ok = (given ? inputs_open_typed(&all, given, options, error)
                     : inputs_open(&all, &call->source, 1, options, error)) &&
              visits_read(&seen, &all, error) && add_points(job, &seen, mix, &skipped, error);
    if (ok) {
        warn_of(options, seen.without_serial, "row",
                "the serial number is masked, so the handset is unknown");
        warn_of(options, seen.without_host, "row", "the host is empty, or only an address");
        warn_of(options, skipped, "handset", "no host in common with the others");
        g_autofree char *note = g_strdup_printf("the points are the handsets of %" PRIu64 " rows", all.rows);
        ok = clustering_end_rows(job, source_name(call->source), note, error);
    }
    visits_free(&seen);
    inputs_close(&all);
    return ok;
}

static bool run_stage(clustering *job, const tacit_options *options, gint64 started, buffer *line,
                      tacit_error **error) {
    const tacit_task *task = clustering_task(job);
    size_t count = clustering_kmeans(job)->points.count, passes = 0,
           most = (size_t)option_number(options, "passes");
    gint64 began = g_get_monotonic_time();
    if (count && !task->slide(job, &(tacit_slide){.added = count, .unhurried = true}, error))
        return false;
    if (!count || !task->ready(job))
        return true;
    bool converged = false;
    for (; !converged && passes < (most ? most : USUAL_PASSES); passes++)
        if (!task->pass(job, &converged, error))
            return false;
    buffer_printf(line,
                  "{\"stage\":1,\"window\":%zu,\"added\":%zu,\"evicted\":0,\"points\":%zu,\"renewal\":0,"
                  "\"iterations\":%zu,\"converged\":%s,\"drift\":false,\"seconds\":",
                  count, count, count, passes, converged ? "true" : "false");
    json_add_number(line, (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC, 6);
    buffer_add(line, SLICE(",\"latency\":"));
    json_add_number(line, (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC, 6);
    size_t joint = line->size;
    if (!task->publish(job, write_to_buffer, line, error))
        return false;
    buffer_add_char(line, '\n');
    if (line->failed)
        return fail_memory(error);
    line->data[joint] = ','; /* in place of the task's opening brace */
    return true;
}

static bool prepare(clustering *job, const tacit_options *options, model_mix *mix, tacit_devices **devices,
                    tacit_error **error) {
    point_space *space = clustering_model(job).space;
    if (space->kind != SPACE_UNKNOWN && space->kind != SPACE_TERMS)
        return fail_misuse(error, "with --hosts, --model takes a model that was saved with --hosts");
    space->kind = SPACE_TERMS;
    if (!option_given(options, "db"))
        return true;
    mix->kmeans = clustering_kmeans(job);
    clustering_describe_with(job, model_mix_describe, mix);
    return (mix->devices = *devices = tacit_devices_open(options, error)) &&
           devices_check_key(*devices, options, error);
}

bool cluster_handsets(stream_job call, tacit_error **error) {
    const char *path = call.source;
    const tacit_options *options = call.options;
    gint64 started = g_get_monotonic_time();
    clustering *job = check_call(path, options, error) ? clustering_new(path, options, error) : NULL;
    stream_report *report = job ? stream_report_open(path, options, call.write, call.context, error) : NULL;
    if (report)
        stream_report_call_points(report, "handset");
    tacit_devices *devices = NULL;
    model_mix mix = {0};
    buffer line = {0};
    bool ok = report && prepare(job, options, &mix, &devices, error) &&
              read_points(job, &call, g_steal_pointer(&call.given), &mix, error) &&
              run_stage(job, options, started, &line, error) &&
              (!line.size || stream_report_write(report, line.data, line.size, error)) &&
              clustering_task(job)->finish(job, error);
    ok = report && stream_report_close(report, ok, error);
    typed_source_close(call.given);
    buffer_free(&line);
    model_mix_free(&mix);
    tacit_devices_free(devices);
    clustering_free(job);
    return ok;
}
