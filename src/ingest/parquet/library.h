/* Finding and loading the Parquet plugin, and opening files with it. */
#pragma once

#include "ingest/parquet/plugin.h"
#include "ingest/source/source.h"

/* Where it is absent, the error says how to install it. It stays loaded. */
const parquet_plugin *parquet_plugin_load(tacit_error **error);

typedef struct open_parquet {
    const parquet_plugin *plugin;
    parquet_file *file;
    uint64_t size;
} open_parquet;

/* As parquet_open. Close it whether or not this succeeds. */
bool open_parquet_open(open_parquet *self, source *bytes, const char *path, tacit_error **error);
bool open_parquet_read(const open_parquet *self, parquet_request request, struct ArrowArrayStream *out,
                       tacit_error **error);
void open_parquet_close(open_parquet *self);
/* For a failure of the library inside a file. */
bool parquet_fail_damaged(const char *problem, tacit_error **error);
