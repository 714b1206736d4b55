/* Using a repository's answers, and preparing logs for it. */
#ifndef TACIT_ANALYSIS_H
#define TACIT_ANALYSIS_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A copy in memory of a repository's answers, with the catalogues' columns. It holds no file open, and later
 * changes to the repository don't reach it. Any number of threads may use one at once. */
typedef struct tacit_devices tacit_devices;

/* Reads the repository that the option `db` names. */
TACIT_API tacit_devices *tacit_devices_open(const tacit_options *options, tacit_error **error);
/* The columns of tacit_learn, then the catalogues'. NULL past the last. */
TACIT_API const char *tacit_devices_column_name(const tacit_devices *devices, size_t column);
/* The cells of an IMEI or TAC in any spelling, one for each column, which live as long as `devices`. They are
 * valid UTF-8, and "" where there is no value. NULL for other text, or a TAC that the repository lacks. */
TACIT_API const char *const *tacit_devices_find(const tacit_devices *devices, const char *imei);

typedef enum { TACIT_FOUND, TACIT_UNKNOWN, TACIT_MALFORMED } tacit_outcome;

/* What a lookup gave. It points into the snapshot, and needs no freeing. */
typedef struct tacit_device {
    tacit_outcome outcome;
    char tac[9];         /* "" for a malformed entry, or a repository that was learned with `key` */
    const char *problem; /* why the entry is malformed, without repeating it; else NULL */
    size_t row;          /* the library's own */
} tacit_device;

/* For services: any `size` bytes are an entry, and never a command. Neither call locks or allocates. */
TACIT_API tacit_device tacit_devices_lookup(const tacit_devices *devices, const char *imei, size_t size);
TACIT_API void tacit_devices_lookup_many(const tacit_devices *devices, const char *const *imeis,
                                         const size_t *sizes, size_t count, tacit_device *found);
/* The fields of the whole record, which are the columns of `tacit lookup --add all`. Past the last, the name
 * is NULL. */
TACIT_API const char *tacit_devices_field_name(const tacit_devices *devices, size_t field);
TACIT_API tacit_type tacit_devices_field_type(const tacit_devices *devices, size_t field);
/* By the exact name of a field, or of another column that `add` takes. Its text lives as long as `devices`
 * and `found`. A TAC that the repository lacks has the status unknown or bogus; a malformed entry has only
 * nulls. */
TACIT_API tacit_value tacit_devices_get(const tacit_devices *devices, const tacit_device *found,
                                        const char *field);

/* Whether the repository may have changed, or gone, since the snapshot was taken. It runs no query. */
TACIT_API bool tacit_devices_are_stale(const tacit_devices *devices);
TACIT_API void tacit_devices_free(tacit_devices *devices);

/* Writes the logs back in their own format, with columns of `devices` appended: those of the option `add`, or
 * model, brand, family, status and the catalogues'. */
TACIT_API bool tacit_enrich(const tacit_devices *devices, const char *const *inputs, size_t input_count,
                            const tacit_options *options, tacit_writer *write, void *context,
                            tacit_error **error);
/* The same for an Arrow stream, which it takes over even when it fails. Each batch that is read from `out` is
 * the input's next, whose columns are shared and not copied, with typed columns after them. `devices` and
 * `options` must outlive `out`. A cancelled stream fails with ECANCELED. */
TACIT_API bool tacit_enrich_arrow(const tacit_devices *devices, struct ArrowArrayStream *table,
                                  const tacit_options *options, struct ArrowArrayStream *out,
                                  tacit_error **error);

/* Records, handsets and sums in the logs for each group, as the options of `tacit usage` ask. */
TACIT_API tacit_table *tacit_usage(const tacit_devices *devices, const char *const *inputs,
                                   size_t input_count, const tacit_options *options, tacit_error **error);

/* These work on the repository that the option `db` names. */

/* A row for each IMEI or TAC, in their order. With none, a row for each TAC that was seen, sorted; or, with
 * the option `review`, for each that needs a person. The option `add` names further columns.
 * "-" stands for the lines of standard input, so a service should use tacit_devices_lookup instead. */
TACIT_API tacit_table *tacit_lookup(const char *const *imeis, size_t count, const tacit_options *options,
                                    tacit_error **error);

/* Gives manual answers, as one update, from a table with a TAC column and any of model, brand, name and type:
 * your own, or the edited list of `review`. A bad row fails it, and nothing changes. */
TACIT_API bool tacit_set_from(const char *list, const tacit_options *options, tacit_error **error);

/* Imports the list or, with the option `remove`, takes out the one of that name; NULL changes nothing.
 * Returns the repository's catalogues, with the columns name, imported, rows and columns. */
TACIT_API tacit_table *tacit_catalog(const char *list, const tacit_options *options, tacit_error **error);

/* Checks a TAC list against the traffic. Returns a row for each TAC that was seen, the most handsets first,
 * with the columns tac, verdict, model, brand, listed, handsets, records and reason. */
TACIT_API tacit_table *tacit_audit(const char *list, const tacit_options *options, tacit_error **error);

/* Writes the logs as one table without personal data: each IMEI's serial replaced by a pseudonym, the agent
 * with its ids masked, and the columns of the option `keep`. The option `key-file` names the secret. */
TACIT_API bool tacit_scrub(const char *const *inputs, size_t input_count, const tacit_options *options,
                           tacit_writer *write, void *context, tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
