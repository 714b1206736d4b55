/* The recording's first time becomes 0, and each later row is due when its own time, sped up, says so. Rows
 * that are due close together stay in one piece, so that the cost follows the clock and not the rows. */
#include "stream/window/replay.h"

#include "base/error.h"
#include "base/options.h"
#include "base/timestamp.h"
#include "ingest/log/roles.h"
#include "ingest/reader/stretch.h"
#include "ingest/rows.h"

/* A piece spans at most this share of the latency target. */
static const double GRAIN = 0.01;

struct replay {
    stretch_reader stretch;
    rows *batch;
    time_reader times;
    double speed, grain;
    int64_t origin;

    slice text; /* the block being cut; of typed rows, only their count */
    size_t cut; /* how much of it is in `pieces` */
    replay_piece open, *pieces;
    size_t count, capacity;
};

static bool find_times(void *context, section *part, slice text, tacit_error **error) {
    layout *shape = part->shape;
    const char *given = option_text(((replay *)context)->stretch.options, "time");
    sample first_rows;
    int column = NO_COLUMN;
    bool ok = sample_read(&first_rows, shape, text, error) &&
              (!given || layout_resolve(shape, "time", given, &column, error));
    if (ok && !given)
        column = find_time_column(shape, &first_rows);
    bool readable = !first_rows.count;
    for (size_t row = 0; ok && column != NO_COLUMN && row < first_rows.count && !readable; row++)
        readable = time_read(&(time_reader){0}, sample_cell(&first_rows, row, column)) != NO_TIME;
    sample_free(&first_rows);
    if (ok && (column == NO_COLUMN || !readable))
        return fail(error, "--replay needs a column of times, as seconds or as 2026-01-31T23:59:58; name "
                           "one with --time");
    layout_select(shape, &column, 1);
    if (ok && layout_column_kind(shape, column) == VALUE_TIME)
        shape->time_cell = 0;
    return ok;
}

static bool close_piece(replay *self, size_t end) {
    if (!RESERVE(self->pieces, self->capacity, self->count + 1))
        return false;
    self->open.size = end - self->cut;
    self->cut = end;
    if (self->open.size)
        self->pieces[self->count++] = self->open;
    self->open.first = self->open.last;
    return true;
}

/* A row without a time, or with an earlier one, comes with the row before it. */
static bool note_row(replay *self, size_t offset, int64_t time) {
    if (time == NO_TIME || offset >= self->text.size)
        return true;
    if (self->origin == NO_TIME)
        self->origin = time;
    double due = ((double)time - (double)self->origin) / G_USEC_PER_SEC / self->speed;
    if (due > self->open.first + self->grain) {
        if (!close_piece(self, offset))
            return false;
        self->open.first = due;
    }
    self->open.last = MAX(self->open.last, due);
    return true;
}

static bool note_rows(void *context, const row_block *some, uint64_t lines_before, tacit_error **error) {
    replay *self = context;
    rows *batch = self->batch;
    block_start_rows(some, batch, lines_before);
    while (rows_next(batch))
        for (size_t row = 0; row < batch->count; row++) {
            size_t offset = some->typed.batch
                                ? batch->lines[row] - lines_before - 1
                                : (uintptr_t)batch->texts[row].data - (uintptr_t)self->text.data;
            if (!note_row(self, offset,
                          batch->shape->time_cell == NO_COLUMN
                              ? time_read(&self->times, *rows_cells(batch, row))
                              : batch->times[row]))
                return fail_memory(error);
        }
    return !self->batch->failed || fail_memory(error);
}

/* A task's own formats, such as lines of text, have no columns. */
static layout *detect_table(slice opening, const tacit_options *options, tacit_error **error) {
    layout *shape = layout_detect(opening, options, error);
    if (!shape)
        error_prefix(error, "--replay needs a table with a column of times");
    return shape;
}

replay *replay_new(const tacit_options *options) {
    replay *self = g_new0(replay, 1);
    self->stretch = (stretch_reader){.bind = find_times,
                                     .take = note_rows,
                                     .context = self,
                                     .options = options,
                                     .detect = detect_table,
                                     .is_preview = true};
    self->batch = rows_new();
    self->speed = option_given(options, "replay") ? option_number(options, "replay") : 1;
    self->grain = GRAIN * option_number(options, "latency");
    self->origin = NO_TIME;
    return self;
}

bool replay_cut(replay *self, const stream_block *arrived, const replay_piece **pieces, size_t *count,
                tacit_error **error) {
    self->text = (slice){arrived->lines.text, arrived->lines.size + arrived->typed.count};
    self->cut = self->count = 0;
    if (!stretch_read(&self->stretch, arrived, error) ||
        !(close_piece(self, self->text.size) || fail_memory(error)))
        return false;
    *pieces = self->pieces;
    *count = self->count;
    return true;
}

void replay_free(replay *self) {
    if (!self)
        return;
    stretch_reader_free(&self->stretch);
    rows_free(self->batch);
    free(self->pieces);
    g_free(self);
}
