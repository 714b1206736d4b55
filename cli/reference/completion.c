/* Each command's flags, as tables for the shells. */
#include "reference.h"

#include <string.h>

/* What can be offered for a flag's value: "FILE", the choices as "a b c", or "" for free text. */
static char *offers(const char *argument) {
    if (strstr(argument, "FILE") || strstr(argument, "FOLDER"))
        return g_strdup("FILE");
    g_autoptr(GString) words = g_string_new(NULL);
    g_auto(GStrv) choices = g_strsplit(argument, "|", 0);
    /* A choice in capitals, as N in "auto|N", stands for a value. */
    for (char **choice = choices; *choice; choice++)
        if (g_ascii_islower(**choice))
            g_string_append_printf(words, "%s%s", words->len ? " " : "", *choice);
    return g_strdup(words->str);
}

static void add_quoted(GString *out, const char *text) {
    g_autofree char *quoted = g_shell_quote(text);
    g_string_append_printf(out, " %s", quoted);
}

static void add_bash_flag(GString *out, const tacit_option_info *info) {
    g_autofree char *values = info->argument ? offers(info->argument) : g_strdup("SWITCH");
    g_string_append_printf(out, " [--%s]='%s'", info->name, values);
    if (info->letter)
        g_string_append_printf(out, " [-%c]='%s'", info->letter, values);
}

static void add_zsh_flag(GString *out, const tacit_option_info *info) {
    g_autofree char *help = flag_help(info);
    g_autoptr(GString) rest = g_string_new(help);
    g_string_replace(rest, "]", "\\]", 0);
    g_string_prepend_c(rest, '[');
    g_string_append_c(rest, ']');
    if (info->argument) {
        g_autofree char *values = offers(info->argument),
                        *label = g_strdelimit(g_strdup(info->argument), ":", ' ');
        g_string_append_printf(rest,
                               !strcmp(values, "FILE") ? ":%s:_files"
                               : *values               ? ":%s:(%s)"
                                                       : ":%s: ",
                               label, values);
    }
    g_autofree char *full = g_strdup_printf("*--%s%s%s", info->name, info->argument ? "=" : "", rest->str),
                    *brief = g_strdup_printf("-%c%s", info->letter, rest->str);
    add_quoted(out, full);
    if (info->letter)
        add_quoted(out, brief);
}

static void add_flag_cases(GString *out, const char *chosen,
                           void (*add_flag)(GString *, const tacit_option_info *)) {
    g_string_append_printf(out, "case %s in\n", chosen);
    for (const command *const *each = commands; *each; each++) {
        g_string_append_printf(out, "%s) flags=(", (*each)->name);
        g_autoptr(GPtrArray) flags = command_flags(*each);
        for (guint index = 0; index < flags->len; index++)
            add_flag(out, flags->pdata[index]);
        add_flag(out, &(tacit_option_info){.name = "help", .help = "Show the options and examples"});
        g_string_append(out, " ) ;;\n");
    }
    g_string_append(out, "esac\n");
}

void write_bash_tables(GString *out) {
    g_string_append(out, "names=(");
    for (const command *const *each = commands; *each; each++)
        add_quoted(out, (*each)->name);
    g_string_append(out, " )\n");
    add_flag_cases(out, "${COMP_WORDS[1]}", add_bash_flag);
}

void write_zsh_tables(GString *out) {
    g_string_append(out, "names=(");
    for (const command *const *each = commands; *each; each++) {
        g_autofree char *entry = g_strconcat((*each)->name, ":", (*each)->summary, NULL);
        add_quoted(out, entry);
    }
    g_string_append(out, " )\n");
    add_flag_cases(out, "$words[2]", add_zsh_flag);
}
