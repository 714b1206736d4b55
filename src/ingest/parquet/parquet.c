/* A Parquet file as a typed source. Its parts are its row groups. It gives a few rows of every column, and
 * only the chosen columns once a job has seen those. */
#include "ingest/parquet/parquet.h"

#include "base/error.h"
#include "ingest/parquet/library.h"

enum { FIRST_BATCH_BYTES = 256 << 10, BATCH_BYTES = 2 << 20 };

typedef struct parquet_source {
    typed_source base;
    open_parquet own;
    const open_parquet *from; /* a part borrows the file of the whole */
    int group, end;
    typed_source *batches;           /* of the group */
    bool is_narrow;                  /* they have only the chosen columns */
    size_t rows_given, rows_to_skip; /* in the group */
} parquet_source;

bool parquet_matches(slice start) {
    return slice_starts(start, SLICE("PAR1"));
}

static bool open_group(parquet_source *self, tacit_error **error) {
    const column_choice *choice = self->base.choice;
    struct ArrowArrayStream stream;
    typed_source_close(g_steal_pointer(&self->batches));
    self->is_narrow = choice->is_made;
    self->rows_to_skip = self->rows_given;
    parquet_request request = {self->group, self->is_narrow ? choice->fields : NULL,
                               self->is_narrow ? BATCH_BYTES : FIRST_BATCH_BYTES,
                               .keeps_dictionaries = self->is_narrow};
    return open_parquet_read(self->from, request, &stream, error) &&
           (self->batches = typed_source_of_arrow(&stream));
}

static bool next_of_group(parquet_source *self, typed_rows *some, tacit_error **error) {
    tacit_error *problem = NULL;
    if ((!self->batches || self->is_narrow != self->base.choice->is_made) && !open_group(self, error))
        return false;
    if (!typed_source_next(self->batches, SIZE_MAX, some, &problem)) {
        parquet_fail_damaged(tacit_error_message(problem), error);
        tacit_error_free(problem);
        return false;
    }
    return true;
}

static bool read_rows(typed_source *base, typed_batch **batch, tacit_error **error) {
    parquet_source *self = (parquet_source *)base;
    for (typed_rows some; self->group < self->end;) {
        if (!next_of_group(self, &some, error))
            return false;
        if (!some.batch) {
            typed_source_close(g_steal_pointer(&self->batches));
            self->group++;
            self->rows_given = 0;
            continue;
        }
        size_t skipped = MIN(some.count, self->rows_to_skip);
        self->rows_to_skip -= skipped;
        if (skipped && skipped == some.count)
            continue;
        self->rows_given += some.count - skipped;
        some.batch->choice = g_atomic_rc_box_acquire(base->choice);
        *batch = typed_rows_keep(some).batch;
        base->repeated = skipped;
        const parquet_plugin *plugin = self->from->plugin;
        double all = (double)plugin->rows_before(self->from->file, plugin->groups(self->from->file));
        base->progress += (uint64_t)((double)self->from->size * (double)(some.count - skipped) / MAX(all, 1));
        break;
    }
    return true;
}

static void release(typed_source *base) {
    parquet_source *self = (parquet_source *)base;
    typed_source_close(self->batches);
    open_parquet_close(&self->own);
}

static typed_source *open_part(const typed_source *base, size_t index, uint64_t *rows_before) {
    const parquet_source *whole = (const parquet_source *)base;
    parquet_source *self = typed_source_new(base->kind, sizeof *self, NULL);
    self->base.choice = g_atomic_rc_box_acquire(base->choice);
    self->from = whole->from;
    self->group = (int)index;
    self->end = self->group + 1;
    *rows_before = (uint64_t)self->from->plugin->rows_before(self->from->file, self->group);
    return &self->base;
}

static const typed_source_kind kind = {read_rows, release};

typed_source *parquet_open(source *bytes, const char *path, tacit_error **error) {
    parquet_source *self = typed_source_new(&kind, sizeof *self, NULL);
    self->from = &self->own;
    if (!open_parquet_open(&self->own, bytes, path, error)) {
        typed_source_close(&self->base);
        return NULL;
    }
    self->end = self->own.plugin->groups(self->own.file);
    self->group = self->end ? 0 : -1;
    self->base.open_part = open_part;
    self->base.parts = (size_t)self->end;
    self->base.is_recorded = true;
    self->base.choice = g_atomic_rc_box_new0(column_choice);
    return &self->base;
}

bool parquet_owns(const typed_source *rows) {
    return rows && rows->kind == &kind;
}
