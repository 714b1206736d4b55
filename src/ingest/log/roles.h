/* Which columns of a log hold what, by their names and their content, never by either alone. */
#pragma once

#include "ingest/sample.h"
#include "model/imei.h"

/* Each of these sets NO_COLUMN when none fits, and fails when several fit equally, naming them and the flag.
 */
bool find_imei_column(const layout *shape, const sample *first_rows, int *column, tacit_error **error);
bool find_agent_column(const layout *shape, const sample *first_rows, int *column, tacit_error **error);
/* When no column is surely the IMEI: the one with the most values that could be, or NO_COLUMN. With
 * `only_whole`, eight digits don't count: in a web log they are a size. */
int find_doubtful_imei_column(const layout *shape, const sample *first_rows, bool only_whole);

extern const char agent_names[];
bool looks_like_agent(slice cell);

/* NO_COLUMN when there is none. */
int find_time_column(const layout *shape, const sample *first_rows);
/* Failing that, one that is named as a time but not spelt as one, so that its rows can be warned of. */
int find_unread_time_column(const layout *shape);
/* Whether the column has dates without a time of day, and the column that adds it, or NO_COLUMN. */
bool holds_bare_dates(const sample *first_rows, int column);
int find_clock_column(const layout *shape, const sample *first_rows, int dates);
int find_hint_column(const layout *shape);

/* Empty, or a database's or a server's spelling of that. */
bool cell_is_unset(slice cell);
lost_zeros find_lost_zeros(const sample *first_rows, int column);
/* Whether a cell is a name that an IMEI column would have. */
bool names_imei_column(slice text);

/* `pattern` is folded names; one that starts with * may be any part of the column's. */
bool name_matches(const char *name, const char *pattern);
bool column_is_named(const layout *shape, int column, const char *pattern);
/* Unless `named` as a time, only one in this century or so counts: a count of bytes is a time in 1970. */
bool holds_times(const sample *first_rows, int column, bool named);
