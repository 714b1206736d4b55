#include "base/options.h"

#include "base/error.h"
#include "base/identities.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

struct tacit_options {
    GHashTable *values; /* name -> GPtrArray of texts */
    tacit_message_handler *on_message;
    tacit_progress_handler *on_progress;
    void *message_context, *progress_context;
    pthread_mutex_t *speaking; /* a stream's feed and its task are on different threads */
    atomic_bool stop_requested, cancelled;
};

typedef struct unit {
    const char *name;
    double factor;
} unit;

static const unit no_units[] = {{"", 1}, {0}};
static const unit size_units[] = {
    {"", 1},         {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10},  {"kib", 0x1p10},
    {"m", 0x1p20},   {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},   {"gb", 0x1p30},
    {"gib", 0x1p30}, {"t", 0x1p40},  {"tb", 0x1p40},  {"tib", 0x1p40}, {0}};
static const unit time_units[] = {{"", 1},     {"ms", 0.001}, {"s", 1},     {"m", 60},
                                  {"min", 60}, {"h", 3600},   {"d", 86400}, {0}};

static const option_spec *find_spec(const char *name) {
    for (const option_spec *const *table = option_tables; *table; table++)
        for (const option_spec *spec = *table; spec->info.name; spec++)
            if (!strcmp(spec->info.name, name))
                return spec;
    return NULL;
}

static bool takes_auto(const option_spec *spec) {
    return spec->info.argument && g_str_has_suffix(spec->info.argument, "|auto");
}

/* NaN when the text is not a number of the option's type. */
static double parse_number(const option_spec *spec, const char *text) {
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    if (rest == text || (spec->type == OPTION_INTEGER && number != floor(number)))
        return NAN;
    rest += *rest == ' ';
    const unit *units = spec->type == OPTION_SIZE       ? size_units
                        : spec->type == OPTION_DURATION ? time_units
                                                        : no_units;
    for (; units->name; units++)
        if (!g_ascii_strcasecmp(rest, units->name))
            return number * units->factor;
    return NAN;
}

static bool check_choice(const option_spec *spec, const char *value, tacit_error **error) {
    const char *words = spec->type == OPTION_SWITCH ? "true|false" : spec->info.argument;
    g_auto(GStrv) choices = g_strsplit(words, "|", 0);
    return g_strv_contains((const char *const *)choices, value) ||
           fail_misuse(error, "--%s takes %s, not '%s'", spec->info.name, words, value);
}

static bool check_number(const option_spec *spec, const char *value, tacit_error **error) {
    double number = parse_number(spec, value);
    if ((number >= spec->least && number <= spec->most) ||
        (takes_auto(spec) && !g_ascii_strcasecmp(value, "auto")))
        return true;
    const char *name = spec->info.name;
    if (spec->type == OPTION_SIZE) {
        g_autofree char *least = g_format_size_full((guint64)spec->least, G_FORMAT_SIZE_IEC_UNITS);
        return fail_misuse(error, "--%s takes a size such as 512M or 2G, at least %s, not '%s'", name, least,
                           value);
    }
    if (spec->type == OPTION_DURATION)
        return fail_misuse(error, "--%s takes a time such as 500ms, 2s or 5m, from %gs to %gs, not '%s'",
                           name, spec->least, spec->most, value);
    if (spec->least > 0 && spec->most == 1)
        return fail_misuse(error, "--%s takes a share above 0 and up to 1, such as 0.9, not '%s'", name,
                           value);
    return fail_misuse(error, "--%s takes a %s from %.15g to %.15g%s, not '%s'", name,
                       spec->type == OPTION_INTEGER ? "whole number" : "number", spec->least, spec->most,
                       takes_auto(spec) ? " or auto" : "", value);
}

tacit_options *tacit_options_new(void) {
    tacit_options *options = g_new0(tacit_options, 1);
    options->values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    pthread_mutex_init(options->speaking = g_new(pthread_mutex_t, 1), NULL);
    return options;
}

bool tacit_options_set(tacit_options *options, const char *name, const char *value, tacit_error **error) {
    const option_spec *spec = find_spec(name);
    if (!spec)
        return fail_misuse(error, "there is no option '%s'", name);
    if (!value)
        return fail_misuse(error, "--%s needs a value", name);
    bool is_word = spec->type == OPTION_CHOICE || spec->type == OPTION_SWITCH;
    g_autofree char *text = is_word ? g_ascii_strdown(value, -1) : g_strdup(value);
    if (is_word ? !check_choice(spec, text, error)
                : spec->type >= OPTION_INTEGER && !check_number(spec, text, error))
        return false;
    GPtrArray *values = g_hash_table_lookup(options->values, name);
    if (!values || spec->type != OPTION_TEXTS) {
        values = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_replace(options->values, (void *)spec->info.name, values);
    }
    g_ptr_array_add(values, g_steal_pointer(&text));
    return true;
}

void tacit_options_free(tacit_options *options) {
    if (!options)
        return;
    g_hash_table_unref(options->values);
    pthread_mutex_destroy(options->speaking);
    g_free(options->speaking);
    g_free(options);
}

const tacit_option_info *tacit_option_find(const char *name) {
    const option_spec *spec = find_spec(name);
    return spec ? &spec->info : NULL;
}

void tacit_options_on_message(tacit_options *options, tacit_message_handler *handler, void *context) {
    options->on_message = handler;
    options->message_context = context;
}

void tacit_options_on_progress(tacit_options *options, tacit_progress_handler *handler, void *context) {
    options->on_progress = handler;
    options->progress_context = context;
}

void tacit_options_request_stop(tacit_options *options) {
    options->stop_requested = true;
}

void tacit_options_cancel(tacit_options *options) {
    options->cancelled = true;
}

void tacit_options_resume(tacit_options *options) {
    options->stop_requested = options->cancelled = false;
}

const char *option_text_at(const tacit_options *options, const char *name, size_t index) {
    assert(find_spec(name));
    const GPtrArray *values = options ? g_hash_table_lookup(options->values, name) : NULL;
    return values && index < values->len ? values->pdata[index] : NULL;
}

char **option_list(const tacit_options *options, const char *name) {
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    const char *value;
    for (size_t index = 0; (value = option_text_at(options, name, index)); index++) {
        g_auto(GStrv) items = g_strsplit(value, ",", 0);
        for (char **item = items; *item; item++)
            if (*g_strstrip(*item))
                g_strv_builder_add(list, *item);
    }
    return g_strv_builder_end(list);
}

bool option_given(const tacit_options *options, const char *name) {
    return option_text_at(options, name, 0) != NULL;
}

const char *option_text(const tacit_options *options, const char *name) {
    const char *given = option_text_at(options, name, 0);
    const option_spec *spec = find_spec(name);
    return given || !spec ? given : spec->info.fallback;
}

bool option_is(const tacit_options *options, const char *name, const char *choice) {
    return !g_strcmp0(option_text(options, name), choice);
}

bool option_switch(const tacit_options *options, const char *name) {
    return option_is(options, name, "true");
}

double option_number(const tacit_options *options, const char *name) {
    const char *text = option_text(options, name);
    const option_spec *spec = find_spec(name);
    return text && spec && g_ascii_strcasecmp(text, "auto") ? parse_number(spec, text) : 0;
}

unsigned options_threads(const tacit_options *options) {
    if (option_given(options, "threads"))
        return (unsigned)option_number(options, "threads");
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? g_get_num_processors()
                                                          : (unsigned)CPU_COUNT(&allowed);
}

simd_level options_simd(const tacit_options *options) {
    simd_level allowed = option_is(options, "simd", "portable") ? SIMD_PORTABLE
                         : option_is(options, "simd", "avx2")   ? SIMD_AVX2
                                                                : SIMD_AVX512;
    return MIN(allowed, simd_supported());
}

bool options_stop_requested(const tacit_options *options) {
    return options && (options->stop_requested || options->cancelled);
}

bool options_check_cancel(const tacit_options *options, tacit_error **error) {
    return !(options && options->cancelled) || fail_as(error, TACIT_ERROR_CANCELLED, "cancelled");
}

void say(const tacit_options *options, tacit_message_kind kind, const char *format, ...) {
    if (!options || !options->on_message)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *given = g_strdup_vprintf(format, arguments), *text = message_copy(slice_of(given));
    va_end(arguments);
    pthread_mutex_lock(options->speaking);
    options->on_message(options->message_context, kind, text);
    pthread_mutex_unlock(options->speaking);
}

void say_progress(const tacit_options *options, uint64_t bytes, uint64_t total, uint64_t rows) {
    if (!options || !options->on_progress)
        return;
    pthread_mutex_lock(options->speaking);
    options->on_progress(options->progress_context, bytes, total, rows);
    pthread_mutex_unlock(options->speaking);
}
