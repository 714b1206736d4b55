/* Parquet files, read and written by a plugin. */
#pragma once

#include "ingest/parquet/plugin.h"
#include "ingest/typed/source.h"

/* Whether the first four bytes start a Parquet file. */
bool parquet_matches(slice start);
/* Takes over `bytes`, even when it fails. The folders NAME=VALUE in `path` become columns, as in Hive. Errors
 * leave the naming of the input to the caller. */
typed_source *parquet_open(source *bytes, const char *path, tacit_error **error);
/* Whether the source, which may be NULL, is a Parquet file's. */
bool parquet_owns(const typed_source *rows);
