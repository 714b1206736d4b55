/* A task of your own on tacit's window: fits a line to a stream of "x y" pairs, ignoring outliers.
 * Each pass is one step of iteratively reweighted least squares. The engine brings the sources, the window's
 * size, drift detection and checkpoints.
 *
 *     cc line_fit.c -ltacit -o line_fit
 *     ./line_fit readings.txt follow=true checkpoint=fit.state
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tacit/stream.h>

typedef struct point {
    double x, y;
} point;

typedef struct line {
    double slope, intercept;
} line;

typedef struct fit {
    line best;
    size_t window, count; /* of `points`, the first `window` are in the window and the rest wait */
    point *points;
} fit;

static double size_of(double number) {
    return number < 0 ? -number : number;
}

static bool make_room(fit *self, size_t more, tacit_error **error) {
    point *points = realloc(self->points, (self->count + more + 1) * sizeof *points);
    if (points)
        self->points = points;
    return points || tacit_error_set(error, TACIT_FAILED, "out of memory");
}

static bool parse_point(const char *text, size_t size, point *out) {
    char copy[128], *middle, *end;
    (void)snprintf(copy, sizeof copy, "%.*s", (int)size, text);
    out->x = strtod(copy, &middle);
    out->y = strtod(middle, &end);
    return end > middle && size_of(out->x) < 1e100 && size_of(out->y) < 1e100;
}

static bool read_block(void *state, const tacit_block *block, size_t *points, tacit_error **error) {
    fit *self = state;
    if (!make_room(self, block->size / 3 + 1, error))
        return false;
    *points = 0;
    for (size_t start = 0, size; start < block->size; start += size + 1) {
        const char *text = block->text + start, *end = memchr(text, '\n', block->size - start);
        size = end ? (size_t)(end - text) : block->size - start;
        *points += parse_point(text, size, &self->points[self->count + *points]);
    }
    self->count += *points;
    return true;
}

static size_t bytes(void *state) {
    return ((fit *)state)->count * sizeof(point);
}

static bool slide(void *state, const tacit_slide *move, tacit_error **error) {
    (void)error;
    fit *self = state;
    self->window += move->added - move->evicted;
    self->count -= move->evicted;
    memmove(self->points, self->points + move->evicted, self->count * sizeof(point));
    return true;
}

static double misfit(void *state, size_t index) {
    const fit *self = state;
    return size_of(self->points[index].y - self->best.intercept - self->best.slope * self->points[index].x);
}

static bool pass(void *state, bool *converged, tacit_error **error) {
    (void)error;
    fit *self = state;
    point origin = self->points[0]; /* keeps the sums small */
    double sum = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (size_t index = 0; index < self->window; index++) {
        point each = {self->points[index].x - origin.x, self->points[index].y - origin.y};
        double weight = 1 / (misfit(self, index) + 1e-3);
        sum += weight;
        x += weight * each.x;
        y += weight * each.y;
        xx += weight * each.x * each.x;
        xy += weight * each.x * each.y;
    }
    double spread = xx - x * x / sum, slope = spread > 0 ? (xy - x * y / sum) / spread : 0;
    line next = {slope, origin.y + y / sum - slope * (origin.x + x / sum)};
    *converged =
        size_of(next.slope - self->best.slope) + size_of(next.intercept - self->best.intercept) < 1e-5;
    self->best = next;
    return true;
}

static bool publish(void *state, tacit_writer *write, void *context, tacit_error **error) {
    const line *best = &((fit *)state)->best;
    char text[96];
    int size =
        snprintf(text, sizeof text, "{\"slope\":%.6g,\"intercept\":%.6g}", best->slope, best->intercept);
    return write(context, text, (size_t)size, error);
}

static bool save(void *state, tacit_writer *write, void *context, tacit_error **error) {
    const fit *self = state;
    return write(context, (const char *)self, offsetof(fit, count), error) &&
           write(context, (const char *)self->points, self->count * sizeof(point), error);
}

static bool restore(void *state, const char *data, size_t size, tacit_error **error) {
    fit *self = state;
    size_t head = offsetof(fit, count), count = size < head ? 0 : (size - head) / sizeof(point);
    if (size >= head)
        memcpy(self, data, head);
    if (size != head + count * sizeof(point) || self->window > count)
        return tacit_error_set(error, TACIT_FAILED, "the checkpoint is another task's");
    if (!make_room(self, count, error))
        return false;
    memcpy(self->points, data + head, count * sizeof(point));
    self->count = count;
    return true;
}

static bool print(void *file, const char *data, size_t size, tacit_error **error) {
    return (fwrite(data, 1, size, file) == size && !fflush(file)) ||
           tacit_error_set(error, TACIT_FAILED, "cannot write");
}

int main(int count, char **arguments) {
    static const tacit_task task = {.version = TACIT_TASK_VERSION,
                                    .least_points = 2,
                                    .read = read_block,
                                    .bytes = bytes,
                                    .slide = slide,
                                    .pass = pass,
                                    .publish = publish,
                                    .misfit = misfit,
                                    .save = save,
                                    .restore = restore};
    tacit_options *options = tacit_options_new();
    tacit_error *error = NULL;
    for (int index = 2; !error && index < count; index++) {
        char *value = strchr(arguments[index], '=');
        if (value)
            *value++ = '\0';
        tacit_options_set(options, arguments[index], value, &error);
    }
    fit state = {0};
    if (!error)
        tacit_stream_run(count > 1 ? arguments[1] : "-", &task, &state, options, print, stdout, &error);
    int status = error ? (int)tacit_error_get_kind(error) : 0;
    if (error)
        (void)fprintf(stderr, "%s\n", tacit_error_message(error));
    tacit_error_free(error);
    tacit_options_free(options);
    free(state.points);
    return status;
}
