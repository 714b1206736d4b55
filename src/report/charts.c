#include "report/charts.h"

#include <math.h>

/* Shapes are drawn in a square of whole numbers, which no locale spells differently. */
enum { SIDE = 1000, MOST_STEPS = 5, MOST_DOTS = 30 };

static int scaled(double share) {
    return (int)lround(SIDE * fmin(fmax(share, 0), 1));
}

void chart_add_bar(buffer *out, const bar *item) {
    html_add(out, "<li class='%s'><span class='label'>", item->colour ? item->colour : "");
    if (item->address)
        html_add(out, "<a href='%s'><bdi>%s</bdi></a>", item->address, item->label);
    else
        html_add(out, "<bdi>%s</bdi>", item->label);
    html_add(out,
             " <small>%s</small></span> <span class='value'>%s <small>%s</small></span>"
             "<svg aria-hidden='true' viewBox='0 0 %d 1' preserveAspectRatio='none'>"
             "<rect width='%d' height='1'/></svg>",
             item->aside ? item->aside : "", figure_count(item->value).text,
             figure_share(item->value, item->whole).text, SIDE,
             item->value > 0 ? MAX(scaled(item->value / item->longest), 3) : 0);
    if (item->note)
        html_add(out, "<small class='note'>%s</small>", item->note);
    html_add(out, "</li>\n");
}

typedef struct axis {
    double from, to, step; /* of the values, or of their logarithms */
    display_unit unit;
    bool is_logarithmic;
} axis;

/* 1, 2 or 5 times a power of ten, in the unit that labels show. */
static axis linear_axis(double from, double to, measure kind, double least_step) {
    to = to > from ? to : from + 1;
    display_unit unit = unit_for(to, kind);
    double rough = fmax((to - from) / MOST_STEPS, least_step) / unit.size,
           power = pow(10, floor(log10(rough)));
    double digit = rough / power - 1e-9;
    return (axis){from, to,
                  unit.size * power *
                      (digit <= 1   ? 1
                       : digit <= 2 ? 2
                       : digit <= 5 ? 5
                                    : 10),
                  unit, false};
}

static axis x_axis(const plot *chart) {
    double first = chart->places[0], last = chart->places[chart->count - 1];
    if (chart->is_logarithmic)
        return (axis){0, fmax(log10(last), 0.3), 1, {1, ""}, true};
    axis across = linear_axis(first, last, chart->x_kind, chart->x_kind == MEASURE_NUMBER);
    /* Three digits of a large unit would give neighbouring labels the same text. */
    if (chart->x_kind == MEASURE_NUMBER && across.step < last / 100)
        across.unit = (display_unit){1, ""};
    return across;
}

static axis y_axis(const plot *chart) {
    double most = 0;
    for (const plot_line *line = chart->lines; line < chart->lines + PLOT_LINES && line->values; line++)
        for (size_t index = 0; index < chart->count; index++)
            most = fmax(most, (line->highs ? line->highs : line->values)[index]);
    axis up = linear_axis(0, most, chart->y_kind, chart->y_kind == MEASURE_SECONDS ? 1e-4 : 0);
    up.to = up.step * ceil(up.to / up.step - 1e-9);
    return up;
}

static int position(const axis *along, double value) {
    return scaled(((along->is_logarithmic ? log10(value) : value) - along->from) / (along->to - along->from));
}

static void add_ticks(buffer *out, const axis *along, bool is_vertical) {
    double first = ceil(along->from / along->step);
    for (int tick = 0; tick <= 2 * MOST_STEPS && (first + tick) * along->step <= along->to * (1 + 1e-9);
         tick++) {
        double value = (first + tick) * along->step + 0.0;
        value = along->is_logarithmic ? pow(10, value) : value;
        int at = is_vertical ? SIDE - position(along, value) : position(along, value);
        figure label = along->is_logarithmic ? figure_short(value, MEASURE_NUMBER)
                       : value               ? figure_in(value, along->unit)
                                             : (figure){"0"};
        g_autofree char *share = g_strdup_printf("%d.%d%%", at / 10, at % 10);
        if (is_vertical)
            html_add(out, "<line x2='100%%' y1='%s' y2='%s'/><text class='y' x='-8' y='%s' dy='4'>%s</text>",
                     share, share, share, label.text);
        else
            html_add(out, "<text x='%s' y='100%%' dy='18'>%s</text>", share, label.text);
    }
}

typedef struct canvas {
    const plot *chart;
    axis across, up;
} canvas;

static int x_at(const canvas *self, size_t index) {
    return position(&self->across, self->chart->places[MIN(index, self->chart->count - 1)]);
}

static void add_point(buffer *out, const canvas *self, const char *before, const double *values, size_t index,
                      const char *after) {
    if (!isnan(values[index]))
        buffer_printf(out, "%s%d,%d%s", before, x_at(self, index), SIDE - position(&self->up, values[index]),
                      after);
}

static void add_line(buffer *out, const canvas *self, const plot_line *line) {
    size_t count = self->chart->count;
    html_add(out, "<g class='line%d'>", (int)(line - self->chart->lines));
    if (line->highs) {
        html_add(out, "<polygon points='");
        for (size_t index = 0; index < count; index++)
            add_point(out, self, " ", line->highs, index, "");
        for (size_t index = count; index--;)
            add_point(out, self, " ", line->lows, index, "");
        html_add(out, "'/>");
    }
    html_add(out, "<polyline points='");
    for (size_t index = 0; index < count; index++)
        add_point(out, self, " ", line->values, index, "");
    /* A stroke of no length is a round dot, however the drawing is stretched. */
    html_add(out, "'/><path d='");
    for (size_t index = 0; count <= MOST_DOTS && index < count; index++)
        add_point(out, self, "M", line->values, index, "h0");
    html_add(out, "'/></g>");
}

static size_t count_lines(const plot *chart) {
    size_t count = 0;
    while (count < PLOT_LINES && chart->lines[count].values)
        count++;
    return count;
}

static figure place_figure(const plot *chart, size_t index) {
    double place = chart->places[index];
    return chart->x_kind == MEASURE_NUMBER ? figure_count(place) : figure_short(place, chart->x_kind);
}

static figure value_figure(const plot *chart, double value) {
    return isnan(value) ? (figure){""}
           : chart->y_kind == MEASURE_NUMBER && value == floor(value) && value < 1e9
               ? figure_count(value)
               : figure_short(value, chart->y_kind);
}

/* An unseen strip over each point, whose title shows under the pointer. */
static void add_hint(buffer *out, const canvas *self, size_t index) {
    const plot *chart = self->chart;
    int left = (x_at(self, index ? index - 1 : 0) + x_at(self, index)) / 2,
        right = (x_at(self, index) + x_at(self, index + 1)) / 2;
    html_add(out, "<rect x='%d' width='%d' height='%d'><title>%s: %s", left, MAX(right - left, 1), SIDE,
             chart->x_name, place_figure(chart, index).text);
    for (const plot_line *line = chart->lines; line < chart->lines + PLOT_LINES && line->values; line++)
        if (!isnan(line->values[index]))
            html_add(out, "\n%s: %s", line->name, value_figure(chart, line->values[index]).text);
    html_add(out, "</title></rect>");
}

static void add_values(buffer *out, const plot *chart) {
    html_add(
        out,
        "<details class='values'><summary>Values</summary><div tabindex='0' role='group' aria-label='%s'>"
        "<table><tr><th>%s",
        chart->title, chart->x_name);
    for (size_t line = 0; line < count_lines(chart); line++)
        html_add(out, "<th>%s", chart->lines[line].name);
    for (size_t index = 0; index < chart->count; index++) {
        html_add(out, "\n<tr><td>%s", place_figure(chart, index).text);
        for (size_t line = 0; line < count_lines(chart); line++)
            html_add(out, "<td>%s", value_figure(chart, chart->lines[line].values[index]).text);
    }
    html_add(out, "</table></div></details>\n");
}

void chart_add_plot(buffer *out, const plot *chart) {
    if (!chart->count)
        return;
    canvas self = {chart, x_axis(chart), y_axis(chart)};
    html_add(out, "<figure><svg class='plot' role='img' aria-label='%s'>", chart->title);
    add_ticks(out, &self.up, true);
    add_ticks(out, &self.across, false);
    html_add(out, "<svg viewBox='0 0 %d %d' preserveAspectRatio='none'>", SIDE, SIDE);
    bool is_marked = false;
    for (size_t index = 0; chart->marks && index < chart->count; index++)
        if (chart->marks[index]) {
            html_add(out, "<path class='mark' d='M%d,0V%d'/>", x_at(&self, index), SIDE);
            is_marked = true;
        }
    for (int line = PLOT_LINES; line--;)
        if (chart->lines[line].values)
            add_line(out, &self, &chart->lines[line]);
    for (size_t index = 0; index < chart->count; index++)
        add_hint(out, &self, index);
    html_add(out, "</svg></svg><figcaption><span>%s</span>", chart->x_name);
    for (int line = 0; (chart->has_key || count_lines(chart) > 1) && line < (int)count_lines(chart); line++)
        html_add(out, " <span class='key line%d'><bdi>%s</bdi></span>", line, chart->lines[line].name);
    if (is_marked)
        html_add(out, " <span class='key mark'>%s</span>", chart->mark_name);
    html_add(out, "</figcaption></figure>\n");
    add_values(out, chart);
}
