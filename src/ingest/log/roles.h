/* Which columns of a log hold what, by their names and their content, never by either alone. */
#pragma once

#include "ingest/sample.h"
#include "model/imei.h"

/* Each of these sets NO_COLUMN when none fits, and fails when several fit equally, naming them and the flag.
 */
bool find_imei_column(const layout *shape, const sample *first_rows, int *column, tacit_error **error);
bool find_agent_column(const layout *shape, const sample *first_rows, int *column, tacit_error **error);
/* When no column is surely the IMEI: the one with the most values that could be, or NO_COLUMN. */
int find_doubtful_imei_column(const layout *shape, const sample *first_rows);

extern const char agent_names[];
bool looks_like_agent(slice cell);

/* NO_COLUMN when there is none. */
int find_time_column(const layout *shape, const sample *first_rows);
/* Whether the column has dates without a time of day, and the column that adds it, or NO_COLUMN. */
bool holds_bare_dates(const sample *first_rows, int column);
int find_clock_column(const layout *shape, const sample *first_rows, int dates);
int find_address_column(const layout *shape);
int find_hint_column(const layout *shape);

lost_zeros find_lost_zeros(const sample *first_rows, int column);
/* Whether a cell is a name that an IMEI column would have. */
bool names_imei_column(slice text);

/* `pattern` is folded names; one that starts with * may be any part of the column's. */
bool name_matches(const char *name, const char *pattern);
bool column_is_named(const layout *shape, int column, const char *pattern);
/* Unless `named` as a time, only one in this century or so counts: a count of bytes is a time in 1970. */
bool holds_times(const sample *first_rows, int column, bool named);
