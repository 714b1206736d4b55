/* What tacit needs of Arrow's libparquet, in C. parquet/plugin.cc provides it as a library of its own, which
 * is loaded only when a Parquet file is met. A call that fails stores a message, which the caller frees with
 * `free`. */
#pragma once

#include <tacit/arrow.h>

#define PARQUET_PLUGIN_FILE "libtacit_parquet.so"
/* The number changes with this file. */
#define PARQUET_PLUGIN_SYMBOL tacit_parquet_plugin_1

typedef struct parquet_file parquet_file;

typedef struct parquet_request {
    int group; /* -1 gives the schema and no rows */
    /* For each top-level field, or NULL for all. The others are not read, and come as nulls. */
    const bool *wanted;
    size_t batch_bytes;      /* about how much a batch holds */
    bool keeps_dictionaries; /* so a column's type may differ from group to group */
} parquet_request;

typedef struct parquet_plugin {
    /* Takes over the descriptor. `constants` are names and values in turn, ended by NULL: text columns that
     * the file gains unless it has them. An empty value is a null. */
    parquet_file *(*open)(int descriptor, const char *const *constants, char **problem);
    int (*groups)(const parquet_file *file);
    int64_t (*rows_before)(const parquet_file *file, int group);
    /* Any thread may call it, and the stream may outlive the file. */
    bool (*read)(const parquet_file *file, const parquet_request *request, struct ArrowArrayStream *out,
                 char **problem);
    void (*close)(parquet_file *file);
    /* Takes over the stream. */
    bool (*write)(struct ArrowArrayStream *rows, bool (*sink)(void *context, const char *data, size_t size),
                  void *context, char **problem);
} parquet_plugin;
