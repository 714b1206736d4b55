/* Decides which stored loads hold the same rows as a draft, and which of them is to stay. It changes nothing.
 * docs/repository.md has the rules as users meet them. */
#pragma once

#include "store/load.h"

/* Starts as {0}. */
typedef struct overlaps {
    load holder;        /* it has the draft's rows, which need no adding; its id is 0 when none has */
    GArray *superseded; /* loads whose place the draft takes; NULL for none */
    bool is_growth;     /* the first of them is the draft's start */
    load doubtful;      /* it seems to share rows with the draft, but neither can go */
} overlaps;

/* If `store` holds the draft, that is not compared with itself. Free `out` whether or not this succeeds. */
bool overlaps_find(repository *store, const load_draft *draft, overlaps *out, tacit_error **error);
void overlaps_free(overlaps *self);

/* What a longer copy finds a text by, in the column `start`. It lies in `storage` or the fingerprinter. */
slice overlaps_start_of(fingerprinter *text, digest *storage);

typedef enum { START_ABSENT, START_LOADED, START_IN_LONGER } start_fate;

/* Whether a load is exactly this text, and then which, or else seems to go on from it. */
bool overlaps_find_start(repository *store, const fingerprint *start, start_fate *fate, load *loaded,
                         tacit_error **error);
