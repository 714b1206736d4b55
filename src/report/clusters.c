/* The largest clusters of a stage, each described by its terms or its centre. */
#include "model/scrub.h"
#include "report/charts.h"
#include "report/stream_page.h"

#include <math.h>

enum { SHOWN_CLUSTERS = 100, SHOWN_TERMS = 10, SHOWN_COORDINATES = 6 };

/* Terms are the stream's own words, and may be someone's number. */
static void add_masked(buffer *out, json_object *text) {
    mask_ids(slice_of(text ? json_object_get_string(text) : ""), out);
}

typedef struct ranked {
    double size;
    size_t index;
} ranked;

static int largest_first(const void *left_address, const void *right_address) {
    const ranked *left = left_address, *right = right_address;
    return left->size != right->size ? (left->size < right->size ? 1 : -1)
                                     : (left->index > right->index ? 1 : -1);
}

/* By the magnitude of each item's `member` or, for NULL, of the item itself. */
static ranked *rank_items(json_object *array, const char *member) {
    size_t count = length_of(array);
    ranked *order = g_new(ranked, count + 1);
    for (size_t index = 0; index < count; index++) {
        json_object *item = json_object_array_get_idx(array, index);
        order[index] = (ranked){
            fmax(fabs(member ? member_number(item, member) : json_object_get_double(item)), 0), index};
    }
    qsort(order, count, sizeof *order, largest_first);
    return order;
}

static void describe_centre(buffer *out, json_object *centroid, json_object *columns) {
    size_t count = length_of(centroid);
    g_autofree ranked *order = count > SHOWN_COORDINATES ? rank_items(centroid, NULL) : NULL;
    buffer_printf(out, "%s", order ? "Centre, largest values: " : count ? "Centre: " : "");
    for (size_t place = 0; place < MIN(count, SHOWN_COORDINATES); place++) {
        size_t index = order ? order[place].index : place;
        buffer_printf(out, "%s", place ? ", " : "");
        if (index < length_of(columns))
            add_masked(out, json_object_array_get_idx(columns, index));
        else
            buffer_printf(out, "#%zu", index + 1);
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        buffer_printf(out, " = %s",
                      g_ascii_formatd(digits, sizeof digits, "%.5g",
                                      json_object_get_double(json_object_array_get_idx(centroid, index))));
    }
}

/* As terminated text. */
static void describe(buffer *out, json_object *cluster, json_object *columns) {
    json_object *terms = json_object_object_get(cluster, "terms");
    for (size_t index = 0; index < MIN(length_of(terms), SHOWN_TERMS); index++) {
        buffer_printf(out, "%s", index ? ", " : "");
        add_masked(out, json_object_array_get_idx(terms, index));
    }
    if (!length_of(terms))
        describe_centre(out, json_object_object_get(cluster, "centroid"), columns);
    buffer_add_char(out, '\0');
}

void add_clusters(buffer *out, json_object *stage) {
    json_object *clusters = json_object_object_get(stage, "clusters");
    size_t count = length_of(clusters);
    if (!count)
        return;
    g_autofree ranked *order = rank_items(clusters, "size");
    double whole = 0;
    for (size_t place = 0; place < count; place++)
        whole += order[place].size;
    html_begin_card(out, "clusters", "Clusters", true);
    html_add(out, "<p>Groups of similar rows in the latest window, largest first.");
    if (count > SHOWN_CLUSTERS)
        html_add(out, " These are %d of %s.", SHOWN_CLUSTERS, figure_count((double)count).text);
    html_add(out, "</p><ol class='bars'>\n");
    for (const ranked *each = order; each < order + MIN(count, SHOWN_CLUSTERS); each++) {
        buffer note = {0};
        describe(&note, json_object_array_get_idx(clusters, each->index),
                 json_object_object_get(stage, "columns"));
        g_autofree char *label = g_strdup_printf("Cluster %zu", each->index);
        chart_add_bar(out, &(bar){.label = label,
                                  .note = note.failed ? NULL : note.data,
                                  .value = each->size,
                                  .longest = order->size,
                                  .whole = whole});
        buffer_free(&note);
    }
    html_add(out, "</ol>");
    html_end_card(out);
}
