/* Picks the command, runs it, and turns its error into a message and an exit status. */
#include "arguments.h"
#include "commands.h"
#include "console.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static void print_overview(FILE *out) {
    static const char *const headings[GROUPS] = {"Everyday", "Checking and keeping a repository",
                                                 "Live streams and services", "Preparing logs",
                                                 "For Hadoop and Spark"};
    fputs("tacit " TACIT_PURPOSE ".\n\nUsage: tacit COMMAND [OPTION...] [ARGUMENT...]\n", out);
    for (command_group group = 0; group < GROUPS; group++) {
        fprintf(out, "\n%s:\n", headings[group]);
        for (const command *const *each = commands; *each; each++)
            if ((*each)->group == group)
                fprintf(out, "  %-10s %s\n", (*each)->name, (*each)->summary);
    }
    fprintf(out, "\n%s", overview_examples);
}

static int run(const char *name, char **words) {
    const command *const *chosen = commands;
    while (*chosen && strcmp((*chosen)->name, name) != 0)
        chosen++;
    if (!*chosen) {
        g_autofree char *message =
            g_strdup_printf("there is no command '%s'; `tacit --help` lists them", name);
        console_say(message);
        return TACIT_MISUSED;
    }
    call parsed;
    tacit_error *error = NULL;
    if (call_parse(&parsed, *chosen, words, &error)) {
        console_attach(parsed.options, call_flag(&parsed, "quiet") != NULL);
        (*chosen)->run(&parsed, &error);
    }
    console_clear();
    int status = error ? (int)tacit_error_get_kind(error) : 0;
    if (error)
        console_say(tacit_error_message(error));
    if (status == TACIT_MISUSED)
        fprintf(stderr, "See `tacit %s --help`.\n", name);
    tacit_error_free(error);
    call_free(&parsed);
    return status;
}

int main(int count, char **words) {
    /* Only the character set: numbers are always written with a point. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        (void)setlocale(LC_CTYPE, "");
    /* A write past the file size limit then fails like any other, with a message. */
    (void)signal(SIGXFSZ, SIG_IGN);
    if (count < 2) {
        print_overview(stderr);
        return TACIT_MISUSED;
    }
    if (!strcmp(words[1], "help") && count > 2)
        return run(words[2], (char *[]){words[2], "--help", NULL});
    if (!strcmp(words[1], "--version"))
        printf("tacit %s\n", tacit_version());
    else if (!strcmp(words[1], "--help") || !strcmp(words[1], "-h") || !strcmp(words[1], "help"))
        print_overview(stdout);
    else
        return run(words[1], words + 1);
    return fflush(stdout) ? TACIT_FAILED : 0;
}
