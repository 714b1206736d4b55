/* Makes each file of a stream the load that `learn --db` would make of it, so that its rows count once by
 * either way in. */
#pragma once

#include "jobs/learn/update.h"
#include "jobs/watch/log_stream.h"

typedef struct file_loads file_loads;

/* Borrows all three. Rows that are from no file are loaded under the name `job`. */
file_loads *file_loads_new(log_stream *logs, update *changes, const char *job);
bool file_loads_read(file_loads *self, const stream_block *arrived, tacit_error **error);
/* Whether so much waits that it should be stored now. */
bool file_loads_are_full(const file_loads *self);
/* A copy of the evidence read since the last call, for the caller to free. */
evidence *file_loads_take_stage(file_loads *self, tacit_error **error);

/* Does the slow part of storing, which needs no lock. */
bool file_loads_prepare(file_loads *self, tacit_error **error);
/* Inside a transaction: stores what was read, but for rows that are held until more of their file has come.
 * With `is_last`, no more will. Sets `has_stored` if there was any. */
bool file_loads_store(file_loads *self, bool is_last, bool *has_stored, tacit_error **error);
void file_loads_free(file_loads *self);
