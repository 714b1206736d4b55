/* The file that --checkpoint names: a store for a job that has no repository. */
#pragma once

#include "stream/window/engine.h"

/* Holds the file against other processes until it is closed. `job` names the source: a checkpoint of another
 * one is refused, and so is any other kind of file, untouched. */
stream_store *checkpoint_open(const char *path, const char *job, tacit_error **error);
void checkpoint_close(stream_store *store);
