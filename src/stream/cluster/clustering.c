#include "stream/cluster/clustering.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/reader/stretch.h"
#include "stream/cluster/files.h"
#include "stream/cluster/saved.h"
#include "stream/kmeans/count/choice.h"
#include "stream/kmeans/seeding.h"
#include "stream/points/detect.h"

#include <inttypes.h>

/* A coordinate of a centre is held as a mean, a sum and a float, and a stage holds some of them again. */
enum { CENTRE_BYTES = 20, STAGE_CENTRE_BYTES = 36 };
/* It takes this many times the points to find a cluster as to fit one. */
enum { POINTS_TO_CHOOSE = 4 };

static const double PAPER_TOLERANCE = 0.01;
static const skip_reason unknown_terms = {"none of the model's terms", false};

struct clustering {
    const tacit_options *options;
    tacit_task task;

    stretch_reader stretch;
    point_reader reader;
    dictionary stop_words;
    char *input_name;
    skips reported_skips, all_skips;
    uint64_t skipped; /* in earlier runs too */

    point_space space;
    tfidf words;
    clusterer kmeans;
    examples texts;
    labels members;

    lineage identities;
    centres before; /* the last stage's, while the next one runs */
    uint64_t last_window;
    double cost; /* of the last stage */
    cluster_describer *describe;
    void *describe_context;
};

clusterer *clustering_kmeans(clustering *self) {
    return &self->kmeans;
}

cluster_model clustering_model(clustering *self) {
    return (cluster_model){&self->space, &self->words, &self->kmeans.state.means, &self->identities};
}

static size_t cluster_count(const clustering *self) {
    return MAX(self->kmeans.state.means.count, 1);
}

/* For a step of K-means that failed. */
static bool fail_step(const clustering *self, tacit_error **error) {
    return options_check_cancel(self->options, error) && fail_memory(error);
}

/* Reading. */

static void prepare_queue(clustering *self) {
    point_queue *points = &self->kmeans.points;
    space_kind kind = self->space.kind;
    points->keeps_counts = kind == SPACE_TERMS;
    if (kind == SPACE_COLUMNS || kind == SPACE_TOPICS) {
        points->dimensions = kind == SPACE_COLUMNS ? self->space.dimensions : self->space.subjects.count;
        points->packs = ruler_suits_bits(self->kmeans.settings.chooses_count ? 2 * MOST_CHOSEN_CLUSTERS
                                                                             : cluster_count(self),
                                         points->dimensions);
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
    return (row->skipped ? labels_skip(&self->members, (label_gap){points->departed + points->count, 1})
                         : examples_add(&self->texts, row->text)) ||
           fail_memory(error);
}

static void report_skips(clustering *self) {
    skips_report(&self->reader.skipped, self->options, self->input_name, "row", "line");
    self->reader.skipped.size = 0;
    self->reported_skips = self->all_skips;
}

const skips *clustering_skips(const clustering *self) {
    return &self->all_skips;
}

static bool check_room(const clustering *self, tacit_error **error) {
    size_t clusters = cluster_count(self), dimensions = self->kmeans.points.dimensions;
    return clusters * dimensions * CENTRE_BYTES <= self->kmeans.settings.memory ||
           fail(error,
                "%s: %zu centroids of %zu coordinates don't fit in memory; raise --memory, or lower -k",
                self->input_name, clusters, dimensions);
}

bool clustering_end_rows(clustering *self, const char *name, const char *note, tacit_error **error) {
    self->input_name = g_strdup(name);
    self->reader.note = g_strdup(note);
    return check_room(self, error);
}

static bool bind_input(void *reader, section *part, slice opening, tacit_error **error) {
    const point_reader *points = reader;
    return point_reader_bind(reader, part, opening, error) &&
           (!points->keeps_texts || points->space->kind >= SPACE_TERMS ||
            fail_misuse(error, "--examples gives rows of text; name their column with --text"));
}

static bool read_block(void *state, const tacit_block *block, size_t *count, tacit_error **error) {
    clustering *self = state;
    const point_queue *points = &self->kmeans.points;
    if (block->head) {
        report_skips(self);
        g_free(self->input_name);
        self->input_name = g_strdup(block->name);
    }
    size_t before = points->count;
    if (!stretch_read(&self->stretch, stream_block_of(block), error) ||
        !skips_check(&self->reader.skipped, self->options, block->name, "line", error))
        return false;
    *count = points->count - before;
    self->all_skips = self->reported_skips;
    skips_merge(&self->all_skips, &self->reader.skipped, 0);
    return check_room(self, error);
}

static size_t count_bytes(void *state) {
    const clustering *self = state;
    const point_queue *points = &self->kmeans.points;
    size_t centre_bytes = (MAX(cluster_count(self), 4) * STAGE_CENTRE_BYTES) * points->dimensions;
    /* Centres that don't shrink with the window must not crowd it out. */
    if (self->space.kind != SPACE_TERMS)
        centre_bytes = MIN(centre_bytes, points->bytes);
    return points->bytes + centre_bytes + tfidf_bytes(&self->words) + 2 * self->texts.texts.size +
           self->members.gap_count * 2 * sizeof(label_gap);
}

/* A stage. */

/* Those of the queue's first `count` points that are not written yet. */
static bool write_labels(clustering *self, size_t count, tacit_error **error) {
    clusterer *kmeans = &self->kmeans;
    labels *members = &self->members;
    while (members->file && members->written < kmeans->points.departed + count) {
        size_t place = (size_t)(members->written - kmeans->points.departed);
        nearest_centre found = {.cluster = (uint32_t)clusterer_label(kmeans, place)};
        /* Points that drift cuts off as they arrive, or that a checkpoint held, have had no pass. */
        if (found.cluster == NO_LABEL && kmeans->state.means.values &&
            !clusterer_nearest(kmeans, place, &found))
            return fail_memory(error);
        labels_add(members,
                   found.cluster == NO_LABEL ? -1 : (int64_t)lineage_label(&self->identities, found.cluster));
    }
    return labels_flush(members, error);
}

static void note_least_points(clustering *self) {
    if (self->kmeans.settings.chooses_count && self->kmeans.state.means.count)
        self->task.least_points = POINTS_TO_CHOOSE * cluster_count(self);
}

static bool slide(void *state, const tacit_slide *how, tacit_error **error) {
    clustering *self = state;
    clusterer *kmeans = &self->kmeans;
    points_admit(&kmeans->points, how->added);
    if (how->evicted && !write_labels(self, how->evicted, error))
        return false;
    points_evict(&kmeans->points, how->evicted);
    examples_evict(&self->texts, how->evicted);
    centres *means = &kmeans->state.means;
    if (self->space.kind == SPACE_TERMS &&
        !(tfidf_prune(&self->words, &kmeans->points, means) && tfidf_weigh(&self->words, &kmeans->points)))
        return fail_memory(error);
    if (self->identities.count &&
        !(centres_remap(means, NULL, kmeans->points.dimensions) && centres_copy(&self->before, means)))
        return fail_memory(error);
    if (!clusterer_begin(kmeans, how->unhurried, how->drift))
        return fail_step(self, error);
    note_least_points(self);
    return true;
}

static bool is_ready(void *state) {
    return ((clustering *)state)->kmeans.ready;
}

static bool pass(void *state, bool *converged, tacit_error **error) {
    clustering *self = state;
    return clusterer_pass(&self->kmeans, converged) || fail_step(self, error);
}

static double misfit(void *state, size_t place) {
    return clusterer_misfit(&((clustering *)state)->kmeans, place);
}

void clustering_describe_with(clustering *self, cluster_describer *describe, void *context) {
    self->describe = describe;
    self->describe_context = context;
}

static bool follow_clusters(clustering *self, const uint64_t *sizes, const cluster_survey *clusters,
                            buffer *changes) {
    const centres *means = &self->kmeans.state.means;
    cluster_identity *found = g_new(cluster_identity, means->count);
    self->last_window = 0;
    for (size_t cluster = 0; cluster < means->count; cluster++) {
        found[cluster] =
            (cluster_identity){0, sizes[cluster], clusters[cluster].cost / (double)MAX(sizes[cluster], 1)};
        self->last_window += sizes[cluster];
    }
    bool ok = lineage_advance(&self->identities, &self->before, means, found, changes);
    centres_free(&self->before);
    return ok;
}

bool clustering_publish(clustering *self, const uint64_t *sizes, const cluster_survey *clusters,
                        tacit_writer *write, void *context, tacit_error **error) {
    buffer changes = {0}, out = {0};
    size_t wanted = self->texts.wanted;
    g_autofree const char **chosen = wanted ? examples_choose(&self->texts, &self->kmeans.state) : NULL;
    bool ok = follow_clusters(self, sizes, clusters, &changes) && (chosen || !wanted);
    if (ok)
        self->cost = summary_write(&(stage_summary){clustering_model(self), self->skipped, sizes, clusters,
                                                    buffer_text(&changes), chosen, wanted, self->describe,
                                                    self->describe_context},
                                   &out);
    ok = ok && !out.failed ? write(context, out.data, out.size, error) : fail_memory(error);
    buffer_free(&changes);
    buffer_free(&out);
    return ok;
}

static bool publish(void *state, tacit_writer *write, void *context, tacit_error **error) {
    clustering *self = state;
    const clusterer *kmeans = &self->kmeans;
    g_autofree cluster_survey *clusters = g_new(cluster_survey, cluster_count(self));
    if (!lloyd_survey(&kmeans->state, &self->cost, clusters))
        return fail_memory(error);
    /* A fixed model's labels can't change, so they need not wait for their points to leave. */
    return clustering_publish(self, kmeans->state.total.sizes, clusters, write, context, error) &&
           (kmeans->settings.start != START_FROZEN || write_labels(self, kmeans->points.window, error));
}

/* Saving, and the end. */

static saved_parts parts_to_save(clustering *self) {
    return (saved_parts){clustering_model(self), &self->kmeans,  &self->members, &self->texts,
                         &self->stretch.header,  &self->skipped, &self->cost};
}

static bool save(void *state, tacit_writer *write, void *context, tacit_error **error) {
    return saved_write(parts_to_save(state), write, context, error);
}

static bool restore(void *state, const char *data, size_t size, tacit_error **error) {
    clustering *self = state;
    if (!saved_read(parts_to_save(self), (slice){data, size}, error))
        return false;
    self->last_window = self->kmeans.points.window;
    note_least_points(self);
    return true;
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
    if (!write_labels(self, points->window, error) ||
        (model_path && !files_save_model(clustering_model(self), model_path, error)))
        return false;
    say(self->options, TACIT_SUMMARY,
        "%" PRIu64 " points in %zu-D, %" PRIu64
        " skipped; K=%zu on a last window of %zu has %s cost %.6g%s%s",
        points->departed + points->count, points->dimensions - model_first_coordinate(&self->space),
        self->skipped, cluster_count(self), (size_t)self->last_window,
        points->cosine ? "cosine" : "Euclidean", self->cost, note ? "; " : "", note ? note : "");
    return true;
}

/* The start. */

static bool check_options(const tacit_options *options, const char *input, tacit_error **error) {
    bool text = option_given(options, "text");
    if (!option_given(options, "clusters") && !option_given(options, "init") &&
        !option_given(options, "model"))
        return fail_misuse(
            error,
            "give the number of clusters with -k (auto chooses it), or centres with --init or --model");
    if (option_given(options, "init") && option_given(options, "model"))
        return fail_misuse(error, "give --init, to go on learning, or --model, to only assign; not both");
    if (text && option_given(options, "columns"))
        return fail_misuse(error, "give --text or --columns, not both");
    if (!text && !asks_for_lines(options) && option_given(options, "topics"))
        return fail_misuse(error, "--topics needs --text to name the column of text");
    return files_check_outputs(options, input, error);
}

static cluster_settings read_settings(const tacit_options *options) {
    bool paper = !g_ascii_strcasecmp(option_text(options, "window"), "paper");
    bool chooses_count = option_given(options, "clusters") && !option_number(options, "clusters");
    return (cluster_settings){
        .chooses_count = chooses_count && !option_given(options, "model"),
        .clusters = (size_t)option_number(options, "clusters"),
        .cosine = option_is(options, "metric", "cosine"),
        .start = option_given(options, "model")  ? START_FROZEN
                 : option_given(options, "init") ? START_GIVEN
                 : paper                         ? START_RANDOM
                                                 : START_SEARCH,
        .tolerance = option_given(options, "tolerance") ? option_number(options, "tolerance")
                     : paper                            ? PAPER_TOLERANCE
                                                        : -1,
        .seed = (uint64_t)option_number(options, "seed"),
        .memory = (size_t)option_number(options, "memory"),
        .latency = option_number(options, "latency"),
        .using = {options_threads(options), options_simd(options), options},
    };
}

static bool start(clustering *self, const char *input, tacit_error **error) {
    const tacit_options *options = self->options;
    clusterer *kmeans = &self->kmeans;
    cluster_settings settings = read_settings(options);
    clusterer_start(kmeans, &settings);
    if (!check_options(options, input, error) ||
        !files_load(options, clustering_model(self), &self->stop_words, error))
        return false;
    const centres *means = &kmeans->state.means;
    kmeans->settings.clusters = settings.chooses_count ? 0 : means->count;
    kmeans->settings.cosine = kmeans->points.cosine = means->cosine;
    kmeans->points.dimensions = means->dimensions;
    self->words.frozen = settings.start == START_FROZEN;
    self->words.keeps_common = settings.chooses_count && !option_given(options, "hosts");
    if (settings.start != START_FROZEN)
        self->identities.names_labels = settings.chooses_count;
    self->texts.wanted = (size_t)option_number(options, "examples");
    self->reader = (point_reader){.options = options,
                                  .space = &self->space,
                                  .stop_words = &self->stop_words,
                                  .needs_direction = means->cosine,
                                  .keeps_texts = self->texts.wanted,
                                  .take = clustering_take_row,
                                  .context = self};
    self->stretch = (stretch_reader){.bind = bind_input,
                                     .take = point_reader_take,
                                     .context = &self->reader,
                                     .options = options,
                                     .detect = point_layout_detect};
    self->task = (tacit_task){.version = TACIT_TASK_VERSION,
                              .least_points = MAX(kmeans->settings.clusters, 1),
                              .read = read_block,
                              .bytes = count_bytes,
                              .slide = slide,
                              .pass = pass,
                              .publish = publish,
                              .ready = is_ready,
                              .misfit = misfit,
                              .save = save,
                              .restore = restore,
                              .finish = finish};
    const char *labels_path = option_text(options, "labels");
    return !labels_path || labels_open(&self->members, labels_path, error);
}

clustering *clustering_new(const char *input, const tacit_options *options, tacit_error **error) {
    clustering *self = g_new0(clustering, 1);
    self->options = options;
    if (!start(self, input, error))
        clustering_free(g_steal_pointer(&self));
    return self;
}

const tacit_task *clustering_task(const clustering *self) {
    return &self->task;
}

void clustering_free(clustering *self) {
    if (!self)
        return;
    stretch_reader_free(&self->stretch);
    point_reader_free(&self->reader);
    dictionary_free(&self->stop_words);
    g_free(self->input_name);
    space_free(&self->space);
    tfidf_free(&self->words);
    clusterer_free(&self->kmeans);
    examples_free(&self->texts);
    labels_free(&self->members);
    lineage_free(&self->identities);
    centres_free(&self->before);
    g_free(self);
}
