/* Recognising device models in logs. */
#ifndef TACIT_LEARN_H
#define TACIT_LEARN_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads files, folders or "-" and returns one row for each TAC, sorted by TAC, with the columns
 * tac, model, brand, family, status, confidence, jaccard, handsets and records.
 * With the option `db`, it adds the evidence to that repository and returns all of its answers. */
TACIT_API tacit_table *tacit_learn(const char *const *inputs, size_t input_count,
                                   const tacit_options *options, tacit_error **error);

/* Scores a file of answers against a list of right ones. Returns the columns figure, percent, right and of
 * or, with the option `misses`, a row for each TAC that is wrong. */
TACIT_API tacit_table *tacit_evaluate(const char *answers, const char *truth, const tacit_options *options,
                                      tacit_error **error);

/* Writes a made-up log, the same for the same `seed` and `rows` options. */
TACIT_API bool tacit_simulate(const tacit_options *options, tacit_writer *write, void *context,
                              tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
