/* Reads logs into a repository, one whole file at a time. */
#pragma once

#include "ingest/reader/inputs.h"
#include "jobs/learn/update.h"

/* When a file cannot be read, those before it are committed. Otherwise the caller finishes the update. */
bool load_logs(update *into, inputs *all, tacit_error **error);
