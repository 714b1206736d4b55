/* Backslash escapes, as web servers, Zeek, Hive and MySQL write them. */
#pragma once

#include "ingest/rows.h"

/* The byte that two hexadecimal digits at `offset` spell, or -1. */
int hex_byte_at(slice text, size_t offset);
/* Undoes \xHH, \\, \", \t and an escaped `delimiter`, into the batch's scratch memory if there are any. */
slice unescape_backslashes(rows *batch, slice cell, char delimiter);
/* The first `byte` from `from` on that no backslash escapes, or the size. */
size_t find_unescaped(slice text, size_t from, char byte);
