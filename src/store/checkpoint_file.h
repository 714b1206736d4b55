/* The file that --checkpoint names: the state and position of a stream job that has no repository. */
#pragma once

#include "base/memory.h"

#include <tacit/core.h>

typedef struct checkpoint_file checkpoint_file;

/* Holds the file against other processes until it is closed. `job` names the source: a checkpoint of another
 * one is refused, and so is any other kind of file, untouched. */
checkpoint_file *checkpoint_file_open(const char *path, const char *job, tacit_error **error);
/* These two take the file as a stream_store's context. */
bool checkpoint_file_load(void *file, buffer *state, char **position, tacit_error **error);
bool checkpoint_file_save(void *file, slice state, const char *position, tacit_error **error);
void checkpoint_file_close(checkpoint_file *self);
