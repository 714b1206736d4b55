#include "base/error.h"
#include "base/options.h"
#include "stream/cluster/clustering.h"
#include "stream/kmeans/seeding.h"

#include <errno.h>
#include <inttypes.h>

static const skip_reason unknown_terms = {"none of the model's terms", false};

static void prepare_queue(clustering *self) {
    point_queue *points = &self->kmeans.points;
    space_kind kind = self->space.kind;
    points->keeps_counts = kind == SPACE_TERMS;
    if (kind == SPACE_COLUMNS || kind == SPACE_TOPICS) {
        points->dimensions = kind == SPACE_COLUMNS ? self->space.dimensions : self->space.subjects.count;
        points->packs = ruler_suits_bits(self->kmeans.settings.clusters, points->dimensions);
    }
}

bool clustering_take_row(void *state, point_row *row, tacit_error **error) {
    clustering *self = state;
    point_queue *points = &self->kmeans.points;
    if (!points->departed && !points->count)
        prepare_queue(self);
    bool added = true;
    if (!row->skipped &&
        !(self->space.kind == SPACE_TERMS ? tfidf_add_text(&self->words, row->terms, points, &added)
                                          : points_add(points, row->values, row->indices, row->count)))
        return fail_memory(error);
    if (!added)
        row->skipped = &unknown_terms;
    self->skipped += row->skipped != NULL;
    return !row->skipped || labels_skip(&self->members, (label_gap){points->departed + points->count, 1}) ||
           fail_memory(error);
}

static void report_skips(clustering *self) {
    skips_report(&self->reader.skipped, self->options, self->input_name, "row", "line");
    self->reader.skipped.size = 0;
}

static bool read_block(void *state, const tacit_block *block, size_t *count, tacit_error **error) {
    clustering *self = state;
    const point_queue *points = &self->kmeans.points;
    if (block->head) {
        report_skips(self);
        g_free(self->input_name);
        self->input_name = g_strdup(block->name);
    }
    size_t before = points->count, clusters = self->kmeans.settings.clusters;
    if (!stretch_read(&self->stretch, stream_block_of(block), error) ||
        !skips_check(&self->reader.skipped, self->options, block->name, "line", error))
        return false;
    *count = points->count - before;
    return clusters * points->dimensions * CENTRE_BYTES <= self->kmeans.settings.memory ||
           fail(error,
                "%s: %zu centroids of %zu coordinates don't fit in memory; raise --memory, or lower -k",
                block->name, clusters, points->dimensions);
}

static size_t count_bytes(void *state) {
    const clustering *self = state;
    const point_queue *points = &self->kmeans.points;
    size_t centre_bytes =
        (MAX(self->kmeans.settings.clusters, 4) * SEARCHING_CENTRE_BYTES) * points->dimensions;
    /* Centres that don't shrink with the window must not crowd it out. */
    if (self->space.kind != SPACE_TERMS)
        centre_bytes = MIN(centre_bytes, points->bytes);
    return points->bytes + centre_bytes + tfidf_bytes(&self->words) +
           self->members.gap_count * 2 * sizeof(label_gap);
}

bool clustering_write_labels(clustering *self, size_t count, tacit_error **error) {
    clusterer *kmeans = &self->kmeans;
    labels *members = &self->members;
    while (members->file && members->written < kmeans->points.departed + count) {
        size_t place = (size_t)(members->written - kmeans->points.departed);
        nearest_centre found = {.cluster = (uint32_t)clusterer_label(kmeans, place)};
        /* Points that drift cuts off as they arrive, or that a checkpoint held, have had no pass. */
        if (found.cluster == NO_LABEL && kmeans->state.means.values &&
            !clusterer_nearest(kmeans, place, &found))
            return fail_memory(error);
        labels_add(members, found.cluster == NO_LABEL ? -1 : (int)found.cluster);
    }
    return labels_flush(members, error);
}

static bool slide(void *state, const tacit_slide *how, tacit_error **error) {
    clustering *self = state;
    clusterer *kmeans = &self->kmeans;
    points_admit(&kmeans->points, how->added);
    if (how->evicted && !clustering_write_labels(self, how->evicted, error))
        return false;
    points_evict(&kmeans->points, how->evicted);
    centres *means = &kmeans->state.means;
    return ((self->space.kind != SPACE_TERMS || (tfidf_prune(&self->words, &kmeans->points, means) &&
                                                 tfidf_weigh(&self->words, &kmeans->points))) &&
            clusterer_begin(kmeans, how->unhurried, how->drift)) ||
           fail_memory(error);
}

static bool is_ready(void *state) {
    return ((clustering *)state)->kmeans.ready;
}

static bool pass(void *state, bool *converged, tacit_error **error) {
    clustering *self = state;
    return options_check_cancel(self->options, error) &&
           (clusterer_pass(&self->kmeans, converged) || fail_memory(error));
}

static double misfit(void *state, size_t place) {
    return clusterer_misfit(&((clustering *)state)->kmeans, place);
}

static bool explain_no_result(const clustering *self, tacit_error **error) {
    const point_queue *points = &self->kmeans.points;
    const char *name = self->input_name;
    if (!name && !points->count)
        return fail(error, "the input is empty, so there are no points");
    name = name ? name : "the checkpoint";
    if (!points->departed && !points->count)
        return fail(error, "%s: there are no points%s", name, self->skipped ? "; every row was skipped" : "");
    size_t clusters = self->kmeans.settings.clusters, distinct = count_distinct_points(points, clusters);
    bool by_direction = points->cosine && self->space.kind <= SPACE_SVMLIGHT;
    return fail(error, "%s: only %zu distinct point%s, fewer than the %zu clusters; lower -k%s", name,
                distinct, plural(distinct), clusters,
                by_direction ? ", or use --metric euclidean, since cosine compares only directions" : "");
}

static bool save_model(clustering *self, const char *path, tacit_error **error) {
    buffer text = {0};
    model_write(clustering_model(self), true, &text);
    /* A file is replaced at once; a pipe, a device or a link is written through. */
    bool replaces = !g_file_test(path, G_FILE_TEST_EXISTS) ||
                    (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK));
    bool ok = !text.failed || fail_memory(error);
    g_autoptr(GError) problem = NULL;
    if (ok && replaces && !g_file_set_contents(path, text.data, (gssize)text.size, &problem))
        ok = fail(error, "%s: cannot write: %s", path, problem->message);
    if (ok && !replaces) {
        FILE *file = fopen(path, "we");
        bool written = file && fwrite(text.data, 1, text.size, file) == text.size;
        if (!file || fclose(file) || !written)
            ok = fail(error, "%s: cannot write: %s", path, g_strerror(errno));
    }
    buffer_free(&text);
    return ok;
}

static bool finish(void *state, tacit_error **error) {
    clustering *self = state;
    const point_queue *points = &self->kmeans.points;
    if (!options_check_cancel(self->options, error))
        return false;
    report_skips(self);
    if (!self->kmeans.state.means.values || !(points->departed + points->count)) {
        if (!options_stop_requested(self->options))
            return explain_no_result(self, error);
        say(self->options, TACIT_WARNING, "stopped before there were enough points for a result");
        return true;
    }
    const char *model_path = option_text(self->options, "save-model"), *note = self->reader.note;
    if (!clustering_write_labels(self, points->window, error) ||
        (model_path && !save_model(self, model_path, error)))
        return false;
    say(self->options, TACIT_SUMMARY,
        "%" PRIu64 " points in %zu-D, %" PRIu64
        " skipped; K=%zu on a last window of %zu has %s cost %.6g%s%s",
        points->departed + points->count, points->dimensions - model_first_coordinate(&self->space),
        self->skipped, self->kmeans.settings.clusters, self->elsewhere + points->window,
        points->cosine ? "cosine" : "Euclidean", self->cost, note ? "; " : "", note ? note : "");
    return true;
}

tacit_task clustering_task(const clustering *self) {
    return (tacit_task){.version = TACIT_TASK_VERSION,
                        .least_points = self->kmeans.settings.clusters,
                        .read = read_block,
                        .bytes = count_bytes,
                        .slide = slide,
                        .pass = pass,
                        .publish = clustering_publish,
                        .ready = is_ready,
                        .misfit = misfit,
                        .save = clustering_save,
                        .restore = clustering_restore,
                        .finish = finish};
}
