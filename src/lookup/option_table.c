/* Which answers are shown, and with what columns. */
#include "base/options.h"

const option_spec lookup_options[] = {
    {{"add", "COLUMNS", NULL,
      "The columns to add (default: model, brand, family, status and the catalogues')", 0},
     OPTION_TEXTS,
     0,
     0},
    {{"coverage", "SHARE", "1", "Print only the busiest TACs that hold this share of records", 0},
     OPTION_NUMBER,
     1e-9,
     1},
    {{"updates", "N", "1", "Show this many of the last updates", 0}, OPTION_INTEGER, 1, 1e12},
    {{"brand", "NAME", NULL, "The model's brand", 0}, OPTION_TEXT, 0, 0},
    {{0}, 0, 0, 0},
};
