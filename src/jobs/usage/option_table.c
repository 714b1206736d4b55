/* What `usage` is asked. */
#include "base/options.h"

const option_spec usage_options[] = {
    {{"by", "COLUMNS", NULL, "Group by these columns of the repository or the log", 0}, OPTION_TEXTS, 0, 0},
    {{"sum", "COLUMNS", NULL, "Add up these columns of the log", 0}, OPTION_TEXTS, 0, 0},
    {{"decimal", "point|comma", NULL, "The decimal mark of those columns, where their values leave it open",
      0},
     OPTION_CHOICE,
     0,
     0},
    {{"share", "COLUMN[=VALUE]", NULL, "Give each group's share of handsets with this value (default: a yes)",
      0},
     OPTION_TEXT,
     0,
     0},
    {{"distinct", "COLUMNS", NULL, "Count the distinct values of these columns of the log, such as imsi", 0},
     OPTION_TEXTS,
     0,
     0},
    {{"top", "N", NULL, "Keep the N groups with most handsets, and fold the others together", 0},
     OPTION_INTEGER,
     1,
     1e9},
    {{"min-handsets", "N", "5", "Fold groups with fewer handsets together", 0}, OPTION_INTEGER, 0, 1e9},
    {{0}, 0, 0, 0},
};
