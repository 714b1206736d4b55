#include "jobs/learn/stored.h"

#include "base/error.h"
#include "base/options.h"
#include "model/scrub.h"
#include "recognize/keywords.h"
#include "store/sightings.h"

enum { MOST_CANDIDATES = 1000 };

bool stored_keys_check(evidence *seen, tacit_error **error) {
    size_t count;
    const device *devices = evidence_devices(seen, &count, error);
    buffer masked = {0};
    bool is_personal = false;
    for (size_t index = 0; devices && !is_personal && index < count; index++, masked.size = 0)
        is_personal = mask_ids(devices[index].key, &masked);
    buffer_free(&masked);
    return devices &&
           (!is_personal || fail(error, "the --key column holds addresses, phone numbers or ids, which "
                                        "a repository never keeps; leave out --db, use another key, or give "
                                        "--trust-key if they identify nobody"));
}

bool stored_keys_admit(repository *store, bool keys_are_tacs, tacit_error **error) {
    g_autofree char *known = NULL;
    const char *kind = keys_are_tacs ? "tac" : "other";
    if (!repository_get(store, "keys", &known, error))
        return false;
    if (known && strcmp(known, kind) != 0)
        return fail(error, "%s: it was learned %s --key, and this evidence %s; use another repository",
                    repository_path(store), keys_are_tacs ? "with" : "without",
                    keys_are_tacs ? "without" : "with");
    return !repository_in_transaction(store) || repository_put(store, "keys", kind, error);
}

char *stored_key_parse(repository *store, const char *typed, tacit_error **error) {
    bool are_tacs;
    if (!repository_keys_are_tacs(store, &are_tacs, error))
        return NULL;
    imei id;
    slice key = slice_trim(slice_of(typed));
    const skip_reason *reason = are_tacs ? imei_parse(key, TAC_LOST_ZERO, &id) : NULL;
    buffer masked = {0};
    bool is_personal = !are_tacs && mask_ids(key, &masked), is_stored = false;
    buffer_free(&masked);
    if (is_personal && !device_is_stored(store, key, &is_stored, error))
        return NULL;
    if (reason)
        fail_misuse(error, "give a TAC of 8 digits, or an IMEI: %s", reason->text);
    else if (!key.size || (is_personal && !is_stored))
        fail_misuse(error, "the key is empty, or an address, phone number or id, which no repository holds");
    else
        return are_tacs ? g_strndup(id.digits, TAC_DIGITS) : g_strndup(key.data, key.size);
    return NULL;
}

static bool is_built_in(const dictionary *stop_words) {
    dictionary built_in = {0};
    bool same =
        stop_words_add(&built_in, slice_of(built_in_stop_words)) && built_in.count == stop_words->count;
    for (size_t id = 0; same && id < built_in.count; id++)
        same = dictionary_find(stop_words, built_in.texts[id]) != NO_ID;
    dictionary_free(&built_in);
    return same;
}

/* The method's name, the number of candidates and any stop words of the user's own, a line each. */
static char *describe(const method_settings *method) {
    GString *text = g_string_new(method->kind == METHOD_JACCARD ? "jaccard" : "learned");
    g_string_append_printf(text, "\n%zu", method->candidates);
    if (!is_built_in(&method->stop_words)) {
        g_string_append_c(text, '\n');
        for (size_t id = 0; id < method->stop_words.count; id++)
            g_string_append_printf(text, "%s\n", method->stop_words.texts[id].data);
    }
    return g_string_free(text, FALSE);
}

bool stored_method_recall(repository *store, method_settings *method, const tacit_options *options,
                          tacit_error **error) {
    if (option_given(options, "method") || option_given(options, "candidates") ||
        option_given(options, "stop-words"))
        return true;
    g_autofree char *text = NULL;
    if (!repository_get(store, "method", &text, error))
        return false;
    g_auto(GStrv) parts = g_strsplit(text ? text : "", "\n", 3);
    if (g_strv_length(parts) < 2)
        return true;
    method->kind = strcmp(parts[0], "jaccard") != 0 ? METHOD_LEARNED : METHOD_JACCARD;
    method->candidates = MIN(g_ascii_strtoull(parts[1], NULL, 10), MOST_CANDIDATES);
    if (method->kind == METHOD_JACCARD || method->candidates || parts[2])
        say(options, TACIT_WARNING,
            "%s: going on with its own settings (--method %s%s%s); give --method to change",
            repository_path(store), parts[0], method->candidates ? ", --candidates" : "",
            parts[2] ? ", --stop-words" : "");
    if (!parts[2])
        return true;
    dictionary_clear(&method->stop_words);
    return stop_words_add(&method->stop_words, slice_of(parts[2])) || fail_memory(error);
}

bool stored_method_replace(repository *store, const method_settings *method, bool *is_current,
                           tacit_error **error) {
    g_autofree char *text = describe(method), *stored = NULL, *release = NULL;
    if (!repository_get(store, "method", &stored, error) ||
        !repository_get(store, "concluded-by", &release, error))
        return false;
    *is_current = !g_strcmp0(stored, text) && !g_strcmp0(release, TACIT_VERSION);
    return repository_put(store, "method", text, error) &&
           repository_put(store, "concluded-by", TACIT_VERSION, error);
}
