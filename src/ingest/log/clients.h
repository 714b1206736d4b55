/* Who made a request, and when it began: what joins a log without IMEIs to --sessions. */
#pragma once

#include "ingest/log/sessions.h"
#include "ingest/sample.h"

/* The left-most of a list, as X-Forwarded-For and Forwarded spell it: each proxy adds its peer on the right.
 */
slice first_address(slice list);
/* NO_COLUMN when there is none. */
int find_address_column(const layout *shape);
int find_forwarded_column(const layout *shape);

typedef enum {
    BEGAN_AT, /* the column is itself a time */
    BEGAN_SECONDS_BEFORE,
    BEGAN_MILLISECONDS_BEFORE,
    BEGAN_MICROSECONDS_BEFORE,
    BEGAN_UNSURE, /* milliseconds or seconds */
} start_kind;

/* Most servers stamp a request when it ends, by when its address may have another holder. Finds the column
 * that tells its start, by --duration or by name. `column` is NO_COLUMN when there is none. */
bool find_start_column(const layout *shape, const sample *first_rows, int time, const tacit_options *options,
                       int *column, start_kind *kind, tacit_error **error);
/* For the summary, after the column's name. */
const char *start_remark(start_kind kind);

typedef struct logged_request {
    slice peer, forwarded, start; /* cells; the last two may be empty */
    start_kind kind;
    int64_t time;
} logged_request;

/* Returns NULL, or why no one handset made it. */
const skip_reason *find_handset(const session_table *sessions, const logged_request *request,
                                time_reader *starts, imei *out);
