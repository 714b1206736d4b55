/* One job's changes to a repository: it adds evidence, concludes, and commits.
 *
 * Adding and concluding begin a transaction if there is none. After a failure, close the update, which undoes
 * everything since the last commit. */
#pragma once

#include "jobs/learn/conclude.h"
#include "store/contents.h"

typedef struct update update;

/* Opens the `db` option's file, or prepares to create it. `cause`, a constant, is what `changes` shows. */
update *update_open(const tacit_options *options, const char *cause, tacit_error **error);
/* For what else belongs in the transaction, such as a checkpoint; call update_begin before writing. */
repository *update_repository(update *self);
const method_settings *update_method(const update *self);
bool update_begin(update *self, tacit_error **error);

/* Each of these may leave `seen` empty, and tells the user of content that was there already. */

/* A log, unless it or a longer copy is there. It takes the place of a shorter copy. */
bool update_add_log(update *self, const char *path, evidence *seen, fingerprinter *content,
                    tacit_error **error);
/* A batch, unless one with this `id` is there. */
bool update_add_batch(update *self, const char *id, evidence *seen, tacit_error **error);
/* The next part of a stream. Its source's position is what keeps it from counting twice. */
bool update_add_stream(update *self, const char *name, evidence *seen, tacit_error **error);
/* Everything in another repository, each file once. */
bool update_add_repository(update *self, const char *path, tacit_error **error);
/* Records that the repository has gained. */
uint64_t update_records(const update *self);

/* Runs the method on all of the repository's evidence, which then stays in memory, and stores the answers.
 * It does nothing when they already follow from this evidence and method. Evidence may be committed without
 * it: its new TACs are then `unknown` until some job concludes. */
bool update_conclude(update *self, tacit_error **error);
bool update_commit(update *self, tacit_error **error);
/* Concludes, commits, and returns the repository's answers as tacit_learn does. */
tacit_table *update_finish(update *self, tacit_error **error);
void update_close(update *self);
