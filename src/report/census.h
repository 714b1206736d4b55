/* A repository's answers, busiest first, and their totals: what every part of its page draws on. */
#pragma once

#include "base/memory.h"
#include "store/repository.h"

typedef enum { BY_RECORDS, BY_HANDSETS, BY_KEYS, WEIGHTS } weight;

typedef struct status_wording {
    const char *name, *label, *meaning;
} status_wording;

/* Those that know the model come first. */
enum { RECOGNISED_STATUSES = 2, FAMILY_ONLY = 2, NOT_KNOWN = 4, STATUSES = 6 };
extern const status_wording status_wordings[STATUSES];

typedef struct census_row {
    /* "" when not known. `name` is what a catalogue calls the model. */
    const char *key, *model, *name, *brand, *family;
    int status;        /* in status_wordings */
    double confidence; /* NaN when there is none */
    double weights[WEIGHTS];
    const char *first_seen, *last_seen;
    /* How it differs from before the last updates: "new", "changed" or "". */
    const char *change, *old_model;
    int old_status;
} census_row;

typedef struct census {
    census_row *rows;
    size_t count, capacity;
    double totals[WEIGHTS], recognised[WEIGHTS], by_status[STATUSES][WEIGHTS];
    weight ranking;                         /* handsets or, when every serial was masked, records */
    const char *noun;                       /* "TAC", or "key" */
    int64_t updates;                        /* that `change` spans */
    bool spans_history;                     /* there was no update before them */
    int64_t updated, first_seen, last_seen; /* times; 0 when not known */
    arena text;
} census;

typedef struct census_request {
    repository *store; /* inside a transaction */
    int64_t updates;   /* "new" and "changed" span this many */
    /* What a catalogue calls the key's device, or "". It outlives the census. */
    const char *(*name_of)(void *context, slice key);
    void *context;
} census_request;

/* Free it whether or not this succeeds. */
bool census_read(census *self, const census_request *request, tacit_error **error);
void census_free(census *self);

static inline bool is_recognised(const census_row *row) {
    return row->status < RECOGNISED_STATUSES;
}
