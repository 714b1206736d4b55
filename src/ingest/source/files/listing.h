/* The files that a spool folder, or a followed file with its rotated copies, consists of right now. */
#pragma once

#include "base/slice.h"

#include <stdint.h>
#include <tacit/core.h>

typedef struct listed_file {
    char *path;
    uint64_t stamp; /* changes when the file or its name does */
    uint64_t stem;  /* the same for a name and that name with .gz or .zst */
    uint64_t size;
    int64_t modified; /* in nanoseconds */
    bool is_rotated;  /* an earlier generation of the followed file */
} listed_file;

typedef struct listing listing;

/* Obeys `follow`, and leaves out the job's own files. */
listing *listing_new(const char *path, const tacit_options *options);
/* Gives listed_files, in the order to read them. The caller unrefs the array. */
GArray *listing_take(listing *self, tacit_error **error);
void listing_free(listing *self);

/* Tells a file from all others, whatever it is renamed to. 0 when it is gone. The arguments are
 * statx's: AT_FDCWD and a path, or a descriptor and "". */
uint64_t file_origin(int descriptor, const char *path);
/* Less its ending .gz or .zst. */
slice without_compression(const char *name);
/* Whether `name` is what a rotation makes of `live`: live.log.1, live.log-20260131.gz, live.1.log. */
bool is_rotated_name(const char *name, const char *live);
