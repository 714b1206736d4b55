/* A head, the input's last header line, the model without its centroids, the centres, the gaps between
 * labels, the texts of examples, and each point. Sums and labels are found again from those. */
#include "stream/cluster/saved.h"

#include "base/error.h"

#include <math.h>
#include <stddef.h>
#include <sys/stat.h>

#define MARK "kmeans/2"
#define FIRST_MARK "kmeans/1"

typedef struct saved_head {
    char mark[sizeof MARK - 1];
    uint64_t clusters, model_bytes, centre_dimensions;
    uint64_t dimensions, packs, departed, window, count;
    uint64_t searched_window, searched_at, skipped;
    uint64_t has_labels, labels_written, labels_size, gaps;
    uint64_t header_bytes;
    double cost;
    /* Version 1 ends here. */
    uint64_t chooses_count, reviewed_at, example_bytes;
} saved_head;

typedef struct saved_point {
    uint32_t kind, count;
    float scale;
} saved_point;

typedef struct output {
    tacit_writer *write;
    void *context;
    tacit_error **error;
} output;

static bool put(output out, const void *data, size_t size) {
    return !size || out.write(out.context, data, size, out.error);
}

static bool put_points(const point_queue *points, output out) {
    for (size_t index = 0; index < points->block_count; index++) {
        const point_block *block = points->blocks[index];
        for (size_t row = window_rows(points, block).begin; row < block->count; row++) {
            point each = block_point(block, row);
            if (points->keeps_counts)
                each.values = block->counts + block->starts[row];
            if (!put(out, &(saved_point){each.kind, (uint32_t)each.count, each.scale}, sizeof(saved_point)) ||
                !put(out, each.bits, each.bits ? each.count * sizeof *each.bits : 0) ||
                !put(out, each.values, each.values ? each.count * sizeof *each.values : 0) ||
                !put(out, each.indices, each.indices ? each.count * sizeof *each.indices : 0))
                return false;
        }
    }
    return true;
}

bool saved_write(saved_parts self, tacit_writer *write, void *context, tacit_error **error) {
    slice texts = examples_kept(self.texts);
    const point_queue *points = &self.kmeans->points;
    const centres *means = &self.kmeans->state.means;
    const labels *members = self.members;
    if (!labels_flush(self.members, error))
        return false;
    buffer model = {0};
    model_write(self.model, false, &model);
    saved_head head = {.clusters = means->count,
                       .model_bytes = model.size,
                       .centre_dimensions = means->values ? means->dimensions : 0,
                       .dimensions = points->dimensions,
                       .packs = points->packs,
                       .departed = points->departed,
                       .window = points->window,
                       .count = points->count,
                       .searched_window = self.kmeans->searched_window,
                       .searched_at = self.kmeans->searched_at,
                       .skipped = *self.skipped,
                       .has_labels = members->file != NULL,
                       .labels_written = members->written,
                       .labels_size = members->size,
                       .gaps = members->gap_count,
                       .header_bytes = self.header->size,
                       .cost = *self.cost,
                       .chooses_count = self.kmeans->settings.chooses_count,
                       .reviewed_at = self.kmeans->reviewed_at,
                       .example_bytes = texts.size};
    memcpy(head.mark, MARK, sizeof head.mark);
    output out = {write, context, error};
    bool ok = (!model.failed || fail_memory(error)) && put(out, &head, sizeof head) &&
              put(out, self.header->data, head.header_bytes) && put(out, model.data, model.size) &&
              put(out, means->values, head.clusters * head.centre_dimensions * sizeof *means->values) &&
              put(out, members->gaps, head.gaps * sizeof *members->gaps) &&
              put(out, texts.data, texts.size) && put_points(points, out);
    buffer_free(&model);
    return ok;
}

static bool damaged(tacit_error **error) {
    return fail_as(error, TACIT_ERROR_DAMAGED, "the checkpoint is damaged; remove it to start afresh");
}

static bool take(slice *rest, void *into, size_t size) {
    if (size > rest->size)
        return false;
    memcpy(into, rest->data, size);
    *rest = slice_from(*rest, size);
    return true;
}

static bool fits(const point_queue *points, point each) {
    if (each.kind == POINT_BINARY) {
        size_t spare = 64 * each.count - points->dimensions;
        return spare < 64 && each.count && !(spare && each.bits[each.count - 1] >> (64 - spare)) &&
               !points->keeps_counts;
    }
    for (size_t entry = 0; entry < each.count; entry++)
        if (!isfinite(each.values[entry]) || (each.indices && each.indices[entry] >= points->dimensions))
            return false;
    return each.kind == POINT_SPARSE ||
           (each.kind == POINT_DENSE && each.count == points->dimensions && !points->keeps_counts);
}

static bool restore_points(point_queue *points, slice rest, const saved_head *head, tacit_error **error) {
    buffer aligned = {0};
    bool ok = true;
    for (saved_point saved; ok && take(&rest, &saved, sizeof saved);) {
        size_t size = (size_t)saved.count * (saved.kind == POINT_DENSE ? 4 : 8);
        void *room = size <= rest.size ? buffer_room(&aligned, size) : NULL;
        point each = {(point_kind)saved.kind, saved.count, room, NULL, room, saved.scale};
        if (room && each.kind == POINT_SPARSE)
            each.indices = (const uint32_t *)room + each.count;
        ok = room && take(&rest, room, size) && fits(points, each)
                 ? points_add_copy(points, each) || fail_memory(error)
                 : damaged(error);
    }
    buffer_free(&aligned);
    points_admit(points, head->window);
    return ok && ((points->count == head->count && head->window <= head->count) || damaged(error));
}

static bool restore_labels(labels *members, slice *rest, const saved_head *head, tacit_error **error) {
    if (head->has_labels != (members->file != NULL))
        return fail_misuse(error, "the checkpoint was saved %s --labels; resume it the same way",
                           head->has_labels ? "with" : "without");
    struct stat status;
    if (members->file && !fstat(fileno(members->file), &status) && S_ISREG(status.st_mode) &&
        (uint64_t)status.st_size < head->labels_size)
        return fail(error,
                    "%s: it is shorter than when the checkpoint was saved; restore it, or start afresh",
                    members->path);
    members->written = head->labels_written;
    members->size = head->labels_size;
    label_gap gap;
    for (uint64_t index = 0; index < head->gaps; index++)
        if (!take(rest, &gap, sizeof gap) || !labels_skip(members, gap))
            return damaged(error);
    return !members->file || members->written >= head->departed || damaged(error);
}

static bool check_settings(const cluster_settings *settings, const saved_head *head, bool cosine,
                           tacit_error **error) {
    if (head->chooses_count == settings->chooses_count && cosine == settings->cosine &&
        (head->chooses_count || head->clusters == settings->clusters))
        return true;
    g_autofree char *clusters =
        head->chooses_count ? g_strdup("auto") : g_strdup_printf("%zu", (size_t)head->clusters);
    return fail_misuse(error,
                       "the checkpoint was saved with -k %s --metric %s; give those, or another checkpoint",
                       clusters, cosine ? "cosine" : "euclidean");
}

static bool restore_model(saved_parts self, slice *rest, const saved_head *head, tacit_error **error) {
    const cluster_settings *settings = &self.kmeans->settings;
    centres *means = self.model.means;
    if (!model_read(self.model, (slice){rest->data, head->model_bytes}, error))
        return error_prefix(error, "the checkpoint");
    *rest = slice_from(*rest, head->model_bytes);
    if (!check_settings(settings, head, means->cosine, error))
        return false;
    self.model.words->frozen = settings->start == START_FROZEN;
    size_t identified = self.model.identities->count;
    if (means->values || head->clusters > MOST_CLUSTERS || head->centre_dimensions > head->dimensions ||
        (identified && (identified != head->clusters || !head->centre_dimensions)) ||
        (head->chooses_count && !head->clusters != !head->centre_dimensions) ||
        head->centre_dimensions > rest->size / sizeof(double) / MAX(head->clusters, 1))
        return damaged(error);
    means->count = head->clusters;
    return !head->centre_dimensions ||
           (centres_reset(means, means->count, head->centre_dimensions) &&
            take(rest, means->values, means->count * means->dimensions * sizeof(double))) ||
           fail_memory(error);
}

/* Points that were saved without their texts are no examples. */
static bool restore_examples(examples *texts, slice *rest, const saved_head *head, tacit_error **error) {
    if (head->example_bytes > rest->size || head->count > rest->size ||
        (head->example_bytes && rest->data[head->example_bytes - 1]))
        return damaged(error);
    if (texts->wanted)
        buffer_add(&texts->texts, (slice){rest->data, head->example_bytes});
    for (uint64_t each = 0; !head->example_bytes && each < head->count; each++)
        examples_add(texts, SLICE(""));
    *rest = slice_from(*rest, head->example_bytes);
    return !texts->texts.failed || fail_memory(error);
}

bool saved_read(saved_parts self, slice data, tacit_error **error) {
    slice rest = data;
    saved_head head = {0};
    bool is_first = slice_starts(data, SLICE(FIRST_MARK));
    if (!(is_first || slice_starts(data, SLICE(MARK))) ||
        !take(&rest, &head, is_first ? offsetof(saved_head, chooses_count) : sizeof head))
        return fail_as(error, TACIT_ERROR_FOREIGN,
                       "the checkpoint is of another kind of job, or of a newer tacit; give another");
    slice header = {rest.data, MIN(head.header_bytes, rest.size)};
    buffer_add(self.header, header);
    rest = slice_from(rest, header.size);
    if (head.model_bytes > rest.size || head.dimensions > UINT32_MAX)
        return damaged(error);
    if (!restore_model(self, &rest, &head, error) || !restore_labels(self.members, &rest, &head, error) ||
        !restore_examples(self.texts, &rest, &head, error))
        return false;
    point_queue *points = &self.kmeans->points;
    points->keeps_counts = self.model.space->kind == SPACE_TERMS;
    points->packs = head.packs;
    points->dimensions = head.dimensions;
    points->departed = head.departed;
    self.kmeans->searched_window = head.searched_window;
    self.kmeans->searched_at = head.searched_at;
    self.kmeans->reviewed_at = head.reviewed_at;
    *self.skipped = head.skipped;
    *self.cost = head.cost;
    if (points->keeps_counts && head.dimensions != self.model.words->terms.count)
        return damaged(error);
    return restore_points(points, rest, &head, error) &&
           (!points->keeps_counts || tfidf_weigh(self.model.words, points) || fail_memory(error));
}
