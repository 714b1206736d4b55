/* What the last updates have changed. */
#include "base/options.h"
#include "store/conclusions.h"

#include <tacit/repository.h>

tacit_table *tacit_changes(const tacit_options *options, tacit_error **error) {
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    tacit_table *table =
        store ? conclusions_changes(store, (int64_t)option_number(options, "updates"), error) : NULL;
    if (table) {
        size_t count = tacit_table_rows(table), added = 0;
        for (size_t row = 0; row < count; row++)
            added += !strcmp(tacit_table_get(table, row, "change").text, "new");
        say(options, TACIT_SUMMARY, "%zu new, %zu changed", added, count - added);
    }
    repository_close(store);
    return table;
}
