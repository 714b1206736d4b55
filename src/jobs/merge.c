#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/update.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <tacit/repository.h>

static bool is_same_file(const char *left, const char *right) {
    struct stat one, other;
    return !stat(left, &one) && !stat(right, &other) && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool add_others(update *job, const char *const *others, size_t count, const tacit_options *options,
                       tacit_error **error) {
    repository *store = update_repository(job);
    if (!count && !repository_exists(store))
        return fail(error, "%s: no such repository; name others to merge into it", repository_path(store));
    for (size_t index = 0; index < count; index++) {
        if (is_same_file(others[index], repository_path(store)))
            say(options, TACIT_WARNING, "%s: it is the repository itself, so not counted again",
                others[index]);
        else if (!update_add_repository(job, others[index], error))
            return false;
    }
    return true;
}

bool tacit_merge(const char *const *others, size_t other_count, const tacit_options *options,
                 tacit_error **error) {
    update *job = update_open(options, "merge", error);
    tacit_table *table =
        job && add_others(job, others, other_count, options, error) ? update_finish(job, error) : NULL;
    bool ok = table;
    if (ok) {
        g_autofree char *learned = answers_summary(table, options);
        say(options, TACIT_SUMMARY, "added %" PRIu64 " records to %s: %s", update_records(job),
            option_text(options, "db"), learned);
    }
    tacit_table_free(table);
    update_close(job);
    return ok;
}
