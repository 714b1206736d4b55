/* Using a repository's answers, and preparing logs for it. */
#ifndef TACIT_ANALYSIS_H
#define TACIT_ANALYSIS_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the logs as one table without personal data: each IMEI's serial replaced by a pseudonym, the agent
 * with its ids masked, and the columns of the option `keep`. The option `key-file` names the secret. */
TACIT_API bool tacit_scrub(const char *const *inputs, size_t input_count, const tacit_options *options,
                           tacit_writer *write, void *context, tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
