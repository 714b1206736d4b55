/* Logs of sensors, proxies and web servers. */
#pragma once

#include "ingest/text/escapes.h"

/* What Zeek and W3C logs share: a block of # lines, one of which starts with `directive` and names the
 * columns. A later block may name others. */

/* What follows the directive in the block that the text starts with; empty if there is none. */
slice directives_find(slice text, slice directive);
/* Sets the layout's header and body, and `names` to what follows the directive. */
bool directives_describe(layout *self, slice text, slice directive, slice *names, tacit_error **error);
size_t directives_next(slice text, slice directive);
/* Takes a row's cells from its line, and returns NULL or why it cannot. */
typedef const skip_reason *cell_splitter(const layout *shape, rows *batch, slice line, slice *cells);
/* A table_format's `split`, for formats with one row a line and # for comments. */
void split_lines(const layout *shape, rows *batch, cell_splitter *split_cells);

/* A lone - is an empty cell. */
static inline slice unless_unset(slice cell) {
    return (slice){cell.data, cell.size == 1 && cell.data[0] == '-' ? 0 : cell.size};
}
