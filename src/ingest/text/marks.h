/* Finds the bytes that give text its structure, and its line ends, 64 bytes at a time. */
#pragma once

#include "base/cpu.h"
#include "ingest/rows.h"

enum { MOST_MARKS = 8192, MOST_CHUNKS = 512, CHUNK_BYTES = 64 };

typedef enum {
    MARK_DELIMITERS, /* all of them */
    MARK_UNQUOTED,   /* delimiters outside quotes; stops before a line that is not a row by RFC 4180 */
    MARK_JSON,       /* quotes, backslashes and zeros */
} mark_rule;

typedef struct marks {
    /* Offsets of marks and line feeds, from places[1]; places[0] is -1, as if a line ended there. */
    uint32_t places[1 + MOST_MARKS + 2 * CHUNK_BYTES];
    /* Which of `places` are line feeds: whole line N lies between line_ends[N] and line_ends[N + 1]. */
    uint32_t line_ends[1 + BATCH_ROWS + 2 * CHUNK_BYTES];
    size_t line_count;
    bool has_quote;         /* not for MARK_JSON */
    bool has_doubled_quote; /* only for MARK_UNQUOTED */
} marks;

/* Stops at the chunk that reaches `most_lines` (at most BATCH_ROWS), MOST_MARKS or MOST_CHUNKS, or at the
 * text's end. */
void marks_find(marks *out, slice text, mark_rule rule, char delimiter, size_t most_lines, simd_level simd);
