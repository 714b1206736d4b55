#include "console.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, REDRAW_MICROSECONDS = 100000 };

static struct {
    bool quiet, bar_shown;
    gint64 started, drawn;
    _Atomic size_t messages;
} console;

char *without_controls(const char *text) {
    char *copy = g_utf8_make_valid(text, -1), *end = copy;
    for (const char *at = copy, *next; *at; at = next) {
        next = g_utf8_next_char(at);
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            *end++ = ' ';
        else
            while (at < next)
                *end++ = *at++;
    }
    *end = '\0';
    return copy;
}

void console_clear(void) {
    if (console.bar_shown)
        fputs("\r\033[K", stderr);
    console.bar_shown = false;
}

void console_say(const char *text) {
    console_clear();
    g_autofree char *line = without_controls(text);
    fprintf(stderr, "tacit: %s\n", line);
    console.messages++;
}

size_t console_messages(void) {
    return console.messages;
}

static void show_message(void *context, tacit_message_kind kind, const char *text) {
    (void)context;
    if (kind == TACIT_WARNING || !console.quiet)
        console_say(text);
}

static void show_progress(void *context, uint64_t bytes, uint64_t total, uint64_t rows) {
    (void)context;
    gint64 now = g_get_monotonic_time();
    if (now - console.drawn < REDRAW_MICROSECONDS)
        return;
    console.drawn = now;
    double seconds = (double)(now - console.started) / G_USEC_PER_SEC;
    g_autofree char *done = g_format_size(bytes), *all = g_format_size(total);
    g_autoptr(GString) line = g_string_new("\r");
    bool measurable = bytes && bytes <= total;
    double share = measurable ? (double)bytes / (double)total : 0;
    if (measurable) {
        g_string_append_c(line, '[');
        for (int cell = 0; cell < BAR_WIDTH; cell++)
            g_string_append_c(line, cell < share * BAR_WIDTH ? '#' : '-');
        g_string_append_printf(line, "] %s of %s", done, all);
    } else {
        g_string_append(line, done);
    }
    g_string_append_printf(line, ", %.2f million rows/s", (double)rows / seconds / 1e6);
    if (measurable) {
        long left = (long)(seconds * (1 - share) / share + 0.5);
        g_string_append_printf(line, ", %ld:%02ld left", left / 60, left % 60);
    }
    fprintf(stderr, "%s\033[K", line->str);
    console.bar_shown = true;
}

void console_attach(tacit_options *options, bool quiet) {
    console.quiet = quiet;
    console.started = console.drawn = g_get_monotonic_time();
    tacit_options_on_message(options, show_message, NULL);
    if (!quiet && isatty(STDERR_FILENO))
        tacit_options_on_progress(options, show_progress, NULL);
}
