/* K-means' part of a stage's JSON object. */
#include "base/error.h"
#include "base/json_text.h"
#include "stream/cluster/clustering.h"

#include <inttypes.h>

enum { TOP_TERMS = 10, CENTROID_DIGITS = 9, COST_DIGITS = 10 };

static const char *term_name(const clustering *self, size_t index) {
    return self->space.kind == SPACE_TOPICS ? self->space.subjects.names[index]
                                            : self->words.terms.texts[index].data;
}

static void add_top_terms(const clustering *self, size_t cluster, buffer *out) {
    const centres *means = &self->kmeans.state.means;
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
        names[rank] = term_name(self, top[rank]);
    buffer_add(out, SLICE(",\"terms\":"));
    json_add_strings(out, names);
}

static void add_cluster(clustering *self, size_t cluster, uint64_t size, double cost, buffer *out) {
    buffer_printf(out, "%s{\"size\":%" PRIu64 ",\"cost\":", cluster ? "," : "", size);
    json_add_number(out, cost, COST_DIGITS);
    if (self->space.kind >= SPACE_TERMS)
        add_top_terms(self, cluster, out);
    if (self->space.kind != SPACE_TERMS) {
        buffer_add(out, SLICE(",\"centroid\":"));
        model_write_centroid(clustering_model(self), cluster, CENTROID_DIGITS, out);
    }
    if (self->describe_cluster)
        self->describe_cluster(self->describe_context, cluster, out);
    buffer_add_char(out, '}');
}

bool clustering_describe(clustering *self, const uint64_t *sizes, const cluster_survey *clusters,
                         tacit_writer *write, void *context, tacit_error **error) {
    const clusterer *kmeans = &self->kmeans;
    self->cost = 0;
    for (size_t cluster = 0; cluster < kmeans->settings.clusters; cluster++)
        self->cost += clusters[cluster].cost;
    /* Between vectors of length 1, 1 - cosine is half the squared distance. */
    double scale = kmeans->settings.cosine ? 0.5 : 1;
    self->cost *= scale;

    buffer out = {0};
    buffer_printf(&out, "{\"skipped\":%" PRIu64 ",\"metric\":\"%s\",\"cost\":", self->skipped,
                  kmeans->settings.cosine ? "cosine" : "euclidean");
    json_add_number(&out, self->cost, COST_DIGITS);
    char **columns = self->space.kind == SPACE_TOPICS ? self->space.subjects.names : self->space.names;
    if (self->space.kind == SPACE_TOPICS || columns) {
        buffer_add(&out, SLICE(",\"columns\":"));
        json_add_strings(&out, (const char *const *)columns);
    }
    buffer_add(&out, SLICE(",\"clusters\":["));
    for (size_t cluster = 0; cluster < kmeans->settings.clusters; cluster++)
        add_cluster(self, cluster, sizes[cluster], clusters[cluster].cost * scale, &out);
    buffer_add(&out, SLICE("]}"));
    bool ok = out.failed ? fail_memory(error) : write(context, out.data, out.size, error);
    buffer_free(&out);
    return ok;
}

bool clustering_publish(void *state, tacit_writer *write, void *context, tacit_error **error) {
    clustering *self = state;
    const clusterer *kmeans = &self->kmeans;
    g_autofree cluster_survey *clusters = g_new(cluster_survey, kmeans->settings.clusters);
    if (!lloyd_survey(&kmeans->state, &self->cost, clusters))
        return fail_memory(error);
    bool ok = clustering_describe(self, kmeans->state.total.sizes, clusters, write, context, error);
    /* A fixed model's labels can't change, so they need not wait for their points to leave. */
    return ok && (kmeans->settings.start != START_FROZEN ||
                  clustering_write_labels(self, kmeans->points.window, error));
}
