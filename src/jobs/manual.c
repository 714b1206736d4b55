/* Manual answers, and what the updates have changed. */
#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/stored.h"
#include "model/scrub.h"
#include "store/conclusions.h"

#include <tacit/repository.h>

enum { LONGEST_NAME = 200 };

/* A NULL name stays NULL. */
static bool read_name(const char *typed, const char *what, char **name, tacit_error **error) {
    if (!typed)
        return true;
    *name = g_strstrip(g_strdup(typed));
    if (!**name || strlen(*name) > LONGEST_NAME || !g_utf8_validate(*name, -1, NULL) ||
        g_regex_match_simple("\\p{Cc}", *name, 0, 0))
        return fail_misuse(error, "a %s is one line of UTF-8 text, of 1 to %d bytes", what, LONGEST_NAME);
    buffer masked = {0};
    bool is_personal = mask_ids(slice_of(*name), &masked);
    buffer_free(&masked);
    return !is_personal ||
           fail_misuse(error,
                       "the %s holds what looks like an IMEI, phone number or address, which a repository "
                       "never keeps",
                       what);
}

bool tacit_set(const char *tac, const char *model, const tacit_options *options, tacit_error **error) {
    g_autofree char *key = NULL, *name = NULL, *brand = NULL;
    if (!read_name(model, "model", &name, error) ||
        !read_name(option_text(options, "brand"), "brand", &brand, error))
        return false;
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_WRITE, options, error);
    bool changed = false;
    int64_t update_id = 0;
    bool ok = store && repository_begin(store, error) && (key = stored_key_parse(store, tac, error)) &&
              conclusions_set(store, slice_of(key), name, brand, &changed, error) &&
              (changed || fail(error, "%s has no manual answer to remove", key)) &&
              conclusions_record(store, "set", &update_id, error) && repository_commit(store, error);
    if (ok)
        say(options, TACIT_SUMMARY,
            name ? "%s is now %s, whatever later loads show" : "%s follows the traffic again%s", key,
            name ? name : "");
    repository_close(store);
    return ok;
}

tacit_table *tacit_changes(const tacit_options *options, tacit_error **error) {
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    tacit_table *table =
        store ? conclusions_changes(store, (int64_t)option_number(options, "updates"), error) : NULL;
    if (table) {
        size_t count = tacit_table_rows(table), added = 0;
        for (size_t row = 0; row < count; row++)
            added += !strcmp(tacit_table_cell(table, row, 1), "new");
        say(options, TACIT_SUMMARY, "%zu new, %zu changed", added, count - added);
    }
    repository_close(store);
    return table;
}
