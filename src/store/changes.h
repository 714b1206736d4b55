/* How a repository's answers have changed. An update is one run of a command that writes, and they count
 * from 1. Each call is inside a transaction. */
#pragma once

#include "base/slice.h"
#include "store/repository.h"

/* The last update before the time `since` or, for NO_TIME, before the last `count` updates. A count of 0
 * spans the last load and the manual answers after it. */
bool changes_baseline(repository *self, int64_t since, int64_t count, int64_t *baseline, tacit_error **error);
/* What the updates after `baseline` changed, oldest first and then by key. */
tacit_table *changes_table(repository *self, int64_t baseline, tacit_error **error);
/* Appends each update's time, as an int64_t. */
bool changes_times(repository *self, GArray *times, tacit_error **error);

/* What an update left a key with. The texts last for the call, and the status is empty when it was removed.
 */
typedef struct change_entry {
    slice key, model, status;
    int64_t update;
} change_entry;

typedef bool change_visitor(void *context, const change_entry *entry, tacit_error **error);
/* By key, and then oldest first. */
bool changes_each(repository *self, change_visitor *visit, void *context, tacit_error **error);
