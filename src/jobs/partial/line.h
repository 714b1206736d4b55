/* One line of a partial result, as docs/partial-format.md describes it:
 *
 *     2|GROUP|KIND|NAME <TAB> COUNT|MORE...;
 *
 * Lines are printable ASCII, so no engine's character set can harm them. */
#pragma once

#include "model/record.h"

#include <tacit/core.h>

/* Within a group, the kind that a join needs first has the name that sorts first. */
typedef enum {
    LINE_SKIPPED, /* rows that were skipped for the reason in `name` */
    LINE_KEYED,   /* records that were grouped by --key, not by TAC */
    LINE_DEVICE,  /* a device's records, times and handsets */
    LINE_AGENT,   /* a device's records and handsets that show the agent in `name` */
    LINE_HINT,    /* these three likewise, in the order of evidence_kind */
    LINE_HOST,
    LINE_RADIO,
    LINE_TOTAL,  /* as a device, in the paper's chain, where its count is n(t) */
    LINE_WORD,   /* n(t,k), by device */
    LINE_COUNT,  /* n(k) */
    LINE_PAIR,   /* n(t,k) and n(t), by keyword */
    LINE_SCORE,  /* n(t,k), n(t) and n(k), by device */
    LINE_CENTRE, /* where a cluster is and was, for a pass over the points from number `count` on */
    LINE_POINTS, /* `count` points of a window */
    LINE_SUM,    /* what a cluster's `count` points add up to */
    LINE_KINDS
} line_kind;

static inline bool is_sighting(line_kind kind) {
    return kind >= LINE_AGENT && kind <= LINE_RADIO;
}

/* A sum's payload starts so. The sum of the points follows, and then the farthest point. */
typedef struct cluster_sum {
    double moved, cost;
    double farthest, farthest_number; /* its squared distance, and its number in the stream */
} cluster_sum;

typedef struct partial_line {
    line_kind kind;
    slice group, name;
    uint64_t count;
    uint64_t device_records;       /* n(t), of a pair or a score */
    uint64_t word_records;         /* n(k), of a score */
    int64_t first_seen, last_seen; /* of a device */
    handset_set handsets;          /* of a device or a sighting */
    /* A device or an agent as version 1 wrote it, which stays so: its agent has `sample` for its handsets. */
    bool is_first_version;
    sketch sample;
    /* Of the kinds of K-means: the group as a number, and bytes that are aligned for doubles. */
    uint64_t number;
    void *payload;
    size_t payload_size;
} partial_line;

/* Holds what a parsed line points to. Starts as {0}. */
typedef struct line_parser {
    partial_line line;
    slice key; /* as written, after the version; it points into the text */
    buffer fields, decoded;
} line_parser;

/* `text` has no line ending. The result lasts until the next call. */
bool line_parse(line_parser *self, slice text, tacit_error **error);
void line_parser_free(line_parser *self);

/* Adds the value of `other`, which has the same key. */
bool line_merge(partial_line *self, const partial_line *other, tacit_error **error);
/* Adds counts, and fails past 2^63. */
bool count_add(uint64_t *sum, uint64_t more, tacit_error **error);

/* The caller sets the first two fields and zeroes the rest. */
typedef struct line_writer {
    tacit_writer *write;
    void *context;
    buffer text, codes;
    uint64_t lines;
} line_writer;

bool line_write(line_writer *self, const partial_line *line, tacit_error **error);
bool line_writer_flush(line_writer *self, tacit_error **error);
void line_writer_free(line_writer *self);
