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
TACIT_API void tacit_devices_free(tacit_devices *devices);

/* Writes the logs back in their own format, with columns of `devices` appended: those of the option `add`, or
 * model, brand, family, status and the catalogues'. */
TACIT_API bool tacit_enrich(const tacit_devices *devices, const char *const *inputs, size_t input_count,
                            const tacit_options *options, tacit_writer *write, void *context,
                            tacit_error **error);

/* Records, handsets and sums in the logs for each group, as the options by, sum, share and min-handsets ask.
 */
TACIT_API tacit_table *tacit_usage(const tacit_devices *devices, const char *const *inputs,
                                   size_t input_count, const tacit_options *options, tacit_error **error);

/* These three work on the repository that the option `db` names. */

/* A row for each IMEI or TAC, in their order; "-" stands for the lines of standard input. With none, a row
 * for each TAC that was seen, sorted. */
TACIT_API tacit_table *tacit_lookup(const char *const *imeis, size_t count, const tacit_options *options,
                                    tacit_error **error);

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
