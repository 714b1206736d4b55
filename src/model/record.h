/* The one way in: every file, feed, capture and Arrow stream hands its rows to a job as batches of records.
 */
#pragma once

#include "base/timestamp.h"
#include "model/imei.h"
#include "model/sketch.h"

enum { LONGEST_AGENT = 8192, LONGEST_KEY = 256, LONGEST_HOST = 253, BATCH_ROWS = 64 };

/* What a record can show of its device. */
typedef enum { EVIDENCE_AGENT, EVIDENCE_HINT, EVIDENCE_HOST, EVIDENCE_RADIO, EVIDENCE_KINDS } evidence_kind;

typedef enum { RADIO_UNKNOWN, RADIO_2G, RADIO_3G, RADIO_4G, RADIO_5G, RADIO_TYPES } radio_type;

/* As evidence spells it; empty for RADIO_UNKNOWN. */
static inline slice radio_text(radio_type type) {
    return (slice){&"  2G3G4G5G"[2 * (size_t)type], type == RADIO_UNKNOWN ? 0 : 2};
}

static inline radio_type radio_of_text(slice text) {
    radio_type type = RADIO_5G;
    while (type != RADIO_UNKNOWN && !slice_equal(text, radio_text(type)))
        type--;
    return type;
}

/* One request or flow. It borrows its texts, which are empty where the row has none. */
typedef struct record {
    slice key;   /* the TAC, which points into `id`, or the --key column */
    slice agent; /* not yet scrubbed */
    slice hint;  /* Sec-CH-UA-Model */
    slice host;  /* as the log spells it: in any case, perhaps with a port, or a whole URL */
    int64_t time;
    imei id; /* its size is 0 when a row has a --key and no IMEI */
    handset_code handset;
    uint16_t row;  /* among the rows that the batch was made from */
    uint8_t radio; /* a radio_type */
} record;

typedef struct record_batch {
    record items[BATCH_ROWS];
    size_t count;
    /* 1 << kind, for each kind of evidence that the source has. `host` and `radio` are set only with theirs.
     */
    unsigned kinds;
    /* Not 0 when the agents point into a dictionary: while one worker sees the same number, the same address
     * and size mean the same text. */
    uint64_t agent_dictionary;
} record_batch;

static inline bool batch_has(const record_batch *self, evidence_kind kind) {
    return self->kinds >> kind & 1;
}
