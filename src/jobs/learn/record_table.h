/* Records from a program's memory, counted as the rows of a table, so that they are read just as a log is. */
#pragma once

#include "ingest/reader/inputs.h"
#include "recognize/evidence.h"

#include <tacit/learn.h>

typedef struct record_table record_table;

record_table *record_table_new(const tacit_options *options, tacit_error **error);
bool record_table_add(record_table *self, const tacit_record *records, size_t count, tacit_error **error);
/* Warns of skipped records, and fails if none was of use. The caller frees the evidence. */
evidence *record_table_finish(record_table *self, tacit_error **error);
/* What was read, for the summary. */
const inputs *record_table_inputs(const record_table *self);
void record_table_free(record_table *self);
