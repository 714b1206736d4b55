#include "base/error.h"
#include "base/options.h"
#include "jobs/time_option.h"
#include "jobs/usage/usage.h"

static bool is_one_of(const char *text, const char *words) {
    for (slice rest = slice_of(words); rest.size;) {
        slice word = slice_take(&rest, '|');
        if (word.size == strlen(text) && slice_starts_nocase(word, slice_of(text)))
            return true;
    }
    return false;
}

/* The whole cell, or one item of a list such as "B3, B20". */
static bool has_value(const char *cell, const char *value) {
    g_autofree char *folded = g_utf8_casefold(cell, -1);
    g_auto(GStrv) items = g_strsplit_set(folded, ",;|/", 0);
    bool found = !strcmp(folded, value);
    for (char **item = items; *item && !found; item++)
        found = !strcmp(g_strstrip(*item), value);
    return found;
}

/* "android" is every version of it. */
static bool has_system(const char *cell, const char *value) {
    return slice_starts_nocase(slice_of(cell), slice_of(value)) && cell[strlen(value)] == ' ';
}

static trait trait_of(const char *cell, int column, const char *value) {
    if (value)
        return has_value(cell, value) || (column == COLUMN_OS && has_system(cell, value)) ? TRAIT_HELD
               : *cell                                                                    ? TRAIT_LACKED
                                                                                          : TRAIT_UNKNOWN;
    return is_one_of(cell, "y|yes|t|true|1|supported")            ? TRAIT_HELD
           : is_one_of(cell, "n|no|f|false|0|none|not supported") ? TRAIT_LACKED
                                                                  : TRAIT_UNKNOWN;
}

static bool read_share(usage_question *self, const char *given, const tacit_options *options,
                       tacit_error **error) {
    g_autofree char *valid = g_utf8_make_valid(given, -1);
    g_auto(GStrv) parts = g_strsplit(valid, "=", 2);
    int column;
    if (!devices_resolve(self->devices, "share", parts[0] ? parts[0] : "", &column, error))
        return false;
    g_autofree char *value = parts[0] && parts[1] ? g_utf8_casefold(g_strstrip(parts[1]), -1) : NULL;
    self->share_name = devices_column_name(self->devices, column);
    if (!(self->traits = malloc(devices_rows(self->devices))))
        return fail_memory(error);
    const char *unclear = NULL, *example = NULL;
    bool any_clear = false, any_held = false;
    for (size_t row = 0; row < devices_rows(self->devices); row++) {
        const char *cell = devices_cell(self->devices, row, column);
        self->traits[row] = trait_of(cell, column, value);
        any_held = any_held || self->traits[row] == TRAIT_HELD;
        example = *cell ? cell : example;
        any_clear = any_clear || self->traits[row] != TRAIT_UNKNOWN;
        if (self->traits[row] == TRAIT_UNKNOWN && *cell && !is_one_of(cell, "not known|unknown|n/a|-|?"))
            unclear = cell;
    }
    if (unclear && !any_clear)
        return fail_misuse(error,
                           "--share %s: its values are not yes and no; name one, as in --share '%s=%s'",
                           given, given, unclear);
    if (unclear)
        say(options, TACIT_WARNING,
            "--share %s: values such as '%s' are neither yes nor no, and count as unknown", given, unclear);
    if (!example)
        say(options, TACIT_WARNING, "--share %s: that column is empty for every device", given);
    else if (value && !any_held)
        say(options, TACIT_WARNING, "--share %s: no device has that value; the column holds such as '%s'",
            given, example);
    return true;
}

static bool read_span(usage_question *self, const tacit_options *options, tacit_error **error) {
    self->has_span = option_given(options, "since") || option_given(options, "until");
    self->since = INT64_MIN;
    self->until = INT64_MAX;
    return option_time(options, "since", &self->since, error) &&
           option_time(options, "until", &self->until, error) &&
           (self->since < self->until ||
            fail_misuse(error,
                        "--since must come before --until, which is the first moment that is left out"));
}

bool usage_question_read(usage_question *self, const tacit_devices *devices, const tacit_options *options,
                         tacit_error **error) {
    *self = (usage_question){.devices = devices,
                             .by = option_list(options, "by"),
                             .sums = option_list(options, "sum"),
                             .distinct = option_list(options, "distinct"),
                             .top = (size_t)option_number(options, "top"),
                             .least_handsets = (uint64_t)option_number(options, "min-handsets")};
    if (option_given(options, "decimal"))
        self->decimal_mark = option_is(options, "decimal", "comma") ? ',' : '.';
    self->by_count = g_strv_length(self->by);
    self->sum_count = g_strv_length(self->sums);
    self->distinct_count = g_strv_length(self->distinct);
    if (!self->by_count)
        return fail_misuse(error, "say what to group by, as in --by model, --by brand or --by cell");
    if (MAX(self->by_count, MAX(self->sum_count, self->distinct_count)) > MOST_USAGE_COLUMNS)
        return fail_misuse(error, "--by, --sum and --distinct take %d columns at most", MOST_USAGE_COLUMNS);
    for (size_t index = 0; index < self->by_count; index++) {
        bool is_number = !self->by[index][strspn(self->by[index], "0123456789")];
        self->by_columns[index] = is_number ? NO_COLUMN : devices_column(devices, self->by[index]);
    }
    const char *share = option_text(options, "share");
    return read_span(self, options, error) && devices_check_key(devices, options, error) &&
           (!share || read_share(self, share, options, error));
}

void usage_question_free(usage_question *self) {
    g_strfreev(self->by);
    g_strfreev(self->sums);
    g_strfreev(self->distinct);
    free(self->traits);
}
