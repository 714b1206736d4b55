/* The files that a list of arguments stands for. */
#pragma once

#include <glib.h>
#include <tacit/core.h>

typedef struct path_list {
    GPtrArray *paths;
    uint64_t bytes; /* 0 when a size is unknown */
} path_list;

/* A folder gives its files and its subfolders' in natural order (log2 before log10), except names that start
 * with . or _, such as Hadoop's _SUCCESS, and the job's own files if it has options. A missing file fails
 * before any is read. Free it either way. */
bool path_list_expand(path_list *self, const char *const *arguments, size_t count,
                      const tacit_options *options, tacit_error **error);
void path_list_free(path_list *self);

/* The folders NAME=VALUE above a file, each with its slash; empty if it has none. The caller frees it. */
char *path_partition(const char *path);
