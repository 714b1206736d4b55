/* Counts inputs together, leaving out each that is a copy of another or of its start, or a table with just
 * another's evidence.
 *
 * Copies are rare, so the inputs are counted at once and compared afterwards. Only if some prove to be copies
 * are the others read a second time. */
#pragma once

#include "base/fingerprint.h"
#include "ingest/reader/inputs.h"
#include "recognize/evidence.h"

/* For a load: it reads times too, and appends each file's fingerprinter, made with `starts`, to `texts`. */
typedef struct load_request {
    const known_starts *starts;
    GPtrArray *texts;
} load_request;

/* `for_load` may be NULL. The caller frees the result. */
evidence *count_once(inputs *all, const load_request *for_load, tacit_error **error);
