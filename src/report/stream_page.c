#include "report/stream_page.h"

#include "report/assets.h"
#include "report/charts.h"

#include <math.h>

enum { CHART_LINES = 2 };

typedef struct stream_chart {
    const char *id, *title, *meaning;
    measure kind;
    struct {
        const char *name;
        series values;
    } lines[CHART_LINES];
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
    {"cost", "Misfit", "The cost of a row, on average.", MEASURE_NUMBER, {{"Misfit", SERIES_MISFIT}}},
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

static const char *meaning_of(const stream_chart *chart, json_object *latest) {
    if (chart->lines[0].values == SERIES_MISFIT && has_metric(latest, "euclidean"))
        return "The Euclidean distance from a row to the centre of its cluster, as a root mean square. Lower "
               "is tighter.";
    if (chart->lines[0].values == SERIES_MISFIT && has_metric(latest, "cosine"))
        return "1 − cosine between a row and the centre of its cluster, on average. Lower is tighter.";
    return chart->meaning;
}

/* `drawing` has the slots' places and marks. */
static void add_chart(buffer *out, const run_view *run, const stream_chart *chart, plot drawing) {
    const history *past = &run->past;
    double means[CHART_LINES][HISTORY_SLOTS], lows[CHART_LINES][HISTORY_SLOTS],
        highs[CHART_LINES][HISTORY_SLOTS];
    drawing.title = chart->title;
    drawing.y_kind = chart->kind;
    for (int line = 0; line < CHART_LINES && chart->lines[line].name; line++) {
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
    html_add(out, "<p>%s</p>", meaning_of(chart, run->latest));
    chart_add_plot(out, &drawing);
    html_end_card(out);
}

static void add_headlines(buffer *out, const run_view *run) {
    const history_slot *whole = &run->past.whole;
    const spread *values = whole->values;
    double stages = (double)whole->stages, drifts = (double)whole->drifts;
    html_add(out, "<section id='headlines' class='tiles wide'>\n");
    g_autofree char *taken = g_strconcat(run->thing, "s taken in", NULL),
                    *held = g_strconcat(run->thing, "s in the window", NULL),
                    *left_out = g_strconcat(run->thing, "s skipped", NULL);
    html_add_tile(out, figure_count(values[SERIES_ADDED].sum).text, taken, "in %s stage%s",
                  figure_count(stages).text, plural(stages));
    html_add_tile(out, figure_count(member_number(run->latest, "window")).text, held, "%s at its largest",
                  figure_count(values[SERIES_WINDOW].most).text);
    html_add_tile(out, figure_short(spread_mean(&values[SERIES_LATENCY]), MEASURE_SECONDS).text,
                  "wait for a result", "on average; %s at worst",
                  figure_short(values[SERIES_LATENCY].most, MEASURE_SECONDS).text);
    double skipped = member_number(run->latest, "skipped");
    if (!isnan(skipped))
        html_add_tile(out, figure_count(skipped).text, left_out, "%s of all so far",
                      figure_share(skipped, skipped + member_number(run->latest, "points")).text);
    if (values[SERIES_TACS].count)
        html_add_tile(out, figure_count(member_number(run->latest, "tacs")).text, "TACs",
                      "%s new in this run", figure_count((double)run->news[BULLETIN_NEW].count).text);
    if (drifts)
        html_add_tile(out, figure_count(drifts).text, drifts == 1 ? "drift" : "drifts",
                      "the last at stage %s", figure_count(run->past.last_drift).text);
    else if (!values[SERIES_TACS].count && stages > 1)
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

static void add_skips(buffer *out, const skips *skipped) {
    if (!skipped->size)
        return;
    html_begin_card(out, "skipped", "Skipped rows", true);
    html_add(out, "<p>Rows that this run left out, by reason.</p><ol class='bars'>\n");
    double all = (double)skips_total(skipped);
    for (const skip_count *each = skipped->counts; each < skipped->counts + skipped->size; each++)
        chart_add_bar(out, &(bar){.label = each->reason->text,
                                  .colour = "unknown",
                                  .value = (double)each->count,
                                  .longest = all,
                                  .whole = all});
    html_add(out, "</ol>");
    html_end_card(out);
}

static void add_cards(buffer *out, const run_view *run) {
    const history *past = &run->past;
    double places[HISTORY_SLOTS];
    bool marks[HISTORY_SLOTS], is_timed = !isnan(past->whole.time), has_course = past->count > 1;
    for (size_t index = 0; index < past->count; index++) {
        places[index] = is_timed ? past->slots[index].time : past->slots[index].stage;
        marks[index] = past->slots[index].drifts;
    }
    plot over_time = {.x_name = is_timed ? "Time since the start" : "Stage",
                      .count = past->count,
                      .places = places,
                      .x_kind = is_timed ? MEASURE_SECONDS : MEASURE_NUMBER,
                      .marks = marks,
                      .mark_name = "Drift"};
    add_headlines(out, run);
    cluster_story_write(out, run->clusters, run->latest, has_course ? &over_time : NULL, run->thing);
    for (bulletin_kind kind = 0; kind < BULLETINS; kind++)
        bulletin_write(out, &run->news[kind], kind);
    add_skips(out, &run->skipped);
    for (const stream_chart *chart = charts; has_course && chart < charts + G_N_ELEMENTS(charts); chart++)
        if (is_drawn(past, chart->lines[0].values))
            add_chart(out, run, chart, over_time);
}

void stream_page_write(buffer *out, const run_view *run) {
    page_frame frame = {.title = "Stream report",
                        .subject = run->source,
                        .refresh_seconds = run->state == RUN_GOING ? REFRESH_SECONDS : 0,
                        .style = asset_stream_css};
    html_begin(out, &frame);
    add_introduction(out, run);
    html_end_header(out);
    if (run->latest)
        add_cards(out, run);
    else
        html_add(out, "<p class='card wide'>%s</p>\n",
                 run->state == RUN_GOING ? "Waiting for the first rows." : "No stage was run.");
    html_end(out, &frame);
}
