/* The few keys that deserve a look: busy ones without a model, and new and changed ones. */
#include "report/charts.h"
#include "report/repository_page.h"

enum { LISTED = 8 };

/* A row is listed if its `change` is this one or, for NULL, if it has a model that is still to be found. */
static bool is_listed(const census_row *row, const char *change) {
    return change ? !strcmp(row->change, change) : row->status == FAMILY_ONLY || row->status == NOT_KNOWN;
}

static double count_listed(const census *all, const char *change) {
    double count = 0;
    for (const census_row *row = all->rows; row < all->rows + all->count; row++)
        count += is_listed(row, change);
    return count;
}

static void add_answer(buffer *out, const char *model, int status) {
    if (status < RECOGNISED_STATUSES)
        html_add(out, "<bdi>%s</bdi> ", model);
    if (status)
        html_add(out, "<span class='status %s'>%s</span> ", status_wordings[status].name,
                 status_wordings[status].label);
}

static void add_list(buffer *out, const census *all, const char *change) {
    double count = count_listed(all, change);
    if (!count)
        return;
    html_add(out, "<table><thead><tr><th>%s<th>Answer<th class='number'>Records</thead><tbody>\n", all->noun);
    int shown = 0;
    for (const census_row *row = all->rows; row < all->rows + all->count && shown < LISTED; row++) {
        if (!is_listed(row, change))
            continue;
        html_add(out, "<tr><td class='key'><a href='#all' data-column='key' data-match='%s'>%s</a><td>",
                 row->key, row->key);
        if (!g_strcmp0(change, "changed")) {
            add_answer(out, row->old_model, row->old_status);
            html_add(out, "&rarr; ");
        }
        add_answer(out, row->model, row->status);
        html_add(out, "<small>%s</small><td class='number'>%s\n",
                 is_recognised(row) ? row->brand : row->family, figure_count(row->weights[BY_RECORDS]).text);
        shown++;
    }
    html_add(out, "</tbody></table>");
    if (count > shown)
        html_add(out,
                 "<p class='more'><a href='#all' data-column='status' data-match='%s'>See all %s</a></p>",
                 change ? change : "unnamed", figure_count(count).text);
}

void add_unknowns(buffer *out, const census *all) {
    double count = count_listed(all, NULL),
           records = all->by_status[FAMILY_ONLY][BY_RECORDS] + all->by_status[NOT_KNOWN][BY_RECORDS];
    g_autofree char *heading = g_strdup_printf("Busiest unknown %ss", all->noun);
    html_begin_card(out, "unknown", heading, false);
    if (count)
        html_add(out, "<p>Still to be named: %s %s%s, with %s of the records.", figure_count(count).text,
                 all->noun, plural(count), figure_share(records, all->totals[BY_RECORDS]).text);
    else
        html_add(out, "<p>None is left to name.");
    html_add(out, " Mixed and bogus ones have no one model, and are not listed.</p>");
    add_list(out, all, NULL);
    html_end_card(out);
}

static void add_change(buffer *out, const census *all, const char *change, const char *title,
                       const char *verb) {
    double count = count_listed(all, change);
    g_autofree char *heading = g_strdup_printf("%s %ss", title, all->noun),
                    *span = all->updates == 1
                                ? g_strdup("update")
                                : g_strdup_printf("%s updates", figure_count((double)all->updates).text);
    html_begin_card(out, change, heading, false);
    html_add(out, "<p>%s %s%s %s in the last %s, %s %s.</p>", count ? figure_count(count).text : "No",
             all->noun, count ? plural(count) : "", verb, span, all->updates == 1 ? "on" : "up to",
             figure_time(all->updated).text);
    add_list(out, all, change);
    html_end_card(out);
}

void add_changes(buffer *out, const census *all) {
    if (all->spans_history) {
        html_begin_card(out, "new", "New and changed", true);
        html_add(out, "<p>There is no earlier update to compare with, so every %s is new.</p>", all->noun);
        html_end_card(out);
        return;
    }
    add_change(out, all, "new", "New", "first appeared");
    add_change(out, all, "changed", "Changed", "got another answer");
}
