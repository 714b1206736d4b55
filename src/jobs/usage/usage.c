#include "jobs/usage/usage.h"
#include "base/options.h"

#include <inttypes.h>

tacit_table *tacit_usage(const tacit_devices *devices, const char *const *paths, size_t path_count,
                         const tacit_options *options, tacit_error **error) {
    inputs all;
    usage_question asked = {0};
    usage_groups groups = {0};
    tacit_table *table = NULL;
    if (inputs_open(&all, paths, path_count, options, error) &&
        usage_question_read(&asked, devices, options, error) && usage_count(&asked, &all, &groups, error)) {
        size_t count = groups.keys.count, folded = 0;
        g_autofree char *read = inputs_summary(&all);
        g_autofree char *span =
            g_strdup_printf(", %" PRIu64 " of them outside the span", groups.outside_span);
        if ((table = usage_table(&asked, &groups, &folded, error)))
            say(options, TACIT_SUMMARY,
                "%s%s: %zu group%s, of which %zu %shad under --min-handsets %" PRIu64
                " and went into (other)",
                read, asked.has_span ? span : "", count, plural(count), folded,
                asked.top ? "were below --top or " : "", asked.least_handsets);
    }
    usage_groups_free(&groups);
    usage_question_free(&asked);
    inputs_close(&all);
    return table;
}
