#include "report/clusters.h"

#include "base/plain_text.h"
#include "model/scrub.h"

#include <math.h>

enum { SHOWN_CLUSTERS = 100, SHOWN_TERMS = 10, NAMING_TERMS = 2, SHOWN_COORDINATES = 6, SHOWN_CHANGES = 10 };
enum { SHOWN_MODELS = 5, SHOWN_IDS = 12, TRACKS = 128 };

/* One id's size in each slot of the history, or 0. */
typedef struct track {
    double id, peak;
    char *name;
    double sizes[HISTORY_SLOTS];
} track;

/* Memory is fixed: when the tracks run out, the cluster that was never large gives way. */
struct cluster_story {
    track tracks[TRACKS];
    size_t track_count;
    unsigned halvings;
    uint64_t ids;                 /* ever seen */
    char *changes[SHOWN_CHANGES]; /* a ring */
    uint64_t change_count;
};

/* Terms are the stream's own words, and may be someone's number. */
static void add_masked(buffer *out, json_object *text) {
    g_autofree char *plain = plain_text_copy(slice_of(text ? json_object_get_string(text) : ""));
    mask_ids(slice_of(plain), out);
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

static void add_terms(buffer *out, json_object *cluster, size_t most) {
    json_object *terms = json_object_object_get(cluster, "terms");
    for (size_t index = 0; index < MIN(length_of(terms), most); index++) {
        buffer_printf(out, "%s", index ? ", " : "");
        add_masked(out, json_object_array_get_idx(terms, index));
    }
}

static void add_models(buffer *out, json_object *models) {
    for (size_t index = 0; index < MIN(length_of(models), SHOWN_MODELS); index++) {
        json_object *each = json_object_array_get_idx(models, index),
                    *name = json_object_object_get(each, "model");
        name = name ? name : json_object_object_get(each, "family");
        buffer_printf(out, "%s%s", index ? ", " : "\nModels: ", name ? "" : "unknown");
        add_masked(out, name);
        buffer_printf(out, " %s", figure_share(member_number(each, "share"), 1).text);
    }
}

/* As terminated text, with a line for each example. */
static void describe(buffer *out, json_object *cluster, json_object *columns) {
    add_terms(out, cluster, SHOWN_TERMS);
    if (!out->size)
        describe_centre(out, json_object_object_get(cluster, "centroid"), columns);
    add_models(out, json_object_object_get(cluster, "models"));
    json_object *examples = json_object_object_get(cluster, "examples");
    for (size_t index = 0; index < MIN(length_of(examples), SHOWN_TERMS); index++) {
        buffer_add(out, SLICE("\n“"));
        add_masked(out, json_object_array_get_idx(examples, index));
        buffer_add(out, SLICE("”"));
    }
    buffer_add_char(out, '\0');
}

/* Following the stages. */

/* A user's own task may give its clusters no ids. */
static double id_at(json_object *clusters, size_t index) {
    double id = member_number(json_object_array_get_idx(clusters, index), "id");
    return isnan(id) ? (double)index : id;
}

/* NULL when all the tracks are of larger clusters. */
static track *find_track(cluster_story *self, double id, double size) {
    track *least = self->tracks;
    for (track *each = self->tracks; each < self->tracks + self->track_count; each++) {
        if (each->id == id)
            return each;
        least = each->peak < least->peak ? each : least;
    }
    if (self->track_count < TRACKS)
        least = &self->tracks[self->track_count++];
    else if (least->peak >= size)
        return NULL;
    g_free(least->name);
    *least = (track){.id = id};
    return least;
}

static void note_size(track *own, json_object *cluster, double size, size_t slot) {
    own->sizes[slot] = size;
    if (own->name && size < own->peak)
        return;
    own->peak = size;
    buffer terms = {0};
    add_terms(&terms, cluster, NAMING_TERMS);
    g_free(own->name);
    own->name = g_strdup_printf("Cluster %.0f%s%.*s", own->id, terms.size ? ": " : "", (int)terms.size,
                                buffer_text(&terms).data);
    buffer_free(&terms);
}

static bool lists(json_object *ids, json_object *id) {
    for (size_t index = 0; index < length_of(ids); index++)
        if (json_object_equal(json_object_array_get_idx(ids, index), id))
            return true;
    return false;
}

/* Those of the ids that are in none of the families' `parts`. False if that leaves none. */
static bool add_ids(GString *line, json_object *ids, json_object *families, const char *parts) {
    size_t count = 0;
    for (size_t index = 0; index < length_of(ids); index++) {
        json_object *id = json_object_array_get_idx(ids, index);
        bool is_part = false;
        for (size_t family = 0; family < length_of(families); family++)
            is_part = is_part ||
                      lists(json_object_object_get(json_object_array_get_idx(families, family), parts), id);
        if (!is_part && count++ < SHOWN_IDS)
            g_string_append_printf(line, "%s%.0f", count > 1 ? ", " : "", json_object_get_double(id));
    }
    if (count > SHOWN_IDS)
        g_string_append_printf(line, " and %zu more", count - SHOWN_IDS);
    return count;
}

static void note_change(cluster_story *self, json_object *stage, GString *line) {
    char **place = &self->changes[self->change_count++ % SHOWN_CHANGES];
    g_free(*place);
    *place = g_strdup_printf("Stage %s: %s", figure_count(member_number(stage, "stage")).text, line->str);
}

static void note_changes(cluster_story *self, json_object *stage) {
    json_object *splits = json_object_object_get(stage, "split"),
                *merges = json_object_object_get(stage, "merged");
    g_autoptr(GString) line = g_string_new("");
    if (add_ids(line, json_object_object_get(stage, "died"), merges, "from"))
        note_change(self, stage, g_string_append(line, " died"));
    for (size_t index = 0; index < length_of(merges); index++) {
        json_object *each = json_object_array_get_idx(merges, index);
        add_ids(g_string_truncate(line, 0), json_object_object_get(each, "from"), NULL, NULL);
        g_string_append_printf(line, " merged into %.0f", member_number(each, "into"));
        note_change(self, stage, line);
    }
    for (size_t index = 0; index < length_of(splits); index++) {
        json_object *each = json_object_array_get_idx(splits, index);
        g_string_printf(line, "%.0f split into ", member_number(each, "from"));
        add_ids(line, json_object_object_get(each, "into"), NULL, NULL);
        note_change(self, stage, line);
    }
    if (add_ids(g_string_truncate(line, 0), json_object_object_get(stage, "born"), splits, "into"))
        note_change(self, stage, g_string_append(line, strchr(line->str, ',') ? " were born" : " was born"));
}

cluster_story *cluster_story_new(void) {
    return g_new0(cluster_story, 1);
}

void cluster_story_add(cluster_story *self, json_object *stage, const history *past) {
    for (; self->halvings < past->halvings; self->halvings++)
        for (track *each = self->tracks; each < self->tracks + self->track_count; each++)
            for (size_t slot = 0; slot < HISTORY_SLOTS; slot++) {
                const double *pair = each->sizes + MIN(2 * slot, HISTORY_SLOTS - 2);
                each->sizes[slot] = 2 * slot >= HISTORY_SLOTS ? 0 : pair[1] ? pair[1] : pair[0];
            }
    json_object *clusters = json_object_object_get(stage, "clusters");
    for (size_t index = 0; index < length_of(clusters); index++) {
        json_object *cluster = json_object_array_get_idx(clusters, index);
        double size = fmax(member_number(cluster, "size"), 0);
        track *own = find_track(self, id_at(clusters, index), size);
        if (own)
            note_size(own, cluster, size, past->count - 1);
    }
    self->ids +=
        past->whole.stages == 1 ? length_of(clusters) : length_of(json_object_object_get(stage, "born"));
    note_changes(self, stage);
}

void cluster_story_free(cluster_story *self) {
    for (size_t index = 0; index < self->track_count; index++)
        g_free(self->tracks[index].name);
    for (size_t index = 0; index < SHOWN_CHANGES; index++)
        g_free(self->changes[index]);
    g_free(self);
}

/* The cards. */

/* The tracks that get a line, by id. */
typedef struct drawn {
    const track *tracks[PLOT_LINES];
    size_t count;
} drawn;

static drawn choose_lines(const cluster_story *self) {
    ranked order[TRACKS];
    for (size_t index = 0; index < self->track_count; index++)
        order[index] = (ranked){self->tracks[index].peak, index};
    qsort(order, self->track_count, sizeof *order, largest_first);
    drawn chosen = {.count = MIN(self->track_count, PLOT_LINES)};
    for (size_t line = 0; line < chosen.count; line++)
        order[line].size = -self->tracks[order[line].index].id;
    qsort(order, chosen.count, sizeof *order, largest_first);
    for (size_t line = 0; line < chosen.count; line++)
        chosen.tracks[line] = &self->tracks[order[line].index];
    return chosen;
}

static char *colour_of(const drawn *lines, double id) {
    for (size_t line = 0; line < lines->count; line++)
        if (lines->tracks[line]->id == id)
            return g_strdup_printf("line%zu", line);
    return g_strdup("unknown");
}

static void add_metric(buffer *out, json_object *stage, const char *thing) {
    figure misfit = figure_short(stage_misfit(stage), MEASURE_NUMBER);
    if (has_metric(stage, "euclidean"))
        html_add(out,
                 " The metric is <b>Euclidean</b>, and a %s lies %s from its centre, as a root mean square.",
                 thing, misfit.text);
    else if (has_metric(stage, "cosine"))
        html_add(out,
                 " The metric is <b>cosine</b>, and 1 − cosine between a %s and its centre is %s on average.",
                 thing, misfit.text);
}

static void add_latest(buffer *out, json_object *stage, const drawn *lines, const char *thing) {
    json_object *clusters = json_object_object_get(stage, "clusters");
    size_t count = length_of(clusters);
    g_autofree ranked *order = rank_items(clusters, "size");
    double whole = 0;
    for (size_t place = 0; place < count; place++)
        whole += order[place].size;
    html_begin_card(out, "clusters", "Clusters", true);
    html_add(out, "<p>Groups of similar %ss in the latest window, by id, largest first.", thing);
    if (count > SHOWN_CLUSTERS)
        html_add(out, " These are %d of %s.", SHOWN_CLUSTERS, figure_count((double)count).text);
    add_metric(out, stage, thing);
    html_add(out, "</p><ol class='bars'>\n");
    for (const ranked *each = order; each < order + MIN(count, SHOWN_CLUSTERS); each++) {
        buffer note = {0};
        describe(&note, json_object_array_get_idx(clusters, each->index),
                 json_object_object_get(stage, "columns"));
        double id = id_at(clusters, each->index);
        g_autofree char *label = g_strdup_printf("Cluster %.0f", id), *colour = colour_of(lines, id);
        chart_add_bar(out, &(bar){.label = label,
                                  .note = note.failed ? NULL : note.data,
                                  .colour = colour,
                                  .value = each->size,
                                  .longest = order->size,
                                  .whole = whole});
        buffer_free(&note);
    }
    html_add(out, "</ol>");
    html_end_card(out);
}

static void add_sizes(buffer *out, const cluster_story *self, const drawn *lines, plot drawing,
                      const char *thing) {
    g_autofree double *values = g_new(double, PLOT_LINES *HISTORY_SLOTS);
    drawing.title = "Cluster sizes";
    drawing.y_kind = MEASURE_NUMBER;
    drawing.has_key = true;
    for (size_t line = 0; line < lines->count; line++) {
        const double *sizes = lines->tracks[line]->sizes;
        /* A line rises from 0 before its cluster's birth, and falls to 0 after its death. */
        for (size_t slot = 0; slot < drawing.count; slot++) {
            bool is_near =
                sizes[slot] || sizes[slot - (slot > 0)] || sizes[slot + (slot + 1 < drawing.count)];
            values[line * HISTORY_SLOTS + slot] = is_near ? sizes[slot] : NAN;
        }
        drawing.lines[line] =
            (plot_line){lines->tracks[line]->name, values + line * HISTORY_SLOTS, NULL, NULL};
    }
    html_begin_card(out, "sizes", drawing.title, true);
    html_add(out, "<p>The %ss of each cluster in the window. A cluster keeps its id for as long as it lasts.",
             thing);
    if (self->ids > lines->count)
        html_add(out, " These are the %zu largest of %s.", lines->count,
                 figure_count((double)self->ids).text);
    html_add(out, "</p>");
    chart_add_plot(out, &drawing);
    html_end_card(out);
}

static void add_changes(buffer *out, const cluster_story *self) {
    html_begin_card(out, "changes", "Changes", true);
    html_add(out, "<p>Clusters that were born, died, split or merged, latest first.");
    if (self->change_count > SHOWN_CHANGES)
        html_add(out, " These are %d of %s.", SHOWN_CHANGES, figure_count((double)self->change_count).text);
    html_add(out, "</p><ul>\n");
    for (uint64_t age = 1; age <= MIN(self->change_count, SHOWN_CHANGES); age++)
        html_add(out, "<li>%s</li>\n", self->changes[(self->change_count - age) % SHOWN_CHANGES]);
    html_add(out, "</ul>");
    html_end_card(out);
}

void cluster_story_write(buffer *out, const cluster_story *self, json_object *latest, const plot *over_time,
                         const char *thing) {
    if (!length_of(json_object_object_get(latest, "clusters")))
        return;
    drawn lines = choose_lines(self);
    add_latest(out, latest, &lines, thing);
    if (over_time)
        add_sizes(out, self, &lines, *over_time, thing);
    if (over_time && self->change_count)
        add_changes(out, self);
}
