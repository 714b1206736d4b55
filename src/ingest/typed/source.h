/* A stream of typed batches, all with the same columns. A kind of source embeds this struct as its first
 * member. */
#pragma once

#include "ingest/source/source.h"
#include "ingest/typed/batch.h"

typedef struct typed_source typed_source;

typedef struct typed_source_kind {
    /* Waits for a batch, which may be empty. Stores NULL at the end. Errors leave the naming of the input to
     * the caller. */
    bool (*read)(typed_source *self, typed_batch **batch, tacit_error **error);
    /* Frees the kind's own fields. */
    void (*release)(typed_source *self);
} typed_source_kind;

struct typed_source {
    const typed_source_kind *kind;
    source *bytes;    /* what it decodes, or NULL; closed with it */
    bool is_recorded; /* all of it is there already */
    GQueue waiting;   /* typed_rows that were read and not yet given */
    typed_rows given;
    bool ended;
    uint64_t progress; /* for a source without `bytes` */
    size_t repeated;   /* the first rows of the batch just read, which were in an earlier one */

    /* For a source that can leave columns out; else NULL. */
    column_choice *choice;
    /* For a source whose parts can be read side by side; else 0. A part is closed before the whole. */
    size_t parts;
    typed_source *(*open_part)(const typed_source *self, size_t index, uint64_t *rows_before);
};

/* Allocates a zeroed struct of `size` bytes that starts with a typed_source. It takes over `bytes`. */
void *typed_source_new(const typed_source_kind *kind, size_t size, source *bytes);
/* Takes over the stream. */
typed_source *typed_source_of_arrow(struct ArrowArrayStream *stream);

/* Reads ahead until `waiting` has that many rows, or the source ends. */
bool typed_source_peek(typed_source *self, size_t rows, tacit_error **error);
/* The next rows of one batch, about `most_bytes` at most, borrowed until the next call. An empty batch gives
 * no rows, and the end no batch. */
bool typed_source_next(typed_source *self, size_t most_bytes, typed_rows *out, tacit_error **error);
/* Takes back the last `count` of the rows that it has just given. */
void typed_source_unread(typed_source *self, size_t count);
/* Whether it can leave columns out, and no job has yet said which. */
static inline bool typed_source_awaits_choice(const typed_source *self) {
    return self->choice && !self->choice->is_made;
}
/* Bytes taken so far from the file or pipe underneath. */
uint64_t typed_source_progress(const typed_source *self);
void typed_source_close(typed_source *self);
