/* Reads inputs into a repository, each as a load of its own, several at once.
 *
 * Loads wait in memory while others are read, and the write lock is taken only to store them with the answers
 * that follow. So other writers go on, and a kill leaves whole files. */
#pragma once

#include "ingest/reader/inputs.h"
#include "jobs/learn/update.h"

typedef struct loader loader;

loader *loader_new(update *into, const tacit_options *options);
/* When some inputs cannot be read, it commits the others and then fails. */
bool loader_read(loader *self, inputs *all, tacit_error **error);
/* Adds evidence that came without a file, and takes it over. */
bool loader_add(loader *self, const char *name, evidence *seen, tacit_error **error);
/* Stores what waits, and finishes the update. */
tacit_table *loader_finish(loader *self, tacit_error **error);
void loader_free(loader *self);
