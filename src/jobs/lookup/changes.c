/* What the last updates have changed. */
#include "jobs/lookup/changes.h"

#include "jobs/time_option.h"
#include "store/changes.h"

#include <tacit/repository.h>

bool baseline_of_options(repository *store, const tacit_options *options, int64_t usual_count,
                         int64_t *baseline, tacit_error **error) {
    int64_t since = NO_TIME, count = option_given(options, "updates")
                                         ? (int64_t)option_number(options, "updates")
                                         : usual_count;
    if (option_given(options, "since") && option_given(options, "updates"))
        return fail_misuse(error, "give either --since or --updates");
    return option_time(options, "since", &since, error) &&
           changes_baseline(store, since, count, baseline, error);
}

tacit_table *tacit_changes(const tacit_options *options, tacit_error **error) {
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    int64_t baseline;
    tacit_table *table =
        store && repository_begin(store, error) && baseline_of_options(store, options, 1, &baseline, error)
            ? changes_table(store, baseline, error)
            : NULL;
    if (table) {
        size_t count = tacit_table_rows(table), added = 0;
        for (size_t row = 0; row < count; row++)
            added += !strcmp(tacit_table_get(table, row, "change").text, "new");
        say(options, TACIT_SUMMARY, "%zu new, %zu changed", added, count - added);
    }
    repository_close(store);
    return table;
}
