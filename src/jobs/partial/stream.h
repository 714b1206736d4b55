/* Partial results as they flow: out of files, and through the merging of neighbours. */
#pragma once

#include "ingest/reader/paths.h"
#include "jobs/partial/line.h"

typedef bool line_visitor(void *context, const partial_line *line, tacit_error **error);

typedef enum {
    LINES_AS_THEY_COME,
    LINES_MERGED, /* neighbours that have the same key come as one line */
    LINES_SORTED, /* the same, and a key that is out of order is an error */
} line_order;

/* Visits each line of the files, which may be compressed. Errors name the file and the line. */
bool lines_read(const path_list *files, line_order order, line_visitor *visit, void *context,
                tacit_error **error);
