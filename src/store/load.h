/* A load, and a draft of one that is yet to be stored. */
#pragma once

#include "base/fingerprint.h"
#include "store/parts.h"

enum { LOAD_LABEL_SIZE = 200 };

typedef struct load {
    int64_t id;     /* 0 for none; never used twice in one repository */
    int64_t loaded; /* when it was last added to */
    uint64_t records;
    int64_t first_seen, last_seen;
    int64_t origin;   /* the repository that first had it */
    uint64_t reading; /* a hash of the columns that it was read from; 0 if unknown */
    uint64_t
        summary;   /* a hash of its evidence, so the same for its rows in any order or format; 0 if unknown */
    bool is_named; /* by the user; its first fingerprint is then that of the name */
    bool is_table; /* its rows came with no text to know them by */
    bool is_legacy;              /* see legacy.h */
    uint64_t lacked_bytes;       /* at the start of its text: a stream brought only the rows after them */
    char label[LOAD_LABEL_SIZE]; /* "NAME, loaded on DATE" */
} load;

typedef struct load_draft {
    load facts;
    char *name;
    GPtrArray *fingerprinters;

    /* Its evidence is in one of these three. */
    evidence *seen; /* borrowed */
    packed_evidence packed;
    repository *holder; /* under facts.id */

    bool is_deferred; /* whoever inserts it will give the load `seen` as its part */
    size_t weight;    /* about the bytes of `seen` once it is encoded */
} load_draft;

/* It takes `name` as it is to be shown, but masks identities in it. */
load_draft *load_draft_new(const char *name);
/* Gives it evidence, and the facts that follow from that. */
bool load_draft_fill(load_draft *self, evidence *seen, tacit_error **error);
/* Afterwards it no longer needs that evidence. */
bool load_draft_pack(load_draft *self, tacit_error **error);
/* Takes over the fingerprinter, which may be NULL. */
void load_draft_identify(load_draft *self, fingerprinter *by);
/* Adds its evidence or, of a load from version 1, only its records, to `into`. */
bool load_draft_read(const load_draft *self, evidence *into, tacit_error **error);
void load_draft_free(load_draft *self);

/* For a query that selects these columns first. */
#define LOAD_COLUMNS                                                                                         \
    "id, loaded, records, first_seen, last_seen, origin, reading, summary, is_named, is_table, is_legacy,"   \
    " lacked_bytes, substr(name, -40) || ', loaded on ' || date(loaded / 1000000, 'unixepoch')"
/* The same for these, which stand anywhere. */
#define FINGERPRINT_COLUMNS "digest, size, marks, is_cut"
enum { LOAD_WIDTH = 13 };

struct sqlite3_stmt;
load load_of_row(struct sqlite3_stmt *row);
void fingerprint_of_row(struct sqlite3_stmt *row, int column, fingerprint *out);
/* A draft that stands for a stored load. */
load_draft *load_draft_of(repository *holder, int64_t id, tacit_error **error);
