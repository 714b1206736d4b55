/* The few keys that deserve a look: busy ones without a name, and new, changed and removed ones. */
#include "report/charts.h"
#include "report/repository_page.h"

enum { LISTED = 8 };

/* The list for UNCHANGED is that of the unnamed keys. `name` is its filter in the table. */
static const struct {
    const char *name, *title, *verb;
} lists[] = {[UNCHANGED] = {"unnamed", "Busiest unknown", NULL},
             [CHANGE_NEW] = {"new", "New", "first appeared"},
             [CHANGE_OTHER_ANSWER] = {"changed", "Changed", "got another answer"},
             [CHANGE_REMOVED] = {"removed", "Removed", "left the repository"}};

static bool is_listed(const census *all, const census_row *row, change_kind list) {
    return list ? row->change == list : row < all->rows + all->count && is_unnamed(all, row);
}

static double weigh_listed(const census *all, change_kind list, weight by) {
    double total = 0;
    for (const census_row *row = all->rows; row < all->rows + all->count + all->removed; row++)
        if (is_listed(all, row, list))
            total += by == BY_KEYS ? 1 : row->weights[by];
    return total;
}

static void add_answer(buffer *out, const char *model, int status) {
    if (*model)
        html_add(out, "<bdi>%s</bdi> ", model);
    if (status)
        html_add(out, "<span class='status %s'>%s</span> ", status_wordings[status].name,
                 status_wordings[status].label);
}

static void add_row(buffer *out, const census *all, const census_row *row, change_kind list) {
    g_autofree char *address = table_address("q", row->key);
    html_add(out, "<tr><td class='key'><a href='%s'>%s</a><td>", address, row->key);
    if (list >= CHANGE_OTHER_ANSWER) {
        add_answer(out, row->before.model, row->before.status);
        html_add(out, "&rarr; ");
    }
    if (list == CHANGE_REMOVED) {
        html_add(out, "removed<td>\n");
        return;
    }
    /* A change is one of models, and two of those can have one name. */
    const char *name = census_cell(all, row, COLUMN_NAME), *model = row->model;
    bool name_says_more = *name && !strstr(name, model);
    add_answer(out, list == CHANGE_NEW || !*model ? name : model, row->status);
    if (!*name)
        html_add(out, "<small>%s %s %s</small>", census_cell(all, row, COLUMN_BRAND),
                 census_cell(all, row, COLUMN_FAMILY), census_cell(all, row, COLUMN_TYPE));
    else if (list != CHANGE_NEW && name_says_more)
        html_add(out, "<small>%s</small>", name);
    html_add(out, "<td class='number'>%s\n", figure_count(row->weights[BY_RECORDS]).text);
}

static void begin_list(buffer *out, const census *all, change_kind list) {
    g_autofree char *heading = g_strdup_printf("%s %ss", lists[list].title, all->noun);
    html_begin_card(out, list ? lists[list].name : "unknown", heading, list == CHANGE_REMOVED);
}

static void end_list(buffer *out, const census *all, change_kind list) {
    int shown = 0;
    for (const census_row *row = all->rows; row < all->rows + all->count + all->removed && shown < LISTED;
         row++) {
        if (!is_listed(all, row, list))
            continue;
        if (!shown++)
            html_add(out, "<table><thead><tr><th>%s<th>Answer<th class='number'>%s</thead><tbody>\n",
                     all->noun, list == CHANGE_REMOVED ? "" : "Records");
        add_row(out, all, row, list);
    }
    double count = weigh_listed(all, list, BY_KEYS);
    g_autofree char *address = table_address("show", lists[list].name);
    if (shown)
        html_add(out, "</tbody></table>");
    if (count > shown)
        html_add(out, "<p class='more'><a href='%s'>See all %s</a></p>", address, figure_count(count).text);
    html_end_card(out);
}

void add_unknowns(buffer *out, const census *all) {
    double count = weigh_listed(all, UNCHANGED, BY_KEYS);
    begin_list(out, all, UNCHANGED);
    if (count)
        html_add(out, "<p>Still to be named: %s %s%s, with %s of the records.", figure_count(count).text,
                 all->noun, plural(count),
                 figure_share(weigh_listed(all, UNCHANGED, BY_RECORDS), all->totals[BY_RECORDS]).text);
    else
        html_add(out, "<p>None is left to name.");
    html_add(out, " Mixed and bogus ones have no one model, and are not listed.</p>");
    end_list(out, all, UNCHANGED);
}

static void add_change(buffer *out, const census *all, change_kind list) {
    double count = weigh_listed(all, list, BY_KEYS), updates = (double)(all->updates->len - all->baseline);
    if (!count && list == CHANGE_REMOVED)
        return;
    begin_list(out, all, list);
    html_add(out, "<p>%s %s%s %s ", count ? figure_count(count).text : "No", all->noun,
             count ? plural(count) : "", lists[list].verb);
    if (updates)
        html_add(out, "in the last %s update%s, ", updates == 1 ? "" : figure_count(updates).text,
                 plural(updates));
    html_add(out, "since %s.</p>", figure_time(g_array_index(all->updates, int64_t, all->baseline - 1)).text);
    end_list(out, all, list);
}

void add_changes(buffer *out, const census *all) {
    if (!all->baseline) {
        html_begin_card(out, "new", "New and changed", true);
        html_add(out, "<p>There is no earlier update to compare with, so every %s is new.</p>", all->noun);
        html_end_card(out);
        return;
    }
    for (change_kind list = CHANGE_NEW; list <= CHANGE_REMOVED; list++)
        add_change(out, all, list);
}
