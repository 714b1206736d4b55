/* How any input is read. */
#include "base/options.h"

const option_spec ingest_options[] = {
    {{"format", "NAME", "auto", "The input's format, such as tsv, csv or jsonl", 0}, OPTION_TEXT, 0, 0},
    {{"delimiter", "CHAR", NULL, "The column separator: a character, tab or space", 0}, OPTION_TEXT, 0, 0},
    {{"header", "auto|yes|no", "auto", "Whether the first row names the columns", 0}, OPTION_CHOICE, 0, 0},
    {{"strict", NULL, NULL, "Fail at a bad row instead of counting it", 0}, OPTION_SWITCH, 0, 0},
    {{"head", "FILE", NULL, "The input is a later piece of this log: take its format and columns", 0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
