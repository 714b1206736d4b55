#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/update.h"
#include "jobs/time_option.h"

#include <inttypes.h>
#include <tacit/repository.h>

enum { SHOWN_IDS = 5 };

static bool find_one(repository *store, const char *name, GArray *found, tacit_error **error) {
    guint before = found->len;
    if (!loads_find(store, name, found, error))
        return false;
    guint count = found->len - before;
    g_autoptr(GString) ids = g_string_new(NULL);
    for (guint index = before; index < before + MIN(count, SHOWN_IDS); index++)
        g_string_append_printf(ids, "%s'#%" PRId64 "'", ids->len ? ", " : "",
                               g_array_index(found, load, index).id);
    load_draft *shown = load_draft_new(name);
    if (!count)
        fail(error, "%s: no load is named %s; tacit loads lists them", repository_path(store), shown->name);
    else if (count > 1)
        fail(error, "%s: %u loads are named %s; name one by its id: %s%s", repository_path(store), count,
             shown->name, ids->str, count > SHOWN_IDS ? "..." : "");
    load_draft_free(shown);
    return count == 1;
}

static bool remove_named(update *job, const char *const *names, size_t count, const tacit_options *options,
                         uint64_t *removed, tacit_error **error) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(load));
    for (size_t index = 0; index < count; index++)
        if (!find_one(update_repository(job), names[index], found, error))
            return false;
    for (guint index = 0; index < found->len; index++)
        if (g_array_index(found, load, index).is_legacy)
            say(options, TACIT_WARNING,
                "%s: version 1 kept no handsets or times for each load, so its own may stay until that "
                "version's "
                "other loads go too; its records are taken out exactly",
                g_array_index(found, load, index).label);
    *removed = found->len;
    return !found->len || update_remove(job, found, error);
}

static tacit_table *change(const char *const *names, size_t count, const tacit_options *options,
                           tacit_error **error) {
    int64_t before = NO_TIME;
    update *job =
        option_time(options, "before", &before, error) ? update_open(options, "loads", error) : NULL;
    if (!job)
        return NULL;
    repository *store = update_repository(job);
    uint64_t removed = 0, dropped = 0;
    bool ok = (repository_exists(store) ||
               fail_as(error, TACIT_ERROR_MISSING, "%s: no such repository", repository_path(store))) &&
              update_begin(job, error) && remove_named(job, names, count, options, &removed, error) &&
              (before == NO_TIME || update_drop_before(job, before, &dropped, error)) &&
              update_conclude(job, error);
    tacit_table *table = ok ? loads_table(store, error) : NULL;
    if (table && !update_commit(job, error))
        tacit_table_free(g_steal_pointer(&table));
    if (table)
        say(options, TACIT_SUMMARY, "took %" PRIu64 " load%s out of %s: %zu left", removed + dropped,
            plural(removed + dropped), repository_path(store), tacit_table_rows(table));
    update_close(job);
    return table;
}

tacit_table *tacit_loads(const char *const *removed, size_t removed_count, const tacit_options *options,
                         tacit_error **error) {
    if (removed_count || option_given(options, "before"))
        return change(removed, removed_count, options, error);
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    tacit_table *table = store && repository_begin(store, error) ? loads_table(store, error) : NULL;
    repository_close(store);
    return table;
}
