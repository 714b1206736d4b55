/* Numbers that add up exactly, so that a sum doesn't depend on the order of threads. */
#pragma once

#include "ingest/sample.h"

/* In billionths. */
typedef __int128 amount;

enum { AMOUNT_TEXT_SIZE = 48 };

/* The column's decimal mark, '.' or ',', as its first rows show it; 0 when they leave it open, as 1,234 does.
 */
char amount_decimal_mark(const layout *shape, const sample *first_rows, int column);
/* Reads -12, 1.5, 1,234.5, 1 234,5 or 1.5e6, below 10^19. An empty cell, -, NULL or \N is 0. */
bool amount_read(slice text, char decimal_mark, amount *out);
/* An integer where it is whole and fits one. Its spelling is exact, and lies in `text`. */
tacit_value amount_value(amount value, char text[AMOUNT_TEXT_SIZE]);
/* Returns a place in `text`. */
const char *amount_write(amount value, char text[AMOUNT_TEXT_SIZE]);
