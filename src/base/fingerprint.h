/* Tells whether two logs are the same, or one is the start of the other, without keeping their text.
 * Where the first line ends with a carriage return, those don't count.
 * Repositories store fingerprints: never change how they are made. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

enum { DIGEST_BYTES = 16, MARK_BYTES = 2, MOST_MARKS = 640, FIRST_MARK = 1024 };

typedef struct digest {
    unsigned char bytes[DIGEST_BYTES];
} digest;

digest digest_of(slice bytes);

static inline slice digest_bytes(const digest *self) {
    return (slice){(const char *)self->bytes, DIGEST_BYTES};
}

static inline bool digest_equal(const digest *left, const digest *right) {
    return !memcmp(left, right, sizeof *left);
}

typedef struct fingerprint {
    digest whole;
    uint64_t size; /* 0 for content that is only ever compared whole */
    bool is_cut;   /* its last line has no ending, and may have grown since */
    /* Two bytes of the digest of each of ever longer starts: at every KiB, then at every sixteenth more.
     * They are too far apart to give away a row. */
    unsigned char marks[MARK_BYTES * MOST_MARKS];
    size_t mark_bytes;
} fingerprint;

/* How many of their first marks agree. */
size_t fingerprint_common_marks(const fingerprint *left, const fingerprint *right);

/* The sizes of logs that a new one may start with. Starts as {0}. */
typedef struct known_starts {
    GArray *entries;
    bool with_returns; /* some were fingerprinted by version 1, for which carriage returns counted */
} known_starts;

/* Add them all, then sort. */
void known_starts_add(known_starts *self, const unsigned char first_mark[MARK_BYTES], uint64_t size);
void known_starts_sort(known_starts *self);
void known_starts_free(known_starts *self);

typedef struct fingerprinter fingerprinter;

/* It borrows `starts`, which may be NULL. */
fingerprinter *fingerprinter_new(const known_starts *starts);
void fingerprinter_add(fingerprinter *self, slice text);
/* Of the text so far. */
const fingerprint *fingerprinter_result(fingerprinter *self);
void fingerprinter_free(fingerprinter *self);

/* These four take no further text. */
fingerprinter *fingerprinter_of(const fingerprint *stored);
fingerprinter *fingerprinter_of_name(slice name);
/* For content of `size` bytes that a sample of it tells from any other. */
fingerprinter *fingerprinter_of_sample(slice sample, uint64_t size);
/* For a binary file: its size, and its first and last MiB, which hold Parquet's index of every column. NULL
 * unless it is a regular file that can be read. */
fingerprinter *fingerprinter_of_file(const char *path);

/* The same text as version 1 saw it, if the known starts ask for that and it differs; else NULL. */
fingerprinter *fingerprinter_with_returns(const fingerprinter *self);
/* The text up to the first mark. */
slice fingerprinter_opening(const fingerprinter *self);

typedef enum { STARTS_OTHERWISE, STARTS_ALIKE, STARTS_SURELY } start_match;

/* Whether its text starts with a shorter one. Unless that is among the known starts, or below the first mark,
 * only the marks can be compared, and the caller must check what follows the last. */
start_match fingerprinter_starts_with(const fingerprinter *self, const fingerprint *shorter);
