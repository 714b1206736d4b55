#include "base/options.h"
#include "run/conclude.h"
#include "run/gather.h"

#include <tacit/learn.h>

static evidence *read_logs(inputs *all, tacit_error **error) {
    gather *counts = gather_new(all->options);
    scan_job job = {.context = counts, .needs_agent = true, .take = gather_take};
    evidence *seen = scan_all(all, &job, error) ? gather_finish(counts, error) : NULL;
    gather_free(counts);
    return seen;
}

tacit_table *tacit_learn(const char *const *paths, size_t path_count, const tacit_options *options,
                         tacit_error **error) {
    inputs all;
    method_settings settings = {0};
    evidence *seen = NULL;
    answers found = {0};
    tacit_table *table = NULL;
    if (inputs_open(&all, paths, path_count, options, error) &&
        method_settings_read(&settings, options, error) && (seen = read_logs(&all, error)) &&
        recognize(seen, &settings, &found, error) && (table = answers_table(&found, options, error))) {
        g_autofree char *read = inputs_summary(&all),
                        *learned = answers_summary(&found, settings.keys_are_tacs);
        say(options, TACIT_SUMMARY, "%s: %s", read, learned);
    }
    answers_free(&found);
    evidence_free(seen);
    method_settings_free(&settings);
    inputs_close(&all);
    return table;
}
