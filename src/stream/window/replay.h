/* Cuts a recording's blocks into pieces by their time column, and says when each is due. */
#pragma once

#include "ingest/reader/stretch.h"
#include <tacit/stream.h>

typedef struct replay replay;

typedef struct replay_piece {
    size_t size;
    double first, last; /* its rows' times: seconds after the recording's first row, sped up */
} replay_piece;

replay *replay_new(const tacit_options *options);
/* The pieces cover the block in order, and last until the next call. */
bool replay_cut(replay *self, const stream_block *arrived, const replay_piece **pieces, size_t *count,
                tacit_error **error);
void replay_free(replay *self);
