/* Tables to and from other programs, through Arrow's C stream interface. It needs no library.
 *
 * A stream that is passed in is moved: the call takes it over, whether or not it succeeds, and marks the
 * caller's struct as released. Its batches are structs whose fields may be strings (also large, view and
 * dictionary), integers, floats, decimals, booleans, dates, times and timestamps, with nulls. The fields of a
 * nested struct are columns named `outer.inner`. */
#ifndef TACIT_ARROW_H
#define TACIT_ARROW_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Arrow's specification fixes these definitions and their guards. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* The rows of files, folders or "-", which must have the same columns, as one stream. Parquet keeps its
 * types, and gains a text column for each folder NAME=VALUE; any other table is text. `options` must outlive
 * `out`, which the caller releases. */
TACIT_API bool tacit_arrow_read(const char *const *inputs, size_t input_count, const tacit_options *options,
                                struct ArrowArrayStream *out, tacit_error **error);
/* Writes the stream as one Parquet file. Without Arrow's library, Parquet fails with TACIT_ERROR_UNAVAILABLE.
 */
TACIT_API bool tacit_parquet_write(struct ArrowArrayStream *table, tacit_writer *write, void *context,
                                   tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
