/* Answers in a repository: learned, manual, and how they changed. Each call is inside a transaction. */
#pragma once

#include "recognize/answers.h"
#include "store/repository.h"

/* Replaces the learned answers. */
bool conclusions_write(repository *self, const answers *found, tacit_error **error);
/* A NULL model removes the manual answer; `brand` may be NULL. */
bool conclusions_set(repository *self, slice key, const char *model, const char *brand, bool *changed,
                     tacit_error **error);
/* Copies the manual answers of `other`. Of two for one key, the later one wins. */
bool conclusions_merge_manual(repository *self, repository *other, tacit_error **error);
/* Notes which models and statuses now differ from before this update. `update_id` starts as 0; passing it
 * again extends the same update, unless another has come in between. */
bool conclusions_record(repository *self, const char *cause, int64_t *update_id, tacit_error **error);

/* One row of the view `answers`. Its strings last for the call. */
typedef struct stored_answer {
    slice key;
    answer found;
    uint64_t handsets, records;
    const char *first_seen, *last_seen; /* NULL when the logs had no time */
} stored_answer;

typedef bool stored_answer_visitor(void *context, const stored_answer *row, tacit_error **error);
/* Visits the answers in the order of their keys, or only the one for `key` if that is not empty. */
bool conclusions_read(repository *self, slice key, stored_answer_visitor *visit, void *context,
                      tacit_error **error);

/* What the last `updates` updates changed, oldest first and then by key. */
tacit_table *conclusions_changes(repository *self, int64_t updates, tacit_error **error);
