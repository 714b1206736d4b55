/* How much is known, and how surely. */
#include "report/charts.h"
#include "report/repository_page.h"

void add_statuses(buffer *out, const census *all) {
    html_begin_card(out, "statuses", "What is known", false);
    html_add(out, "<p>All %s, by what is known of their %s.</p><ol class='bars'>\n", ranking_name(all),
             all->noun);
    for (int status = 0; status < STATUSES; status++) {
        const status_wording *words = &status_wordings[status];
        double keys = all->by_status[status][BY_KEYS], whole = all->totals[all->ranking];
        g_autofree char *aside = g_strdup_printf("%s %s%s", figure_count(keys).text, all->noun, plural(keys));
        g_autofree char *address = table_address("show", words->name);
        if (keys)
            chart_add_bar(out, &(bar){words->label, aside, words->meaning, words->name, .address = address,
                                      .value = all->by_status[status][all->ranking], .longest = whole,
                                      .whole = whole});
    }
    html_add(out, "</ol>");
    html_end_card(out);
}

void add_confidence(buffer *out, const census *all) {
    double counts[BANDS] = {0}, whole = 0, for_review = 0;
    for (const census_row *row = all->rows; row < all->rows + all->count; row++) {
        for_review += devices_need_review(all->devices, row->device);
        whole += row->band != NO_BAND;
        if (row->band != NO_BAND)
            counts[row->band]++;
    }
    html_begin_card(out, "confidence", "Confidence", false);
    if (whole) {
        html_add(out,
                 "<p>Recognised %ss, by how strongly the traffic backs their model.</p><ol class='bars'>\n",
                 all->noun);
        for (const confidence_band *band = confidence_bands; band < confidence_bands + BANDS; band++) {
            g_autofree char *address = table_address("show", band->name);
            chart_add_bar(out,
                          &(bar){band->label, band->range, .address = address,
                                 .value = counts[band - confidence_bands], .longest = whole, .whole = whole});
        }
        html_add(out, "</ol>");
    } else {
        html_add(out, "<p>%s</p>",
                 all->by_status[0][BY_KEYS] ? "The method that was used gives no confidence."
                                            : "No model has been recognised yet.");
    }
    if (for_review)
        html_add(out,
                 "<p class='more'><a href='#all?show=review&amp;sort=-handsets'>%s need%s review</a>: those "
                 "under 90%%, the mixed and the unnamed.</p>",
                 figure_count(for_review).text, for_review == 1 ? "s" : "");
    html_end_card(out);
}

/* Each point has this many times the keys of the last, so the most that a repository holds still fit. */
#define CURVE_GROWTH 1.08
enum { CURVE_POINTS = 256 };

void add_coverage(buffer *out, const census *all) {
    double ranks[CURVE_POINTS], covered[CURVE_POINTS], named[CURVE_POINTS];
    double whole = all->totals[BY_RECORDS], records = 0, recognised = 0, for_half = 0, for_most = 0;
    size_t points = 0;
    for (size_t index = 0; whole && index < all->count && points < CURVE_POINTS; index++) {
        const census_row *row = &all->rows[index];
        for_half += records < 0.5 * whole;
        for_most += records < 0.9 * whole;
        records += row->weights[BY_RECORDS];
        recognised += is_recognised(row) ? row->weights[BY_RECORDS] : 0;
        if (!points || (double)(index + 1) >= ranks[points - 1] * CURVE_GROWTH || index + 1 == all->count) {
            ranks[points] = (double)(index + 1);
            covered[points] = records / whole;
            named[points++] = recognised / whole;
        }
    }
    html_begin_card(out, "coverage", "Coverage", false);
    html_add(out, "<p>Of %s %s%s, the busiest %s account%s for half of the records, and %s for 90%%.</p>",
             figure_count((double)all->count).text, all->noun, plural((double)all->count),
             figure_count(for_half).text, for_half == 1 ? "s" : "", figure_count(for_most).text);
    g_autofree char *x_name = g_strdup_printf("Busiest %ss", all->noun);
    chart_add_plot(out, &(plot){.title = "The share of records that the busiest account for",
                                .x_name = x_name,
                                .count = points,
                                .places = ranks,
                                .y_kind = MEASURE_SHARE,
                                .is_logarithmic = true,
                                .lines = {{"Recognised records", .values = named},
                                          {"All their records", .values = covered}}});
    html_end_card(out);
}
