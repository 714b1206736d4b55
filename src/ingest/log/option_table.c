/* Which columns of a log hold what. */
#include "base/options.h"

const option_spec log_options[] = {
    {{"imei", "COLUMN", NULL, "The IMEI or TAC column: a name, or a number from 1", 0}, OPTION_TEXT, 0, 0},
    {{"agent", "COLUMN", NULL, "The User-Agent column", 0}, OPTION_TEXT, 0, 0},
    {{"key", "COLUMN", NULL, "Group by this column in place of the TAC", 0}, OPTION_TEXT, 0, 0},
    {{"time", "COLUMN", NULL, "The time column", 0}, OPTION_TEXT, 0, 0},
    {{"hosts", "COLUMN", NULL, "The column of host names: SNI, DNS or Host", 0}, OPTION_TEXT, 0, 0},
    {{"radio", "COLUMN", NULL, "The column of radio types", 0}, OPTION_TEXT, 0, 0},
    {{"sessions", "FILE", NULL, "Join addresses to handsets by this session table or capture", 0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
