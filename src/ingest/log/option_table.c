/* Which columns of a log hold what. */
#include "base/options.h"

const option_spec log_options[] = {
    {{"imei", "COLUMN", NULL, "The IMEI or TAC column: a name, or a number from 1", 0}, OPTION_TEXT, 0, 0},
    {{"agent", "COLUMN", NULL, "The User-Agent column", 0}, OPTION_TEXT, 0, 0},
    {{"key", "COLUMN", NULL, "Group by this column in place of the TAC", 0}, OPTION_TEXT, 0, 0},
    {{"time", "COLUMN", NULL, "The time column", 0}, OPTION_TEXT, 0, 0},
    {{"hosts", "COLUMN", NULL, "The column of host names: SNI, DNS or Host", 0}, OPTION_TEXT, 0, 0},
    {{"radio", "COLUMN", NULL, "The column of radio types, as names or numbers", 0}, OPTION_TEXT, 0, 0},
    {{"radio-numbering", "auto|gtpv1|gtpv2|pfcp|radius|diameter|generation", "auto",
      "What the numbers in --radio mean", 0},
     OPTION_CHOICE,
     0,
     0},
    {{"address", "COLUMN", NULL, "The client's address, for --sessions", 0}, OPTION_TEXT, 0, 0},
    {{"duration", "COLUMN", NULL, "How long before its time a request began, for --sessions; or none", 0},
     OPTION_TEXT,
     0,
     0},
    {{"duration-unit", "auto|s|ms|us", "auto", "The unit of --duration", 0}, OPTION_CHOICE, 0, 0},
    {{"sessions", "FILE", NULL, "Join addresses to handsets by this session table or capture", 0},
     OPTION_TEXT,
     0,
     0},
    {{0}, 0, 0, 0},
};
