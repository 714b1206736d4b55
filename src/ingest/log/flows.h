/* What a log shows of a flow even when it is encrypted: the columns of --hosts and --radio. */
#pragma once

#include "ingest/sample.h"
#include "model/radio.h"

/* Sensors put the host under another name in each kind of log or event. */
#define ZEEK_HOSTS "server_name query host"
#define SURICATA_HOSTS "tls.sni quic.sni http.hostname dns.rrname dns.queries.rrname dns.query.rrname"

bool is_suricata(const layout *shape);

enum { MOST_HOST_COLUMNS = 8 };

/* A row's host is in the first of them that is filled. */
typedef struct host_columns {
    int columns[MOST_HOST_COLUMNS];
    size_t count;
} host_columns;

/* `given` is a column, or several with commas between, of which the log must have one. In a sensor's log,
 * "host" is all that the sensor has. */
bool find_host_columns(const layout *shape, const char *given, host_columns *out, tacit_error **error);

/* By --radio-numbering, or else by the first rows. Fails when they are ambiguous, or hold no radio types. */
bool find_radio_numbering(const layout *shape, const sample *first_rows, int column,
                          const tacit_options *options, radio_numbering *out, tacit_error **error);
/* For the summary, after the column's name. */
const char *numbering_remark(radio_numbering numbering);

typedef struct radio_spelling {
    char text[28];
    uint8_t size, numbering, type;
    bool is_unknown;
} radio_spelling;

/* Remembers spellings, as a log has only a few. Starts as {0}; one for each thread. */
typedef struct radio_reader {
    radio_spelling recent[64][2]; /* by a hash, the later of two first */
} radio_reader;

/* As radio_parse. */
bool radio_read(radio_reader *self, radio_numbering numbering, slice text, uint8_t *type);
