/* Turns the rows of any log into records. */
#pragma once

#include "ingest/log/clients.h"
#include "ingest/log/flows.h"
#include "ingest/rows.h"
#include "ingest/sample.h"
#include "model/record.h"

typedef enum {
    ROLE_IMEI,
    ROLE_AGENT,
    ROLE_KEY,
    ROLE_HINT,
    ROLE_TIME,
    ROLE_CLOCK, /* the time of day, where ROLE_TIME has only the date */
    ROLE_ADDRESS,
    ROLE_FORWARDED, /* the client, where the address is a proxy's */
    ROLE_START,     /* when the request began, where the time is its end */
    ROLE_EVENT,     /* Suricata's kind of event, */
    ROLE_DIRECTION, /* and whether a DNS event is a question */
    ROLE_RADIO,
    ROLE_HOST, /* last, as the cells of further columns of hosts follow it */
    ROLES
} log_role;

/* What a job wants of every log. Options that name a column override what is found. */
typedef struct log_plan {
    const tacit_options *options;
    const session_table *sessions; /* gives the IMEI of a log that has only addresses; may be NULL */
    bool needs_agent;              /* the job learns: it reads agents, and --hosts and --radio if given */
    bool wants_time;
} log_plan;

typedef struct log_columns {
    int columns[ROLES]; /* in the layout, or NO_COLUMN */
    int cells[ROLES];   /* among a row's selected cells, or NO_COLUMN */
    host_columns hosts;
    radio_numbering numbering;
    lost_zeros lost;
    start_kind start;
    time_span plausible;
    const session_table *sessions;
} log_columns;

/* Finds the columns and selects them. A row's first cells are then the `extra` columns, if any. */
bool log_bind(log_columns *self, layout *shape, const sample *first_rows, const log_plan *plan,
              const int *extra, size_t extra_count, tacit_error **error);
/* "IMEI from column 3 (imei), agent from column 7 (ua)". The caller frees it. */
char *log_describe(const log_columns *self, const layout *shape);

/* One for each thread. Starts as {0}. */
typedef struct log_reader {
    record_batch records;
    uint64_t zeros_restored, with_evidence; /* running totals */
    uint64_t other_header_line;             /* where log_read failed */
    skips unread;                           /* values that were left out of rows that were kept */
    time_reader times, starts;
    radio_reader radios;
} log_reader;

/* Makes a record of each usable row, and counts the others in the batch's `skipped`. False when a later
 * header moves the columns. */
bool log_read(const log_columns *self, rows *batch, log_reader *out);
/* Says so, for the header at that line of the named input. */
bool log_fail_other_header(const char *name, uint64_t line, tacit_error **error);
