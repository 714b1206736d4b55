/* Filters for cluster engines. They pass partial results as key<TAB>value lines: see docs/partial-format.md.
 */
#ifndef TACIT_PARTIAL_H
#define TACIT_PARTIAL_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Counts the logs and writes their partial result, which tacit_learn reads when `format` is "partial". */
TACIT_API bool tacit_map(const char *const *inputs, size_t input_count, const tacit_options *options,
                         tacit_writer *write, void *context, tacit_error **error);

/* Merges each run of lines that have the same key. */
TACIT_API bool tacit_reduce(const char *const *inputs, size_t input_count, const tacit_options *options,
                            tacit_writer *write, void *context, tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
