/* One job's changes to a repository: it adds and removes loads, concludes, and commits.
 *
 * Changing and concluding begin a transaction if there is none, which takes the write lock. After a failure,
 * close the update, which undoes everything since the last commit. */
#pragma once

#include "jobs/learn/conclude.h"
#include "store/loads.h"

typedef struct update update;

/* Opens the `db` option's file, or prepares to create it. `cause`, a constant, is what `changes` shows. */
update *update_open(const tacit_options *options, const char *cause, tacit_error **error);
/* For what else belongs in the transaction, such as a checkpoint; call update_begin before writing. */
repository *update_repository(update *self);
const method_settings *update_method(const update *self);
/* After a failure with TACIT_ERROR_BUSY, it may be called again. */
bool update_begin(update *self, tacit_error **error);
/* For fingerprinters, as long as the update lasts. It needs no lock. */
const known_starts *update_known_starts(update *self, tacit_error **error);

/* A draft of `seen`, which it borrows; NULL if no repository may keep that. It needs no lock. */
load_draft *update_draft(update *self, const char *name, evidence *seen, tacit_error **error);
/* The same for a file. A table's name has its partition, as the files of a lake are often named alike. */
load_draft *update_file_draft(update *self, const char *path, bool is_table, evidence *seen,
                              tacit_error **error);
/* The same, under the option `load-id`. */
load_draft *update_named_draft(update *self, evidence *seen, tacit_error **error);
/* Adds it unless it is there, and tells the user what it met. `path` is how the user knows it. Unless the
 * draft is packed, the next step must be to conclude, and its evidence must last until then. */
bool update_add(update *self, const char *path, const load_draft *draft, load_outcome *outcome,
                tacit_error **error);
/* The same for a partial result, known by the option `load-id` or else by `id`. */
bool update_add_batch(update *self, const char *id, evidence *seen, tacit_error **error);
/* Everything in another repository, each load once. */
bool update_add_repository(update *self, const char *path, tacit_error **error);
/* Records that the repository has gained. */
uint64_t update_records(const update *self);
void update_say_known(const update *self, const char *path, const char *holder);
/* The same where the holder has a --load-id and this job has none. */
void update_say_known_by_name(const update *self, const char *path, const char *holder);

/* For streams. These cost what their evidence does, unless a load goes: then they conclude. */

/* The next part of a stream, in a load for each day. Its source's position keeps it from counting twice. */
bool update_add_stream(update *self, const char *name, evidence *seen, tacit_error **error);
/* It needs no lock. */
bool update_find_start(update *self, const fingerprint *start, start_fate *fate, tacit_error **error);
/* Adds the rows after `start` to the load that is that start, or else to a new one, which is `now`
 * afterwards. With `settles`, it is then compared with the other loads. It tells the user nothing. */
bool update_extend_log(update *self, const char *name, const fingerprint *start, fingerprinter *now,
                       uint64_t reading, evidence *seen, bool settles, load_outcome *outcome,
                       tacit_error **error);

/* Takes out an array of `load`, and concludes. */
bool update_remove(update *self, const GArray *removed, tacit_error **error);
/* The same for those whose rows are all before `time`, if any; but keys without evidence keep their answers.
 */
bool update_drop_before(update *self, int64_t time, uint64_t *dropped, tacit_error **error);

/* Runs the method on all of the repository's evidence, and stores the answers. It does nothing when they
 * already follow from this evidence and method. A stream's evidence may be committed without it: its new TACs
 * are then `unknown` until some job concludes. */
bool update_conclude(update *self, tacit_error **error);
bool update_commit(update *self, tacit_error **error);
/* Concludes, commits, and returns the repository's answers as tacit_learn does. */
tacit_table *update_finish(update *self, tacit_error **error);
void update_close(update *self);
