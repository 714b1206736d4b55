/* Handsets by name, brand and each other attribute. Every bar leads to its rows of the table. */
#include "report/charts.h"
#include "report/repository_page.h"

/* The others are folded away, or for names left to the table. */
enum { LEADERS = 10 };

typedef struct share_card {
    int column;
    const char *id, *title, *thing, *when_empty;
} share_card;

static const share_card cards[] = {
    {COLUMN_NAME, "models", "Top models", "model", "No model has a name yet."},
    {COLUMN_BRAND, "brands", "Top brands", "brand", "No brand is known yet."},
    {COLUMN_TYPE, "types", "Types", "type", "No device's type is known yet."},
    {COLUMN_OS, "systems", "Systems", "system", "No device has announced its system."},
    {COLUMN_RADIO, "radios", "Best radio used", "radio type",
     "Not known. It is learned from a log's radio types, with tacit learn --radio COLUMN."},
    {COLUMN_VOLTE, "volte", "VoLTE", NULL, "No handset was seen to register with the IMS."},
};

typedef struct group {
    const char *label, *brand; /* only names go by their brand too */
    double total;
} group;

static int largest_first(const void *left_address, const void *right_address) {
    const group *left = left_address, *right = right_address;
    int order = strcmp(left->label, right->label);
    return left->total != right->total ? (left->total < right->total ? 1 : -1)
           : order                     ? order
                                       : g_strcmp0(left->brand, right->brand);
}

/* Largest first. The caller frees them; NULL when out of memory. */
static group *group_rows(const census *all, int column, size_t *count) {
    dictionary keys = {0};
    group *groups = calloc(all->count, sizeof *groups);
    for (const census_row *row = all->rows; groups && row < all->rows + all->count; row++) {
        const char *label = census_cell(all, row, column),
                   *brand = column == COLUMN_NAME ? census_cell(all, row, COLUMN_BRAND) : NULL;
        if (!*label)
            continue;
        g_autofree char *key = g_strjoin("\n", label, brand, NULL);
        uint32_t id = dictionary_add(&keys, slice_of(key));
        if (id == NO_ID)
            free(g_steal_pointer(&groups));
        else
            groups[id] = (group){label, brand, groups[id].total + row->weights[all->ranking]};
    }
    *count = keys.count;
    dictionary_free(&keys);
    if (groups)
        qsort(groups, *count, sizeof *groups, largest_first);
    return groups;
}

static void add_bar(buffer *out, const census *all, int column, const group *each, double longest) {
    g_autofree char *address = table_address(device_columns[column].name, each->label),
                    *brand = each->brand ? g_uri_escape_string(each->brand, NULL, FALSE) : NULL,
                    *branded = g_strconcat(address, brand ? "&brand=" : NULL, brand, NULL);
    const char *label = !*each->label            ? "Not known"
                        : column == COLUMN_VOLTE ? "Registered with the IMS"
                                                 : each->label;
    chart_add_bar(out, &(bar){.label = label,
                              .aside = each->brand && !strcasestr(label, each->brand) ? each->brand : NULL,
                              .colour = *each->label ? NULL : "unknown",
                              .address = branded,
                              .value = each->total,
                              .longest = longest,
                              .whole = all->totals[all->ranking]});
}

static void add_groups(buffer *out, const census *all, const share_card *card, const group *groups,
                       size_t count) {
    bool is_names = card->column == COLUMN_NAME;
    group unknown = {"", NULL, all->totals[all->ranking]};
    for (size_t index = 0; index < count; index++)
        unknown.total -= groups[index].total;
    if (card->thing)
        html_add(out, "<p>%s %s%s in all, ranked by %s.", figure_count((double)count).text, card->thing,
                 plural((double)count), ranking_name(all));
    else
        html_add(out, "<p>By %s. The others may support it and not use it here.", ranking_name(all));
    if (is_names && unknown.total > 0)
        html_add(out, " For %s the model is not known.",
                 figure_share(unknown.total, all->totals[all->ranking]).text);
    html_add(out, "</p><ol class='bars'>\n");
    double longest = is_names ? groups->total : MAX(groups->total, unknown.total);
    for (size_t index = 0; index < MIN(count, LEADERS); index++)
        add_bar(out, all, card->column, &groups[index], longest);
    if (!is_names && unknown.total > 0)
        add_bar(out, all, card->column, &unknown, longest);
    html_add(out, "</ol>");
    if (is_names || count <= LEADERS)
        return;
    html_add(out, "<details class='more'><summary>%s more</summary><ol class='bars'>\n",
             figure_count((double)(count - LEADERS)).text);
    for (size_t index = LEADERS; index < count; index++)
        add_bar(out, all, card->column, &groups[index], longest);
    html_add(out, "</ol></details>");
}

void add_shares(buffer *out, const census *all) {
    for (const share_card *card = cards; card < cards + G_N_ELEMENTS(cards); card++) {
        size_t count;
        group *groups = group_rows(all, card->column, &count);
        out->failed = out->failed || !groups;
        html_begin_card(out, card->id, card->title, false);
        if (groups && count)
            add_groups(out, all, card, groups, count);
        else
            html_add(out, "<p>%s</p>", card->when_empty);
        html_end_card(out);
        free(groups);
    }
}
