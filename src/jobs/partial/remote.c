#include "jobs/partial/remote.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/typed/source.h"
#include "jobs/partial/assign.h"
#include "jobs/partial/stream.h"
#include "stream/cluster/clustering.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

/* The newest points, which stay here too: starts are chosen from them, and drift is judged against them. */
enum { KEPT_POINTS = 100000 };

typedef struct remote {
    clustering *local;
    const tacit_task *inner; /* its task */
    clusterer *kmeans;       /* and its points and centres */
    size_t elsewhere;        /* the window's oldest points, which only the engine holds */
    tacit_task task;
    const char *folder;
    FILE *requests, *replies;
    size_t passes; /* in this stage */
    centres former;

    /* What the last job found. */
    partial total;
    centres farthest;
    cluster_survey *surveys;
    double moved;
} remote;

bool assign_files(const path_list *files, const tacit_options *options, line_writer *out,
                  tacit_error **error) {
    assignment *job = assignment_new((compute){options_threads(options), options_simd(options), NULL}, out);
    bool ok =
        lines_read(files, LINES_AS_THEY_COME, assignment_take, job, error) && assignment_finish(job, error);
    assignment_free(job);
    return ok;
}

static size_t window_size(const remote *self) {
    return self->elsewhere + self->kmeans->points.window;
}

static FILE *open_in_folder(const remote *self, const char *name, const char *mode, tacit_error **error) {
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    FILE *file = fopen(path, mode);
    if (!file)
        fail(error, "%s: cannot open: %s", path, g_strerror(errno));
    return file;
}

static bool write_to_file(void *file, const char *data, size_t size, tacit_error **error) {
    return (fwrite(data, 1, size, file) == size && !fflush(file)) ||
           fail(error, "cannot write in the engine's folder: %s", g_strerror(errno));
}

static bool close_lines(line_writer *out, bool ok, tacit_error **error) {
    ok = ok && line_writer_flush(out, error);
    line_writer_free(out);
    if (out->context)
        (void)fclose(out->context);
    return ok;
}

static bool write_added(remote *self, size_t added, tacit_error **error) {
    const point_queue *points = &self->kmeans->points;
    if (points->dimensions > MOST_ENGINE_DIMENSIONS)
        return fail(error, "more than %d coordinates, which is the limit on an engine",
                    MOST_ENGINE_DIMENSIONS);
    g_autofree char *name = g_strdup_printf("points-%" PRIu64, points->departed + points->window + added);
    line_writer out = {.write = write_to_file, .context = open_in_folder(self, name, "we", error)};
    return close_lines(
        &out, out.context && points_write(points, points->window, points->window + added, &out, error),
        error);
}

static bool slide(void *state, const tacit_slide *how, tacit_error **error) {
    remote *self = state;
    if (how->added && !write_added(self, how->added, error))
        return false;
    size_t window = window_size(self) + how->added - how->evicted;
    size_t held = self->kmeans->points.window + how->added, kept = MIN(window, MAX(how->added, KEPT_POINTS));
    kept = MIN(kept, held);
    self->elsewhere = window - kept;
    self->passes = 0;
    bool ok = self->inner->slide(self->local,
                                 &(tacit_slide){how->added, held - kept, how->drift, how->unhurried}, error);
    self->task.least_points = self->inner->least_points;
    return ok;
}

static bool take_sum(void *context, const partial_line *line, tacit_error **error) {
    remote *self = context;
    size_t size = self->total.sums.dimensions * sizeof(double), cluster = (size_t)line->number;
    if (line->kind != LINE_SUM || line->number >= self->total.sums.count || self->total.sizes[cluster] ||
        line->payload_size != sizeof(cluster_sum) + 2 * size)
        return fail(error, "this is not one reduced sum for each cluster of the pass");
    const cluster_sum *sum = line->payload;
    self->total.sizes[cluster] = line->count;
    memcpy(centre_row(&self->total.sums, cluster), sum + 1, size);
    memcpy(centre_row(&self->farthest, cluster), (const char *)(sum + 1) + size, size);
    self->surveys[cluster] = (cluster_survey){sum->cost, sum->farthest, 0};
    self->moved += sum->moved;
    return true;
}

static bool read_sums(remote *self, const centres *means, tacit_error **error) {
    if (!partial_reset(&self->total, means->count, means->dimensions) ||
        !centres_reset(&self->farthest, means->count, means->dimensions))
        return fail_memory(error);
    g_free(self->surveys);
    self->surveys = g_new0(cluster_survey, means->count);
    self->moved = 0;
    g_autofree char *path = g_build_filename(self->folder, "sums", NULL);
    path_list file;
    bool ok = path_list_expand(&file, (const char *[]){path}, 1, NULL, error) &&
              lines_read(&file, LINES_MERGED, take_sum, self, error);
    path_list_free(&file);
    uint64_t counted = 0;
    for (size_t cluster = 0; cluster < means->count; cluster++)
        counted += self->total.sizes[cluster];
    return ok &&
           (counted == window_size(self) || fail(error,
                                                 "the engine's pass covered %" PRIu64
                                                 " points of the window's %zu; was its work folder changed?",
                                                 counted, window_size(self)));
}

static bool run_job(remote *self, const centres *means, tacit_error **error) {
    uint64_t first = self->kmeans->points.departed - self->elsewhere + 1;
    line_writer out = {.write = write_to_file, .context = open_in_folder(self, "centres", "we", error)};
    if (!close_lines(&out,
                     out.context &&
                         centres_write(means, self->passes ? &self->former : means, first, &out, error),
                     error))
        return false;
    char reply[8];
    if (fprintf(self->requests, "%" PRIu64 "\n", first) < 0 || fflush(self->requests) ||
        !fgets(reply, sizeof reply, self->replies))
        return fail(error, "the engine's driver has stopped");
    return read_sums(self, means, error);
}

/* The job measured its costs from the former centres. */
static void follow_move(remote *self, const centres *means) {
    for (size_t cluster = 0; cluster < means->count; cluster++) {
        const double *from = centre_row(&self->former, cluster), *to = centre_row(means, cluster);
        const double *sums = centre_row(&self->total.sums, cluster);
        double size = (double)self->total.sizes[cluster], cost = self->surveys[cluster].cost;
        for (size_t index = 0; index < means->dimensions; index++)
            cost += (to[index] - from[index]) * (size * (to[index] + from[index]) - 2 * sums[index]);
        self->surveys[cluster].cost = MAX(cost, 0);
    }
}

/* One machine updates and then labels; this labels and then updates, so that a pass is one job. It learns one
 * pass later that the points have settled, and then leaves the centres where one machine does. */
static bool pass(void *state, bool *converged, tacit_error **error) {
    remote *self = state;
    clusterer *kmeans = self->kmeans;
    centres *means = &kmeans->state.means;
    if (!run_job(self, means, error))
        return false;
    double tolerance = kmeans->settings.tolerance;
    *converged = self->passes++ && tolerance < 0 && !kmeans->state.repaired &&
                 few_moved((size_t)self->moved, window_size(self));
    if (*converged)
        return true;
    if (!centres_copy(&self->former, means))
        return fail_memory(error);
    double shift = centres_update(means, &self->total, NULL);
    follow_move(self, means);
    kmeans->state.repaired = false;
    for (size_t empty = 0, donor = 0; empty < means->count; empty++)
        if (!self->total.sizes[empty] && take_donor(&self->total, self->surveys, &donor)) {
            memcpy(centre_row(means, empty), centre_row(&self->farthest, donor),
                   means->dimensions * sizeof(double));
            kmeans->state.repaired = true;
        }
    *converged = !kmeans->state.repaired && shift <= MAX(tolerance, 0);
    return true;
}

static bool publish(void *state, tacit_writer *write, void *context, tacit_error **error) {
    remote *self = state;
    /* Drift is measured from the centres that this labels by. */
    return (lloyd_assign(&self->kmeans->state) ||
            (options_check_cancel(self->kmeans->settings.using.job, error) && fail_memory(error))) &&
           clustering_publish(self->local, self->total.sizes, self->surveys, write, context, error);
}

static double misfit(void *state, size_t place) {
    remote *self = state;
    size_t kept = self->kmeans->points.window, window = window_size(self);
    return self->inner->misfit(self->local, place >= window
                                                ? place - self->elsewhere
                                                : (size_t)((double)place * (double)kept / (double)window));
}

static bool read_block(void *state, const tacit_block *block, size_t *count, tacit_error **error) {
    const remote *self = state;
    return self->inner->read(self->local, block, count, error);
}

static size_t count_bytes(void *state) {
    const remote *self = state;
    return self->inner->bytes(self->local);
}

static bool is_ready(void *state) {
    return ((remote *)state)->kmeans->ready;
}

static bool finish(void *state, tacit_error **error) {
    const remote *self = state;
    return self->inner->finish(self->local, error);
}

static bool check_options(const tacit_options *options, tacit_error **error) {
    static const char *const local_only[] = {"labels", "model", "checkpoint"};
    for (size_t index = 0; index < G_N_ELEMENTS(local_only); index++)
        if (option_given(options, local_only[index]))
            return fail_misuse(error, "--%s works only on one machine", local_only[index]);
    return true;
}

bool cluster_on_engine(stream_job job, tacit_error **error) {
    const tacit_options *options = job.options;
    remote self = {.folder = option_text(options, "engine")};
    bool ok =
        check_options(options, error) && (self.local = clustering_new(job.source, options, error)) &&
        (clustering_model(self.local).space->kind != SPACE_TERMS ||
         fail_misuse(error, "on an engine, --text needs --topics: other terms change with the window")) &&
        (self.requests = open_in_folder(&self, "requests", "we", error)) &&
        (self.replies = open_in_folder(&self, "replies", "re", error));
    if (ok) {
        self.inner = clustering_task(self.local);
        self.kmeans = clustering_kmeans(self.local);
        self.task = (tacit_task){.version = TACIT_TASK_VERSION,
                                 .least_points = self.inner->least_points,
                                 .read = read_block,
                                 .bytes = count_bytes,
                                 .slide = slide,
                                 .pass = pass,
                                 .publish = publish,
                                 .ready = is_ready,
                                 .misfit = misfit,
                                 .finish = finish};
        job.task = &self.task;
        job.skipped = clustering_skips(self.local);
        job.state = &self;
        ok = stream_run(job, error);
    } else {
        typed_source_close(job.given);
    }
    if (self.requests)
        (void)fclose(self.requests);
    if (self.replies)
        (void)fclose(self.replies);
    g_free(self.surveys);
    centres_free(&self.former);
    centres_free(&self.farthest);
    partial_free(&self.total);
    clustering_free(self.local);
    return ok;
}
