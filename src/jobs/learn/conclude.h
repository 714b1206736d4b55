/* From evidence to printed answers, as the options ask. */
#pragma once

#include "recognize/method.h"
#include "store/repository.h"

/* Reads method, candidates, stop-words, threads, memory and key. Free them whether or not this succeeds. */
bool method_settings_read(method_settings *self, const tacit_options *options, tacit_error **error);
void method_settings_free(method_settings *self);

/* As recognize, with the brands of the repository's catalogues. Inside a transaction. */
bool recognize_with_catalogs(repository *store, evidence *seen, method_settings method, answers *out,
                             tacit_error **error);

/* Fails for a column in the option `add` that there is not. `store` is NULL, or has its tables. */
bool answers_check_columns(repository *store, const tacit_options *options, tacit_error **error);
/* A row for each device, with the columns of the option `add` after the answer's. With the option `coverage`,
 * only the busiest rows that hold that share of records. */
tacit_table *answers_table(const answers *found, const tacit_options *options, tacit_error **error);
/* The same for the resolved records of a repository, inside a transaction. */
tacit_table *answers_of_repository(repository *store, const tacit_options *options, tacit_error **error);
/* "4,400 TACs, 4,100 with a model". The caller frees it. */
char *answers_summary(const tacit_table *table, const tacit_options *options);
