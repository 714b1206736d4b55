/* Tells whether two logs are the same, or one is the start of the other, without keeping their text.
 * Repositories store fingerprints: never change how they are made. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

enum { DIGEST_BYTES = 16, MOST_MARKS = 640 };

typedef struct digest {
    unsigned char bytes[DIGEST_BYTES];
} digest;

typedef struct fingerprint {
    digest whole;
    uint64_t size; /* 0 for content that is known by a name */
    bool is_cut;   /* its last line has no ending, and may have grown since */
    /* Two bytes of the digest of each of ever longer starts: at every KiB, then at every sixteenth more.
     * They are too far apart to give away a row. */
    unsigned char marks[2 * MOST_MARKS];
    size_t mark_bytes;
} fingerprint;

void fingerprint_of_name(fingerprint *self, slice name);

typedef struct fingerprinter fingerprinter;

/* It also notes the digests of the starts that have one of these `sizes`, which ascend. */
fingerprinter *fingerprinter_new(const uint64_t *sizes, size_t count);
void fingerprinter_add(fingerprinter *self, slice text);
const fingerprint *fingerprinter_result(fingerprinter *self);
void fingerprinter_free(fingerprinter *self);

/* Whether `shorter` is the start of `longer`. It is sure if `longer` comes with a fingerprinter that noted
 * that size. Otherwise only the marks are compared, and the caller must check what follows the last. */
bool fingerprint_starts(const fingerprint *longer, const fingerprinter *noted, const fingerprint *shorter);
