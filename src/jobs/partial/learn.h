/* learn --format partial. */
#pragma once

#include "ingest/reader/inputs.h"

/* Returns the answers. With the `db` option it adds the evidence to that repository, once, and stores the
 * records that it gained. */
tacit_table *learn_from_partials(inputs *all, uint64_t *added, tacit_error **error);
