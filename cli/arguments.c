#include "arguments.h"

#include <signal.h>
#include <string.h>

static const tacit_option_info quiet_flag = {"quiet", NULL, NULL, "No progress bar or summary", 'q'};

typedef struct flag {
    const tacit_option_info *info;
    bool is_library_option;
    char *help;
    char **values;
    gboolean present;
} flag;

char *flag_help(const tacit_option_info *info) {
    return info->fallback ? g_strdup_printf("%s (default: %s)", info->help, info->fallback)
                          : g_strdup(info->help);
}

GPtrArray *command_flags(const command *chosen) {
    GPtrArray *flags = g_ptr_array_new();
    for (const tacit_option_info *info = chosen->flags; info && info->name; info++)
        g_ptr_array_add(flags, (void *)info);
    g_auto(GStrv) names = g_strsplit(chosen->options ? chosen->options : "", " ", 0);
    for (char **name = names; *name; name++) {
        const tacit_option_info *info = tacit_option_find(*name);
        g_assert(info);
        g_ptr_array_add(flags, (void *)info);
    }
    if (chosen->prints_table)
        g_ptr_array_add(flags, (void *)tacit_option_find("output"));
    g_ptr_array_add(flags, (void *)&quiet_flag);
    return flags;
}

static void clear_flag(void *address) {
    flag *each = address;
    g_free(each->help);
    g_strfreev(each->values);
}

static GArray *list_flags(const command *chosen) {
    GArray *flags = g_array_new(FALSE, FALSE, sizeof(flag));
    g_array_set_clear_func(flags, clear_flag);
    g_autoptr(GPtrArray) infos = command_flags(chosen);
    for (guint index = 0; index < infos->len; index++) {
        const tacit_option_info *info = infos->pdata[index];
        flag each = {info, info == tacit_option_find(info->name), flag_help(info), NULL, FALSE};
        g_array_append_val(flags, each);
    }
    return flags;
}

static GOptionContext *new_parser(const command *chosen, GArray *flags, char ***arguments) {
    g_autofree char *program = g_strconcat("tacit ", chosen->name, NULL);
    g_set_prgname(program);
    GOptionContext *parser = g_option_context_new(chosen->arguments);
    g_option_context_set_summary(parser, chosen->summary);
    g_option_context_set_description(parser, chosen->details);
    GOptionEntry *entries = g_new0(GOptionEntry, flags->len + 2);
    /* Values are taken as file names, which GLib passes on as bytes in any locale. */
    for (guint index = 0; index < flags->len; index++) {
        flag *each = &g_array_index(flags, flag, index);
        bool is_switch = !each->info->argument;
        entries[index] = (GOptionEntry){each->info->name,
                                        each->info->letter,
                                        0,
                                        is_switch ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
                                        is_switch ? (void *)&each->present : (void *)&each->values,
                                        each->help,
                                        each->info->argument};
    }
    entries[flags->len] =
        (GOptionEntry){G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, arguments, NULL, NULL};
    g_option_context_add_main_entries(parser, entries, NULL);
    g_free(entries);
    return parser;
}

static bool store_value(call *self, const flag *given, const char *value, tacit_error **error) {
    GPtrArray *values = g_hash_table_lookup(self->flags, given->info->name);
    if (!values)
        g_hash_table_insert(self->flags, (void *)given->info->name,
                            values = g_ptr_array_new_with_free_func(g_free));
    g_ptr_array_add(values, g_strdup(value));
    return !given->is_library_option || tacit_options_set(self->options, given->info->name, value, error);
}

bool call_parse(call *self, const command *chosen, char **words, tacit_error **error) {
    *self = (call){
        .options = tacit_options_new(),
        .flags = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref)};
    g_autoptr(GArray) flags = list_flags(chosen);
    char **arguments = NULL;
    g_autoptr(GOptionContext) parser = new_parser(chosen, flags, &arguments);
    g_auto(GStrv) unparsed = g_strdupv(words);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(parser, &unparsed, &problem))
        return tacit_error_set(error, TACIT_MISUSED, "%s", problem->message);
    self->arguments = (const char *const *)arguments;
    self->argument_count = arguments ? g_strv_length(arguments) : 0;

    for (guint index = 0; index < flags->len; index++) {
        const flag *each = &g_array_index(flags, flag, index);
        if (each->present && !store_value(self, each, "true", error))
            return false;
        for (char **value = each->values; value && *value; value++)
            if (!store_value(self, each, *value, error))
                return false;
    }
    if (self->argument_count < chosen->least_arguments || self->argument_count > chosen->most_arguments)
        return tacit_error_set(error, TACIT_MISUSED, "too %s arguments; usage: tacit %s %s",
                               self->argument_count < chosen->least_arguments ? "few" : "many", chosen->name,
                               chosen->arguments ? chosen->arguments : "");
    return true;
}

const char *const *call_flag_values(const call *self, const char *name, size_t *count) {
    const GPtrArray *values = g_hash_table_lookup(self->flags, name);
    *count = values ? values->len : 0;
    return values ? (const char *const *)values->pdata : NULL;
}

const char *call_flag(const call *self, const char *name) {
    size_t count;
    const char *const *values = call_flag_values(self, name, &count);
    return count ? values[count - 1] : NULL;
}

static tacit_options *volatile running_job;

static void request_stop(int signal_number) {
    (void)signal_number;
    if (running_job)
        tacit_options_request_stop(running_job);
}

void stop_on_signals(const call *self) {
    running_job = self->options;
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void call_free(call *self) {
    running_job = NULL;
    g_strfreev((char **)self->arguments);
    tacit_options_free(self->options);
    g_hash_table_unref(self->flags);
}
