/* Manual pages in roff. */
#include "reference.h"

#include <string.h>

/* So that it shows as typed and can be pasted into a shell. */
static void add_text(GString *out, const char *text) {
    static const char *const escapes[128] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha"};
    g_string_append(out, *text == '.' ? "\\&" : "");
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character >= G_N_ELEMENTS(escapes))
            g_string_append_printf(out, "\\[u%04X]", character);
        else if (escapes[character])
            g_string_append(out, escapes[character]);
        else
            g_string_append_c(out, *text);
    }
}

static void add_between(GString *out, const char *before, const char *text, const char *after) {
    g_string_append(out, before);
    add_text(out, text);
    g_string_append(out, after);
}

/* Help text is paragraphs, indented lines that keep their layout, and a line "Examples:". */
static void add_help_text(GString *out, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    bool is_literal = false, starts_paragraph = false;
    for (char **line = lines; *line; line++) {
        bool is_indented = g_str_has_prefix(*line, "  ");
        if (is_indented != is_literal)
            g_string_append(out, is_indented ? ".EX\n" : ".EE\n");
        is_literal = is_indented;
        if (!strcmp(*line, "Examples:"))
            g_string_append(out, ".SH EXAMPLES\n");
        else if (**line)
            add_between(out, starts_paragraph ? ".PP\n" : "", *line + (is_indented ? 2 : 0), "\n");
        starts_paragraph = !**line;
    }
    g_string_append(out, is_literal ? ".EE\n" : "");
}

static void add_heading(GString *out, const char *name, const char *summary) {
    g_autofree char *title = g_ascii_strup(name, -1);
    add_between(out, ".TH ", title, "");
    g_string_append_printf(out, " 1 \"\" \"tacit %s\" \"The tacit manual\"\n.nh\n.ad l\n", tacit_version());
    add_between(out, ".SH NAME\n", name, " \\- ");
    add_between(out, "", summary, "\n");
}

static void add_option(GString *out, const tacit_option_info *info) {
    g_string_append(out, ".TP\n");
    if (info->letter)
        g_string_append_printf(out, "\\fB\\-%c\\fR, ", info->letter);
    add_between(out, "\\fB\\-\\-", info->name, "\\fR");
    if (info->argument)
        add_between(out, " \\fI", info->argument, "\\fR");
    g_autofree char *help = flag_help(info);
    add_between(out, "\n", help, ".\n");
}

static const char exit_status[] =
    ".SH EXIT STATUS\n0 when the job is done, 1 when it failed, 2 after a wrong call.\n";

void write_command_page(GString *out, const command *described) {
    g_autofree char *name = g_strconcat("tacit-", described->name, NULL);
    add_heading(out, name, described->summary);
    add_between(out, ".SH SYNOPSIS\n\\fBtacit ", described->name, "\\fR [OPTION...]");
    if (described->arguments)
        add_between(out, " ", described->arguments, "");
    g_string_append(out, "\n.SH DESCRIPTION\n");
    add_between(out, "", described->summary, ".\n.PP\n");
    add_help_text(out, described->details);
    g_string_append(out, ".SH OPTIONS\n");
    g_autoptr(GPtrArray) flags = command_flags(described);
    for (guint index = 0; index < flags->len; index++)
        add_option(out, flags->pdata[index]);
    g_string_append_printf(out, "%s.SH SEE ALSO\n.BR tacit (1)\n", exit_status);
}

void write_overview_page(GString *out) {
    add_heading(out, "tacit", TACIT_PURPOSE);
    g_string_append(out, ".SH SYNOPSIS\n\\fBtacit\\fR COMMAND [OPTION...] [ARGUMENT...]\n.SH DESCRIPTION\n");
    add_help_text(
        out, "A TAC is the first eight digits of an IMEI. tacit reads logs or packet captures that pair\n"
             "IMEIs with User-Agents, works out each TAC's model, and keeps the evidence in a repository.\n"
             "It also recognises and clusters live streams, in a window that sizes itself.\n\n"
             "The input - is standard input. Results go to standard output, as an aligned table on a\n"
             "terminal and otherwise as TSV. Progress, warnings and a summary go to standard error.\n");
    g_string_append(out, ".SH COMMANDS\n");
    for (const command *const *each = commands; *each; each++) {
        add_between(out, ".TP\n\\fBtacit\\-", (*each)->name, "\\fR(1)\n");
        add_between(out, "", (*each)->summary, ".\n");
    }
    add_help_text(out, overview_examples);
    g_string_append_printf(
        out, "%s.SH SEE ALSO\nThe pages in \\fIshare/doc/tacit\\fR under the prefix, such as /usr.\n",
        exit_status);
}
