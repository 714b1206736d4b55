#include "live.h"

#include "console.h"

#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

const tacit_option_info live_flags[] = {{"json", NULL, NULL, "Print the stages as JSON on a terminal too", 0},
                                        {0}};

live_view live_start(const call *self, stage_painter *paint) {
    return (live_view){.paint = isatty(STDOUT_FILENO) && !call_flag(self, "json") ? paint : NULL};
}

double stage_number(json_object *object, const char *name) {
    return json_object_get_double(json_object_object_get(object, name));
}

const char *stage_text(json_object *object, const char *name, const char *otherwise) {
    const char *text = json_object_get_string(json_object_object_get(object, name));
    return text ? text : otherwise;
}

void append_bar(GString *line, double share, int width) {
    for (int cell = 0; cell < width; cell++)
        g_string_append(line, cell + 0.5 < share * width ? "█" : cell < share * width ? "▌" : " ");
}

static void append_history(GString *line, double history[LIVE_HISTORY], double newest, size_t stages) {
    static const char *const levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    memmove(history, history + 1, (LIVE_HISTORY - 1) * sizeof *history);
    history[LIVE_HISTORY - 1] = newest;
    double most = 1e-9;
    for (size_t index = 0; index < LIVE_HISTORY; index++)
        most = MAX(most, history[index]);
    for (size_t index = 0; index < LIVE_HISTORY; index++)
        g_string_append(line,
                        index + stages < LIVE_HISTORY ? " " : levels[(int)(history[index] / most * 7 + 0.5)]);
}

static void paint_engine(live_view *self, json_object *stage, GString *view) {
    self->stages++;
    if (stage_number(stage, "drift"))
        self->last_drift = (int64_t)stage_number(stage, "stage");
    double passes = stage_number(stage, "iterations");
    g_string_append_printf(view, "stage   %10.0f    %.0f pass%s in %.3f s, %s", stage_number(stage, "stage"),
                           passes, passes == 1 ? "" : "es", stage_number(stage, "seconds"),
                           stage_number(stage, "converged") ? "converged" : "interrupted");
    if (self->last_drift)
        g_string_append_printf(view, "; drift at stage %" PRId64, self->last_drift);
    g_string_append_printf(view, "\nwindow  %10.0f    ", stage_number(stage, "window"));
    append_history(view, self->windows, stage_number(stage, "window"), self->stages);
    g_string_append_printf(view, "  +%.0f -%.0f%s\nrenewal %10.3f    ", stage_number(stage, "added"),
                           stage_number(stage, "evicted"),
                           stage_number(stage, "capped") ? ", at the memory cap" : "",
                           stage_number(stage, "renewal"));
    append_bar(view, stage_number(stage, "renewal"), LIVE_HISTORY);
    g_string_append_c(view, '\n');
    if (!json_object_object_get(stage, "rate"))
        return;
    g_string_append_printf(view, "rate    %10.0f /s ", stage_number(stage, "rate"));
    append_history(view, self->rates, stage_number(stage, "rate"), self->stages);
    g_string_append_printf(view, "  %.0f in all\nlag     %10.3f s  latency %.3f s%s\n",
                           stage_number(stage, "points"), stage_number(stage, "lag"),
                           stage_number(stage, "latency"),
                           stage_number(stage, "throttled") ? "; holding the source back" : "");
}

/* Returns how many lines it added. None may wrap, or the next redraw would start too low. */
static size_t append_fitted(GString *screen, const char *text, int width, size_t most_lines) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    size_t count = *lines ? g_strv_length(lines) - 1 : 0, shown = count > most_lines ? most_lines - 1 : count;
    for (size_t index = 0; index < shown; index++) {
        g_autofree char *line = without_controls(lines[index]);
        const char *end = line;
        for (int used = 0; *end && (used += 1 + g_unichar_iswide(g_utf8_get_char(end))) < width;)
            end = g_utf8_next_char(end);
        g_string_append_printf(screen, "%.*s\033[K\n", (int)(end - line), line);
    }
    if (shown < count)
        g_string_append_printf(screen, "%zu more: use --json\033[K\n", count - shown);
    return MIN(count, most_lines);
}

bool live_write(void *view, const char *data, size_t size, tacit_error **error) {
    live_view *self = view;
    g_autofree char *text = self->paint ? g_strndup(data, size) : NULL;
    json_object *stage = text ? json_tokener_parse(text) : NULL;
    if (!stage)
        return write_output(NULL, data, size, error);
    g_autoptr(GString) events = g_string_new(NULL), lines = g_string_new(NULL), screen = g_string_new(NULL);
    paint_engine(self, stage, lines);
    self->paint(stage, events, lines);
    json_object_put(stage);

    struct winsize terminal;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) || terminal.ws_row < 4 || terminal.ws_col < 20)
        terminal = (struct winsize){.ws_row = 24, .ws_col = 80};
    /* A warning printed under the last view stays on the screen, and so that view does too. */
    if (self->lines_drawn && self->messages_seen == console_messages())
        g_string_append_printf(screen, "\033[%zuF", self->lines_drawn);
    self->messages_seen = console_messages();
    append_fitted(screen, events->str, G_MAXINT, SIZE_MAX);
    self->lines_drawn = append_fitted(screen, lines->str, terminal.ws_col, terminal.ws_row - 2u);
    g_string_append(screen, "\033[J");
    return write_output(NULL, screen->str, screen->len, error);
}
