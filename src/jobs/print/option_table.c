/* The form of a job's table. */
#include "base/options.h"

const option_spec print_options[] = {
    {{"output", "table|tsv|csv|json|xlsx|parquet", NULL,
      "How to write the rows (default: a table on a terminal, otherwise tsv)", 0},
     OPTION_CHOICE,
     0,
     0},
    {{0}, 0, 0, 0},
};
