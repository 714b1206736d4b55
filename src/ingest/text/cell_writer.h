/* Writes a value as one cell of a log's own format, so that it reads back as text. */
#pragma once

#include "ingest/layout.h"

typedef struct cell_style {
    cell_syntax syntax;
    char delimiter;
} cell_style;

cell_style cell_style_of(const layout *shape);

/* Appends the cell, without a delimiter. Control characters become spaces, so a row stays one line. In CSV,
 * what a spreadsheet would run as a formula gets a leading apostrophe. For JSON, `text` is valid UTF-8. */
void cell_write(cell_style style, slice text, buffer *out);
