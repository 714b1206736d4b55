/* Tells a delimited text's separator, header and quirks from its first lines. */
#pragma once

#include "ingest/layout.h"

bool dialect_describe(layout *self, slice sample, const tacit_options *options, tacit_error **error);

/* Tabs and pipes are seldom quoted, so there a stray quote is text; a surplus tab is never an agent's own. */
static inline bool delimiter_is_rare(char delimiter) {
    return delimiter != ',' && delimiter != ';';
}
