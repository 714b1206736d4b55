/* A repository's devices, busiest first, with their totals and changes: what every part of its page draws on.
 */
#pragma once

#include "lookup/devices.h"

typedef enum { BY_RECORDS, BY_HANDSETS, BY_KEYS, WEIGHTS } weight;

typedef struct status_wording {
    const char *name, *label, *meaning;
} status_wording;

/* Those that know the model come first. */
enum { RECOGNISED_STATUSES = 2, FAMILY_ONLY = 2, NOT_KNOWN = 4, STATUSES = 6, NO_STATUS = -1 };
extern const status_wording status_wordings[STATUSES];

/* The recognised devices whose confidence is at least `from`, and below the band before. */
typedef struct confidence_band {
    const char *name, *label, *range;
    double from;
} confidence_band;

enum { BANDS = 5, NO_BAND = -1 };
extern const confidence_band confidence_bands[BANDS];

typedef enum { UNCHANGED, CHANGE_NEW, CHANGE_OTHER_ANSWER, CHANGE_REMOVED } change_kind;

typedef struct past_answer {
    int64_t update;
    const char *model;
    int status; /* NO_STATUS while the repository lacks the key */
} past_answer;

typedef struct census_row {
    size_t device; /* its row among the devices */
    const char *key, *model;
    int status, band; /* in status_wordings and confidence_bands */
    double weights[WEIGHTS];
    size_t first_past, past_count; /* in the census's `past`, oldest first */
    change_kind change;            /* since the baseline, */
    past_answer before;            /* at which it had this */
} census_row;

typedef struct census {
    tacit_devices *devices;
    census_row *rows; /* `count` that were seen, and then `removed` that no longer are */
    size_t count, removed, capacity;
    past_answer *past;
    size_t past_count, past_capacity;
    double totals[WEIGHTS], recognised[WEIGHTS], by_status[STATUSES][WEIGHTS];
    weight ranking;                /* handsets or, when every serial was masked, records */
    const char *noun;              /* "TAC", or "key" */
    GArray *updates;               /* their times */
    int64_t baseline;              /* the update that changes are measured from; 0 for the beginning */
    int64_t first_seen, last_seen; /* NO_TIME when not known */
    arena text;
} census;

/* Inside a transaction. Free it whether or not this succeeds. */
bool census_read(census *self, repository *store, int64_t baseline, tacit_error **error);
void census_free(census *self);

static inline const char *census_cell(const census *self, const census_row *row, int column) {
    return devices_cell(self->devices, row->device, column);
}

static inline bool is_recognised(const census_row *row) {
    return row->status == 0 || (row->status < RECOGNISED_STATUSES && *row->model);
}

static inline bool is_unnamed(const census *self, const census_row *row) {
    return (row->status == FAMILY_ONLY || row->status == NOT_KNOWN) && !*census_cell(self, row, COLUMN_NAME);
}
