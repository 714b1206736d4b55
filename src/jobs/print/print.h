/* Writing rows in the form that the option `output` names, or as TSV. A table has tacit_table_write. */
#pragma once

#include "ingest/typed/source.h"

/* Takes over the source, and writes each batch as it comes, where the form allows that. */
bool print_typed(typed_source *rows, const tacit_options *options, tacit_writer *write, void *context,
                 tacit_error **error);
