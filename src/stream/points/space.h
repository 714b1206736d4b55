/* What the coordinates of points stand for. The first input, or a saved model, decides; later inputs must
 * fit. */
#pragma once

#include "ingest/layout.h"
#include "stream/points/topics.h"

typedef enum { SPACE_UNKNOWN, SPACE_COLUMNS, SPACE_SVMLIGHT, SPACE_TERMS, SPACE_TOPICS } space_kind;

/* Starts as {0}. */
typedef struct point_space {
    space_kind kind;
    size_t dimensions; /* of columns */
    char **names;      /* of columns, ended by NULL; or NULL */
    bool from_zero;    /* svmlight used index 0, so centroids start there */
    topics subjects;
} point_space;

/* One whole line a row: svmlight, and arrays or plain text. */
extern const table_format svmlight_format, whole_line_format;

/* Whether most of these lines are each an array or a number. */
bool lines_are_numbers(slice lines);
/* Whether the option `format` asks for whole lines. */
bool asks_for_lines(const tacit_options *options);

/* layout_detect, with those formats too. */
layout *point_layout_detect(slice sample, const tacit_options *options, tacit_error **error);

/* Selects the layout's columns by the options `text` and `columns`, or by their content, and checks them
 * against the space or defines it. Stores a note on the choice for the summary, or NULL; the caller frees it.
 */
bool space_bind(point_space *self, layout *shape, slice first_lines, const tacit_options *options,
                char **note, tacit_error **error);
/* The part of that for a table of numbers. */
bool space_bind_columns(point_space *self, layout *shape, slice text, const tacit_options *options,
                        char **note, tacit_error **error);
const char *space_kind_name(space_kind kind);
void space_free(point_space *self);
