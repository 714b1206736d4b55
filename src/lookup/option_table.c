/* Which answers are shown, and with what columns. */
#include "base/options.h"
#include "lookup/naming.h"

const option_spec lookup_options[] = {
    {{"add", "COLUMNS", NULL, "Add these columns: name, type, os, radio, volte, a catalogue's, or all", 0},
     OPTION_TEXTS,
     0,
     0},
    {{"review", NULL, NULL, "List the doubtful, mixed and unnamed TACs, the most handsets first", 0},
     OPTION_SWITCH,
     0,
     0},
    {{"since", "TIME", NULL, "From this date or time on, in UTC unless it has a zone", 0}, OPTION_TEXT, 0, 0},
    {{"until", "TIME", NULL, "Up to, but not including, this date or time", 0}, OPTION_TEXT, 0, 0},
    {{"coverage", "SHARE", "1", "Print only the busiest TACs that hold this share of records", 0},
     OPTION_NUMBER,
     1e-9,
     1},
    {{"updates", "N", NULL, "Show what this many of the last updates changed", 0}, OPTION_INTEGER, 1, 1e12},
    {{"brand", "NAME", NULL, "The model's brand", 0}, OPTION_TEXT, 0, 0},
    {{"name", "NAME", NULL, "What people call it", 0}, OPTION_TEXT, 0, 0},
    {{"type", "TYPE", NULL, "What it is: " DEVICE_TYPES, 0}, OPTION_TEXT, 0, 0},
    {{0}, 0, 0, 0},
};
