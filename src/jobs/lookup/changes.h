/* Which of a repository's updates count as news. */
#pragma once

#include "store/repository.h"

/* The last update before those that the option `since` or `updates` spans. Without either it spans
 * `usual_count`, as changes_baseline takes it. */
bool baseline_of_options(repository *store, const tacit_options *options, int64_t usual_count,
                         int64_t *baseline, tacit_error **error);
