/* The list of TACs that need a person, which `set --from` takes back once it has been edited. */
#pragma once

#include "lookup/devices.h"

/* The columns that a person may fill. */
enum { EDITED_MODEL, EDITED_BRAND, EDITED_NAME, EDITED_TYPE, EDITABLE };
extern const int editable_columns[EDITABLE];

/* The last column repeats those four, so that edits can be told from the rest even after later loads. */
#define REVIEW_BEFORE "before"
#define REVIEW_BETWEEN " | "

/* What the list shows. An inferred router or module is left blank, so that typing it in is an edit. */
const char *review_cell(const tacit_devices *devices, size_t row, int column);

tacit_table *review_table(const tacit_devices *devices, const tacit_options *options, tacit_error **error);
