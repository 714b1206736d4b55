/* What a stretch of input looks like: its format and columns. Every input is read as a table.
 *
 *     layout *shape = layout_detect(sample, options, error);   then layout_select(shape, columns, count)
 *     rows *batch = rows_new();   rows_start(batch, shape, text, 0);
 *     while (rows_next(batch)) for (row < batch->count) ... rows_cells(batch, row)[0] ...
 */
#pragma once

#include "base/cpu.h"
#include "base/memory.h"
#include "base/skips.h"
#include "ingest/typed/batch.h"

enum { NO_COLUMN = -1, LONGEST_LINE = 1 << 20, MOST_COLUMNS = 1 << 16 };

typedef struct layout layout;
typedef struct rows rows;

/* How a cell is quoted and escaped. */
typedef enum {
    CELLS_DELIMITED,
    CELLS_BACKSLASHED,
    CELLS_JSON,
    CELLS_ZEEK,
    CELLS_W3C,
    CELLS_COMBINED
} cell_syntax;

typedef struct table_format {
    const char *name, *other_names; /* what --format takes; spaces separate the others */
    cell_syntax syntax;
    /* Whether text that starts like this is in the format. */
    bool (*matches)(slice sample);
    /* Names the columns and sets the other fields that the format needs. */
    bool (*describe)(layout *self, slice sample, const tacit_options *options, tacit_error **error);
    /* Takes at least one line from batch->rest, until the batch is full, and adds or skips each row. */
    void (*split)(const layout *self, rows *batch);
    /* Where a new header starts after the first line of `text`, or its size. NULL if columns never change. */
    size_t (*next_header)(slice text);
    /* For a multiline layout: how much of `text`, which is whole lines, is sure to be whole rows. */
    size_t (*whole_rows)(const layout *self, slice text);
} table_format;

struct layout {
    const table_format *format;
    size_t width;
    char **names;   /* `width` of them, valid UTF-8: "1", "2"... when the input has none */
    bool named;     /* the names come from the input or its format */
    slice header;   /* the header line without its ending, or empty; the layout keeps a copy */
    size_t body;    /* where the rows start in the sample */
    slice preamble; /* a copy of the sample up to there */
    uint64_t lines_above_body, titles;

    char delimiter;
    char decimal_mark;      /* ',' where numbers in the sample are written 1,5 */
    bool backslashes;       /* a backslash escapes a delimiter or a quote, as in Hive and MySQL */
    bool multiline;         /* a quoted cell may span lines */
    bool ragged;            /* many rows in the sample lack their last cells */
    bool ends_in_delimiter; /* rows do, unlike the header */
    size_t least_width;     /* a row with fewer cells is bad; the missing cells of others are empty */
    int elastic;            /* the column that takes a row's surplus, unquoted delimiters, or NO_COLUMN */
    simd_level simd;
    void *details;         /* what else the format needs; freed with g_free */
    const layout *earlier; /* while a later header is described, the layout above it; or NULL */

    int *selected; /* the columns that rows hold, in the order wanted; NO_COLUMN gives empty cells */
    size_t selected_count;

    /* For typed_format. Its header and preamble are as typed_print_header gives them. */
    typed_rows *first_rows; /* ended by {0} */
    int time_cell;          /* the selected VALUE_TIME column that comes as the rows' `times`, not as text, or
                               NO_COLUMN */
};

/* `sample` is whole lines from the start of the input; one will do. Obeys the options format, delimiter and
 * header. All columns are selected. */
layout *layout_detect(slice sample, const tacit_options *options, tacit_error **error);
/* The same for a known format. */
layout *layout_describe(const table_format *format, slice sample, const tacit_options *options,
                        tacit_error **error);
/* The same below an earlier layout, from which the format may take what the header leaves out. */
layout *layout_describe_below(const layout *earlier, slice sample, const tacit_options *options,
                              tacit_error **error);
/* For typed rows, whose first ones are given. */
layout *layout_of_typed(const typed_rows *first_rows, size_t count, const tacit_options *options,
                        tacit_error **error);
void layout_select(layout *self, const int *columns, size_t count);
void layout_free(layout *self);

extern const table_format delimited_format, json_lines_format, typed_format;
/* In the order of detection, ended by NULL. */
extern const table_format *const text_formats[];

/* Whether --format allows it. */
bool format_is_allowed(const table_format *format, const tacit_options *options);

static inline size_t byte_order_mark_size(slice text) {
    return slice_starts(text, SLICE("\xEF\xBB\xBF")) ? 3 : 0;
}

/* The type of a column of typed_format; VALUE_TEXT in any other. */
value_kind layout_column_kind(const layout *self, int column);

/* For formats. A new layout is described, then finished: it copies its header and preamble or, if it is not
 * `described`, is freed. */
layout *layout_new(const table_format *format, const tacit_options *options);
layout *layout_finish(layout *self, slice preamble, bool described, tacit_error **error);
void layout_add_column(layout *self, slice name);

/* The first column with one of the names, which spaces separate. Case and punctuation don't count. */
int layout_find(const layout *self, const char *names);
/* The column that a user gave to --FLAG, by name or by number from 1. The error lists the columns. */
bool layout_resolve(const layout *self, const char *flag, const char *given, int *column,
                    tacit_error **error);
/* "column 3 (imei)", safe for messages. The caller frees it. */
char *layout_label(const layout *self, int column);
/* A name in lower case without punctuation. The caller frees it. */
char *column_name_fold(const char *name);
