#include "report/stream_page.h"

#include "report/charts.h"

#include <math.h>

typedef struct stream_chart {
    const char *id, *title, *meaning;
    measure kind;
    struct {
        const char *name;
        series values;
    } lines[PLOT_LINES];
} stream_chart;

/* A chart is drawn when the stages had its first series. */
static const stream_chart charts[] = {
    {"rate",
     "Arrival rate",
     "Rows that came in each second.",
     MEASURE_NUMBER,
     {{"Rows a second", SERIES_RATE}}},
    {"added",
     "Rows added",
     "New rows in each stage. A file has no arrival rate unless it is replayed.",
     MEASURE_NUMBER,
     {{"Rows", SERIES_ADDED}}},
    {"window",
     "Window size",
     "The recent rows that each result rests on.",
     MEASURE_NUMBER,
     {{"Rows", SERIES_WINDOW}}},
    {"renewal",
     "Renewal",
     "How much each window has in common with the one before. A dip is a fresh start.",
     MEASURE_SHARE,
     {{"Renewal", SERIES_RENEWAL}}},
    {"seconds",
     "Stage time",
     "How long each stage worked, and its oldest new row waited for the result.",
     MEASURE_SECONDS,
     {{"Work", SERIES_SECONDS}, {"Wait", SERIES_LATENCY}}},
    {"cost",
     "Misfit",
     "How far a row lies from the centre of its cluster, on average. Lower is tighter.",
     MEASURE_NUMBER,
     {{"Cost of a row", SERIES_COST}}},
    {"tacs", "TACs", "Kinds of device in the repository.", MEASURE_NUMBER, {{"TACs", SERIES_TACS}}},
    {"passes",
     "Passes",
     "How often each stage went over the window.",
     MEASURE_NUMBER,
     {{"Passes", SERIES_ITERATIONS}}},
    {"lag", "Lag", "How far the job ran behind its source.", MEASURE_SECONDS, {{"Lag", SERIES_LAG}}},
};

/* A lag that nobody could notice, or one pass throughout, is not worth a chart. */
static bool is_drawn(const history *past, series values) {
    const spread *all = past->whole.values;
    return all[values].count && (values != SERIES_ADDED || !all[SERIES_RATE].count) &&
           (values != SERIES_LAG || all[values].most >= 0.01) &&
           (values != SERIES_ITERATIONS || all[values].most > 1);
}

static void add_chart(buffer *out, const history *past, const stream_chart *chart) {
    double places[HISTORY_SLOTS], means[PLOT_LINES][HISTORY_SLOTS], lows[PLOT_LINES][HISTORY_SLOTS],
        highs[PLOT_LINES][HISTORY_SLOTS];
    bool marks[HISTORY_SLOTS], is_timed = !isnan(past->whole.time);
    plot drawing = {.title = chart->title,
                    .x_name = is_timed ? "Time since the start" : "Stage",
                    .count = past->count,
                    .places = places,
                    .x_kind = is_timed ? MEASURE_SECONDS : MEASURE_NUMBER,
                    .y_kind = chart->kind,
                    .marks = marks,
                    .mark_name = "Drift"};
    for (size_t index = 0; index < past->count; index++) {
        places[index] = is_timed ? past->slots[index].time : past->slots[index].stage;
        marks[index] = past->slots[index].drifts;
    }
    for (int line = 0; line < PLOT_LINES && chart->lines[line].name; line++) {
        for (size_t index = 0; index < past->count; index++) {
            const spread *values = &past->slots[index].values[chart->lines[line].values];
            means[line][index] = spread_mean(values);
            lows[line][index] = values->count ? values->least : NAN;
            highs[line][index] = values->count ? values->most : NAN;
        }
        drawing.lines[line] = (plot_line){chart->lines[line].name, means[line], lows[line],
                                          past->halvings ? highs[line] : NULL};
    }
    html_begin_card(out, chart->id, chart->title, false);
    html_add(out, "<p>%s</p>", chart->meaning);
    chart_add_plot(out, &drawing);
    html_end_card(out);
}

static void add_headlines(buffer *out, const run_view *run) {
    const history_slot *whole = &run->past.whole;
    const spread *values = whole->values;
    double stages = (double)whole->stages, drifts = (double)whole->drifts;
    html_add(out, "<section id='headlines' class='tiles wide'>\n");
    html_add_tile(out, figure_count(values[SERIES_ADDED].sum).text, "rows taken in", "in %s stage%s",
                  figure_count(stages).text, plural(stages));
    html_add_tile(out, figure_count(member_number(run->latest, "window")).text, "rows in the window",
                  "%s at its largest", figure_count(values[SERIES_WINDOW].most).text);
    html_add_tile(out, figure_short(spread_mean(&values[SERIES_LATENCY]), MEASURE_SECONDS).text,
                  "wait for a result", "on average; %s at worst",
                  figure_short(values[SERIES_LATENCY].most, MEASURE_SECONDS).text);
    if (values[SERIES_TACS].count)
        html_add_tile(out, figure_count(member_number(run->latest, "tacs")).text, "TACs",
                      "%s new in this run", figure_count((double)run->news[BULLETIN_NEW].count).text);
    if (drifts)
        html_add_tile(out, figure_count(drifts).text, drifts == 1 ? "drift" : "drifts",
                      "the last at stage %s", figure_count(run->past.last_drift).text);
    else if (!values[SERIES_TACS].count)
        html_add_tile(out, "0", "drifts", "none was reported");
    html_add(out, "</section>\n");
}

static void add_introduction(buffer *out, const run_view *run) {
    static const char *const states[] = {
        [RUN_GOING] = "Still running", [RUN_ENDED] = "Finished", [RUN_FAILED] = "Stopped by an error"};
    html_add(
        out,
        "<p><b id='state'>%s</b> as of %s; started %s. Each <b>stage</b> takes in new rows and updates the"
        " result from a <b>window</b> of recent ones. <b>Drift</b> is a lasting change in the stream, at "
        "which"
        " older rows are dropped.",
        states[run->state], figure_time(g_get_real_time()).text, figure_time(run->started).text);
    if (run->past.halvings)
        html_add(out, " A point of a line is the mean of %s stages, and the band is their range.",
                 figure_count(exp2(run->past.halvings)).text);
    html_add(out, "</p>\n");
}

void stream_page_write(buffer *out, const run_view *run) {
    page_frame frame = {"Stream report", run->source, NULL, run->state == RUN_GOING ? REFRESH_SECONDS : 0};
    html_begin(out, &frame);
    add_introduction(out, run);
    html_end_header(out);
    if (run->latest) {
        add_headlines(out, run);
        add_clusters(out, run->latest);
        for (bulletin_kind kind = 0; kind < BULLETINS; kind++)
            bulletin_write(out, &run->news[kind], kind);
        for (const stream_chart *chart = charts; chart < charts + G_N_ELEMENTS(charts); chart++)
            if (is_drawn(&run->past, chart->lines[0].values))
                add_chart(out, &run->past, chart);
    } else {
        html_add(out, "<p class='card wide'>%s</p>\n",
                 run->state == RUN_GOING ? "Waiting for the first rows." : "No stage was run.");
    }
    html_end(out, &frame);
}
