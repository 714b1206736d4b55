/* How input is read, and with what resources. */
#include "base/options.h"

const option_spec input_options[] = {
    {{"imei", "COLUMN", NULL, "The IMEI or TAC column: a name, or a number from 1", 0}, OPTION_TEXT, 0, 0},
    {{"agent", "COLUMN", NULL, "The User-Agent column", 0}, OPTION_TEXT, 0, 0},
    {{"key", "COLUMN", NULL, "Group by this column in place of the TAC", 0}, OPTION_TEXT, 0, 0},
    {{"time", "COLUMN", NULL, "The time column", 0}, OPTION_TEXT, 0, 0},
    {{"format", "NAME", "auto", "The input's format, such as tsv, csv or jsonl", 0}, OPTION_TEXT, 0, 0},
    {{"delimiter", "CHAR", NULL, "The column separator: a character, tab or space", 0}, OPTION_TEXT, 0, 0},
    {{"header", "auto|yes|no", "auto", "Whether the first row names the columns", 0}, OPTION_CHOICE, 0, 0},
    {{"strict", NULL, NULL, "Fail at a bad row instead of counting it", 0}, OPTION_SWITCH, 0, 0},
    {{"threads", "N", NULL, "Threads to use (default: one for each processor)", 0}, OPTION_INTEGER, 1, 1024},
    {{"memory", "SIZE", "1G", "Memory for the job's data", 0}, OPTION_SIZE, 0x1p20, 0x1p50},
    {{"simd", "auto|avx2|portable", "auto", "The widest vector code to use", 0}, OPTION_CHOICE, 0, 0},
    {{"seed", "N", "1", "The seed of every random choice", 0}, OPTION_INTEGER, 0, 0x1p53},
    {{"rows", "N", "50000", "Rows to write", 0}, OPTION_INTEGER, 1, 1e12},
    {{0}, 0, 0, 0},
};
