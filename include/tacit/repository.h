/* Keeping a repository. Each function works on the file that the option `db` names; tacit_learn fills it. */
#ifndef TACIT_REPOSITORY_H
#define TACIT_REPOSITORY_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Adds the other repositories, counting a file that several hold once, and concludes again: with the stored
 * method, unless the options give one. With no others it only concludes. */
TACIT_API bool tacit_merge(const char *const *others, size_t other_count, const tacit_options *options,
                           tacit_error **error);

/* The loads, oldest first, with the columns name, time, records, first_seen, last_seen, id and version.
 * Before that, it takes out the loads that `removed` gives by name or as #ID, and drops those whose
 * rows are all older than the option `before`. */
TACIT_API tacit_table *tacit_loads(const char *const *removed, size_t removed_count,
                                   const tacit_options *options, tacit_error **error);

/* Gives a TAC a manual answer, with the option `brand` if it is set. A NULL model removes the answer. */
TACIT_API bool tacit_set(const char *tac, const char *model, const tacit_options *options,
                         tacit_error **error);

/* The TACs whose model or status the last update changed, or the last `updates` of them, with the columns
 * tac, change, old_model, model, old_status, status, handsets, records, time and cause. */
TACIT_API tacit_table *tacit_changes(const tacit_options *options, tacit_error **error);

/* Writes, for people to read, why a TAC has its answer. */
TACIT_API bool tacit_explain(const char *tac, const tacit_options *options, tacit_writer *write,
                             void *context, tacit_error **error);

#ifdef __cplusplus
}
#endif

#endif
