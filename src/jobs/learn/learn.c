#include "jobs/partial/learn.h"
#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/gather.h"
#include "jobs/learn/load.h"

#include <inttypes.h>
#include <tacit/learn.h>

static evidence *read_logs(inputs *all, tacit_error **error) {
    gather *counts = gather_new(all->options);
    scan_job job = {.context = counts, .needs_agent = true, .take = gather_take};
    evidence *seen = scan_all(all, &job, error) ? gather_finish(counts, error) : NULL;
    gather_free(counts);
    return seen;
}

static tacit_table *learn_in_memory(inputs *all, tacit_error **error) {
    method_settings settings;
    evidence *seen = NULL;
    answers found = {0};
    tacit_table *table = NULL;
    if (method_settings_read(&settings, all->options, error) && (seen = read_logs(all, error)) &&
        recognize(seen, &settings, &found, error))
        table = answers_table(&found, all->options, error);
    answers_free(&found);
    evidence_free(seen);
    method_settings_free(&settings);
    return table;
}

static tacit_table *learn_into_repository(inputs *all, uint64_t *added, tacit_error **error) {
    update *job = update_open(all->options, "learn", error);
    tacit_table *table = job && load_logs(job, all, error) ? update_finish(job, error) : NULL;
    *added = table ? update_records(job) : 0;
    update_close(job);
    return table;
}

static tacit_table *learn(inputs *all, uint64_t *added, tacit_error **error) {
    if (!g_ascii_strcasecmp(option_text(all->options, "format"), "partial"))
        return learn_from_partials(all, added, error);
    if (option_given(all->options, "load-id")) {
        fail_misuse(error, "--load-id goes with --format partial; a log is known by its content");
        return NULL;
    }
    return option_given(all->options, "db") ? learn_into_repository(all, added, error)
                                            : learn_in_memory(all, error);
}

tacit_table *tacit_learn(const char *const *paths, size_t path_count, const tacit_options *options,
                         tacit_error **error) {
    inputs all;
    uint64_t added = 0;
    const char *path = option_text(options, "db");
    tacit_table *table = NULL;
    if (inputs_open(&all, paths, path_count, options, error))
        table = learn(&all, &added, error);
    if (table) {
        g_autofree char *read = inputs_summary(&all), *learned = answers_summary(table, options);
        if (path)
            say(options, TACIT_SUMMARY, "%s: added %" PRIu64 " to %s: %s", read, added, path, learned);
        else
            say(options, TACIT_SUMMARY, "%s: %s", read, learned);
    }
    inputs_close(&all);
    return table;
}
