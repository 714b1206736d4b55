#include "stream/cluster/summary.h"

#include "base/json_text.h"

#include <inttypes.h>

enum { TOP_TERMS = 10, CENTROID_DIGITS = 9, COST_DIGITS = 10 };

static const char *term_name(cluster_model model, size_t index) {
    return model.space->kind == SPACE_TOPICS ? model.space->subjects.names[index]
                                             : model.words->terms.texts[index].data;
}

static void add_top_terms(cluster_model model, size_t cluster, buffer *out) {
    const centres *means = model.means;
    const double *weights = centre_row(means, cluster);
    size_t top[TOP_TERMS + 1], count = 0;
    for (size_t index = 0; index < means->dimensions; index++) {
        if (weights[index] < 1e-9)
            continue;
        size_t rank = count;
        for (; rank && weights[index] > weights[top[rank - 1]]; rank--)
            top[rank] = top[rank - 1];
        top[rank] = index;
        count += count < TOP_TERMS;
    }
    const char *names[TOP_TERMS + 1] = {0};
    for (size_t rank = 0; rank < count; rank++)
        names[rank] = term_name(model, top[rank]);
    buffer_add(out, SLICE(",\"terms\":"));
    json_add_strings(out, names);
}

static void add_cluster(const stage_summary *self, size_t cluster, double cost, buffer *out) {
    cluster_model model = self->model;
    buffer_printf(out, "%s{\"id\":%" PRIu64 ",\"size\":%" PRIu64 ",\"cost\":", cluster ? "," : "",
                  model.identities->clusters[cluster].id, self->sizes[cluster]);
    json_add_number(out, cost, COST_DIGITS);
    if (model.space->kind >= SPACE_TERMS)
        add_top_terms(model, cluster, out);
    if (model.space->kind != SPACE_TERMS) {
        buffer_add(out, SLICE(",\"centroid\":"));
        model_write_centroid(model, cluster, CENTROID_DIGITS, out);
    }
    if (self->examples) {
        buffer_add(out, SLICE(",\"examples\":"));
        json_add_strings(out, self->examples + cluster * (self->examples_each + 1));
    }
    if (self->describe)
        self->describe(self->context, cluster, out);
    buffer_add_char(out, '}');
}

double summary_write(const stage_summary *self, buffer *out) {
    const centres *means = self->model.means;
    const point_space *space = self->model.space;
    /* Between vectors of length 1, 1 - cosine is half the squared distance. */
    double cost = 0, scale = means->cosine ? 0.5 : 1;
    for (size_t cluster = 0; cluster < means->count; cluster++)
        cost += self->clusters[cluster].cost * scale;
    buffer_printf(out, "{\"skipped\":%" PRIu64 ",\"metric\":\"%s\",\"cost\":", self->skipped,
                  means->cosine ? "cosine" : "euclidean");
    json_add_number(out, cost, COST_DIGITS);
    char **columns = space->kind == SPACE_TOPICS ? space->subjects.names : space->names;
    if (space->kind == SPACE_TOPICS || columns) {
        buffer_add(out, SLICE(",\"columns\":"));
        json_add_strings(out, (const char *const *)columns);
    }
    buffer_add(out, SLICE(",\"clusters\":["));
    for (size_t cluster = 0; cluster < means->count; cluster++)
        add_cluster(self, cluster, self->clusters[cluster].cost * scale, out);
    buffer_add_char(out, ']');
    buffer_add(out, self->changes);
    buffer_add_char(out, '}');
    return cost;
}
