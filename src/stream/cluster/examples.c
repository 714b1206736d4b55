#include "stream/cluster/examples.h"

#include "base/plain_text.h"
#include "model/scrub.h"
#include "stream/kmeans/seeding.h"

enum { LONGEST_EXAMPLE = 1000 };

bool examples_add(examples *self, slice text) {
    if (!self->wanted)
        return true;
    /* Masked last and cut after that, so that no part of an id is left or put together again. */
    g_autofree char *plain = is_plain_text(text) ? NULL : plain_text_copy(text);
    size_t start = self->texts.size;
    mask_ids(slice_trim(plain ? slice_of(plain) : text), &self->texts);
    if (self->texts.size > start + LONGEST_EXAMPLE) {
        const char *first = self->texts.data + start;
        self->texts.size = start + (size_t)(g_utf8_find_prev_char(first, first + LONGEST_EXAMPLE) - first);
        buffer_add(&self->texts, SLICE("…"));
    }
    buffer_add_char(&self->texts, '\0');
    return !self->texts.failed;
}

slice examples_kept(const examples *self) {
    return slice_from(buffer_text(&self->texts), self->start);
}

void examples_evict(examples *self, size_t count) {
    slice rest = examples_kept(self);
    for (; count && rest.size; count--)
        slice_take(&rest, '\0');
    self->start = self->texts.size - rest.size;
    if (self->start > rest.size / 4) {
        memmove(self->texts.data, rest.data, self->texts.size = rest.size);
        self->start = 0;
    }
}

typedef struct candidate {
    double distance;
    uint64_t hash;
    const char *text;
} candidate;

/* `best` has one place to spare. */
static void offer(candidate *best, size_t wanted, candidate offered, point position) {
    if (best[wanted - 1].text && offered.distance >= best[wanted - 1].distance)
        return;
    offered.hash = point_hash_coordinates(position);
    size_t rank = 0;
    for (; rank < wanted && best[rank].text; rank++)
        if (best[rank].hash == offered.hash)
            return;
    for (; rank && offered.distance < best[rank - 1].distance; rank--)
        best[rank] = best[rank - 1];
    best[rank] = offered;
}

const char **examples_choose(const examples *self, const lloyd *state) {
    const centres *means = &state->means;
    size_t each = self->wanted + 1;
    g_autofree candidate *best = g_try_new0(candidate, means->count * each);
    g_autofree double *lengths = g_new(double, means->count);
    const char **chosen = best ? g_try_new0(const char *, means->count *each) : NULL;
    for (size_t cluster = 0; cluster < means->count; cluster++)
        lengths[cluster] = squared_length(centre_row(means, cluster), means->dimensions);
    slice rest = examples_kept(self);
    for (size_t index = 0; chosen && index < state->points->block_count; index++) {
        const point_block *block = state->points->blocks[index];
        row_range range = window_rows(state->points, block);
        for (size_t row = range.begin; row < range.end; row++) {
            slice text = slice_take(&rest, '\0');
            size_t cluster = block->labels[row];
            point position = block_point(block, row);
            double distance = squared_distance(position, centre_row(means, cluster), lengths[cluster]);
            if (text.size)
                offer(best + cluster * each, self->wanted, (candidate){distance, 0, text.data}, position);
        }
    }
    for (size_t index = 0; chosen && index < means->count * each; index++)
        chosen[index] = index % each < self->wanted ? best[index].text : NULL;
    return chosen;
}

void examples_free(examples *self) {
    buffer_free(&self->texts);
}
