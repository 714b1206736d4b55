/* The one table of what is known about a device. The command's output, the repository's rows, the view
 * `tacs`, the C and Python records, HTTP and the page all follow from it. */
#pragma once

#include "base/memory.h"
#include "model/answer.h"

#include <tacit/core.h>

/* All that is known about one TAC, or other key, but for the catalogues' own columns. */
typedef struct device_record {
    slice key;
    answer found;
    uint64_t handsets, records;
    const char *first_seen, *last_seen; /* NULL when the logs had no time */
    const char *name;                   /* as a repository gives it, only a manual one */
    bool brand_is_manual, type_is_manual;
    bool is_overruled; /* a person replaced the model that the traffic gave, or its lack of one */
} device_record;

enum {
    COLUMN_TAC,
    COLUMN_MODEL,
    COLUMN_BRAND,
    COLUMN_FAMILY,
    COLUMN_STATUS,
    COLUMN_CONFIDENCE,
    COLUMN_JACCARD,
    COLUMN_HANDSETS,
    COLUMN_RECORDS,
    ANSWER_WIDTH, /* those that are always printed, and may never change */
    COLUMN_NAME = ANSWER_WIDTH,
    COLUMN_TYPE,
    COLUMN_OS,
    COLUMN_RADIO,
    COLUMN_VOLTE,
    COLUMN_REASON,
    COLUMN_RUNNER_UP,
    COLUMN_FIRST_SEEN,
    COLUMN_LAST_SEEN,
    BUILT_IN_COLUMNS
};

typedef enum { FIELD_KEY, FIELD_TEXT, FIELD_STATUS, FIELD_REAL, FIELD_COUNT } field_kind;

enum {
    IS_LEARNED = 1,   /* a method fills it, and the table `learned` keeps it */
    IS_ATTRIBUTE = 2, /* `--add all` gives it; a later column without this must be asked for by name */
    ENRICHES = 4,     /* enrich adds it by default */
};

typedef struct device_column {
    const char *name;
    field_kind kind;
    size_t offset; /* in a device_record */
    unsigned uses;
    int decimals;
} device_column;

extern const device_column device_columns[BUILT_IN_COLUMNS];

/* Past the built-in columns come the catalogues', which are text. */
tacit_type column_type(int column);
/* The field of a column that holds text of any kind; empty when there is none. */
slice record_text(const device_record *self, int column);
/* The field of a column of numbers, as a cell of model/table.h. */
const char *record_number(const device_record *self, int column, arena *storage);
/* Adds the field of any column to a table. */
void record_add_cell(const device_record *self, int column, tacit_table *table);

static inline void *record_field(const device_record *self, int column) {
    return (char *)self + device_columns[column].offset;
}

/* A heading in lower case without punctuation, which is how headings are compared. The caller frees it. */
char *heading_fold(const char *heading);
