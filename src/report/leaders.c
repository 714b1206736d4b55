/* The models and brands with most handsets. */
#include "base/dictionary.h"
#include "report/charts.h"
#include "report/repository_page.h"

enum { LEADERS = 10 };

typedef struct group {
    const char *label;
    const census_row *busiest;
    double total;
} group;

static int largest_first(const void *left_address, const void *right_address) {
    const group *left = left_address, *right = right_address;
    return left->total != right->total ? (left->total < right->total ? 1 : -1)
                                       : strcmp(left->label, right->label);
}

/* Largest first. The caller frees them; NULL when out of memory. */
static group *group_rows(const census *all, bool by_model, size_t *count) {
    dictionary labels = {0};
    group *groups = calloc(all->count, sizeof *groups);
    for (const census_row *row = all->rows; groups && row < all->rows + all->count; row++) {
        const char *label = !by_model ? row->brand : is_recognised(row) ? row->model : "";
        if (!*label)
            continue;
        uint32_t id = dictionary_add(&labels, slice_of(label));
        if (id == NO_ID)
            free(g_steal_pointer(&groups));
        else
            groups[id] = (group){label, groups[id].busiest ? groups[id].busiest : row,
                                 groups[id].total + row->weights[all->ranking]};
    }
    *count = labels.count;
    dictionary_free(&labels);
    if (groups)
        qsort(groups, *count, sizeof *groups, largest_first);
    return groups;
}

static void add_ranking(buffer *out, const census *all, bool by_model) {
    size_t count;
    group *groups = group_rows(all, by_model, &count);
    if (!groups) {
        out->failed = true;
        return;
    }
    const char *thing = by_model ? "model" : "brand";
    double whole = all->totals[all->ranking], unnamed = whole;
    for (size_t index = 0; index < count; index++)
        unnamed -= groups[index].total;
    html_begin_card(out, by_model ? "models" : "brands", by_model ? "Top models" : "Top brands", false);
    html_add(out, "<p>%s %s%s in all, ranked by %s.", figure_count((double)count).text, thing,
             plural((double)count), ranking_name(all));
    if (unnamed > 0)
        html_add(out, " For %s the %s is not known.", figure_share(unnamed, whole).text, thing);
    html_add(out, "</p><ol class='bars'>\n");
    for (const group *each = groups; each < groups + MIN(count, LEADERS); each++) {
        const census_row *row = each->busiest;
        chart_add_bar(out, &(bar){.label = each->label,
                                  .aside = !by_model    ? NULL
                                           : *row->name ? row->name
                                                        : row->brand,
                                  .filter = thing,
                                  .value = each->total,
                                  .longest = groups->total,
                                  .whole = whole});
    }
    html_add(out, "</ol>");
    html_end_card(out);
    free(groups);
}

void add_leaders(buffer *out, const census *all) {
    add_ranking(out, all, true);
    add_ranking(out, all, false);
}
