/* Answers in a repository: learned, manual, and how they changed. Each call is inside a transaction. */
#pragma once

#include "model/columns.h"
#include "recognize/answers.h"
#include "store/repository.h"

/* Replaces the learned answers. */
bool conclusions_write(repository *self, const answers *found, tacit_error **error);

/* A value is NULL where it is not given, and "" when the device has none. */
typedef struct manual_answer {
    const char *model, *brand, *name, *type;
} manual_answer;

/* Adds to the key's manual answer. Another model replaces what was said of the old one. */
bool conclusions_set(repository *self, slice key, const manual_answer *given, tacit_error **error);
bool conclusions_unset(repository *self, slice key, bool *removed, tacit_error **error);
/* Copies the manual answers of `other`. Of two for one key, the later one wins. */
bool conclusions_merge_manual(repository *self, repository *other, tacit_error **error);
/* Notes which models and statuses now differ from before this update. `update_id` starts as 0; passing it
 * again extends the same update, unless another has come in between. */
bool conclusions_record(repository *self, const char *cause, int64_t *update_id, tacit_error **error);

/* The record's strings last for the call. */
typedef bool record_visitor(void *context, const device_record *record, tacit_error **error);
/* Visits the answers in the order of their keys, or only the one for `key` if that is not empty. */
bool conclusions_read(repository *self, slice key, record_visitor *visit, void *context, tacit_error **error);

/* Replaces the rows of the view `tacs`, which gets the names and types of `columns`. */
typedef tacit_value published_cell(const void *context, size_t row, size_t column);
bool conclusions_publish(repository *self, const tacit_table *columns, size_t rows, published_cell *cell,
                         const void *context, tacit_error **error);
