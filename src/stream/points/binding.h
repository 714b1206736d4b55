/* Which columns of an input are the coordinates, or the text. */
#pragma once

#include "ingest/layout.h"
#include "stream/points/space.h"

/* Selects the layout's columns by the options `text` and `columns`, or by their content, and checks them
 * against the space or defines it. Stores a note on the choice for the summary, or NULL; the caller frees it.
 */
bool space_bind(point_space *self, layout *shape, slice first_lines, const tacit_options *options,
                char **note, tacit_error **error);
