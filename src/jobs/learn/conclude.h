/* From evidence to printed answers, as the options ask. */
#pragma once

#include "recognize/method.h"

/* Reads method, candidates, stop-words, threads, memory and key. Free them whether or not this succeeds. */
bool method_settings_read(method_settings *self, const tacit_options *options, tacit_error **error);
void method_settings_free(method_settings *self);

#define ANSWER_COLUMNS "tac model brand family status #confidence #jaccard #handsets #records"

/* Adds the cells of ANSWER_COLUMNS. */
void answer_add_cells(tacit_table *table, slice key, const answer *found, uint64_t handsets,
                      uint64_t records);
/* As table_finish, keeping only the busiest rows that hold the `coverage` option's share of records. */
tacit_table *answers_finish(tacit_table *table, const tacit_options *options, tacit_error **error);
/* A row for each device, finished in that way. */
tacit_table *answers_table(const answers *found, const tacit_options *options, tacit_error **error);
/* "4,400 TACs, 4,100 with a model". The caller frees it. */
char *answers_summary(const tacit_table *table, const tacit_options *options);
