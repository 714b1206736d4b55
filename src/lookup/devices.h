/* A repository's answers in memory, with the catalogues' columns beside them. Once open it never changes. */
#pragma once

#include "base/dictionary.h"
#include "model/imei.h"
#include "store/repository.h"

#include <tacit/analysis.h>

/* The answer's columns; the catalogues' follow. */
enum {
    CELL_TAC,
    CELL_MODEL,
    CELL_BRAND,
    CELL_FAMILY,
    CELL_STATUS,
    CELL_CONFIDENCE,
    CELL_JACCARD,
    CELL_HANDSETS,
    CELL_RECORDS,
    ANSWER_CELLS
};

/* The first rows stand for devices that the repository lacks, and have no TAC. */
enum { ROW_NO_DEVICE, ROW_UNKNOWN, ROW_BOGUS, FIRST_DEVICE_ROW };

typedef struct tac_slot {
    uint32_t tac, row; /* row 0 is a free slot */
} tac_slot;

struct tacit_devices {
    GPtrArray *names; /* of the columns */
    bool keys_are_tacs;
    dictionary keys; /* a key's id is its row less FIRST_DEVICE_ROW */
    size_t rows;
    const char **cells;
    size_t cell_capacity;
    dictionary texts; /* what the cells point to */

    /* The keys again, when they are TACs, in a table small enough to stay in the cache. */
    tac_slot *slots;
    unsigned slot_bits;
    uint64_t multiplier; /* random, since handsets choose their TACs */
};

static inline const char **devices_row(const tacit_devices *self, size_t row) {
    return self->cells + row * self->names->len;
}

static inline size_t devices_find(const tacit_devices *self, slice key) {
    uint32_t id = dictionary_find(&self->keys, key);
    return id != NO_ID                                ? id + FIRST_DEVICE_ROW
           : self->keys_are_tacs && tac_is_bogus(key) ? ROW_BOGUS
                                                      : ROW_UNKNOWN;
}

/* The same, quicker, once they are loaded. If keys are TACs, `key` must be 8 digits. */
size_t devices_find_parsed(const tacit_devices *self, slice key);

/* By name, give or take case and punctuation; -1 when there is none. */
int devices_column(const tacit_devices *self, const char *name);
/* The same for a name that a user gave to --FLAG. The error lists the columns. */
bool devices_resolve(const tacit_devices *self, const char *flag, const char *name, int *column,
                     tacit_error **error);
/* Fails unless the option `key` is given exactly when the repository was learned with it. */
bool devices_check_key(const tacit_devices *self, const tacit_options *options, tacit_error **error);

/* Whether the column holds numbers. */
static inline bool devices_is_number(size_t column) {
    return column >= CELL_CONFIDENCE && column < ANSWER_CELLS;
}

/* Inside a transaction. Takes the TACs in `wanted`, perhaps with others; for NULL, every TAC that was seen
 * and, if `with_unseen`, those that only a catalogue has. */
tacit_devices *devices_load(repository *store, const dictionary *wanted, bool with_unseen,
                            tacit_error **error);

/* For loading. These are false or NO_ID when out of memory. Columns are added before any row. */

tacit_devices *devices_new(void);
/* The key's row, which is new and has the status unknown or bogus unless it was there. */
uint32_t devices_add(tacit_devices *self, slice key);
bool devices_add_placeholders(tacit_devices *self);
bool devices_index(tacit_devices *self);
bool devices_set(tacit_devices *self, size_t row, size_t column, slice text);
