/* Whether what a TAC list says of a device is what its traffic shows. */
#pragma once

#include "base/dictionary.h"

/* From the worst that a list can do, so that the best of a TAC's rows is the greatest. */
typedef enum { VERDICT_MISSING, VERDICT_DISAGREES, VERDICT_UNVERIFIED, VERDICT_AGREES } verdict_kind;

typedef struct verdict {
    verdict_kind kind;
    const char *reason;
} verdict;

/* Names that a catalogue gives to one phone. Starts as {0}. */
typedef struct synonyms {
    dictionary pairs, names;
} synonyms;

/* False when out of memory. */
bool synonyms_add(synonyms *self, slice brand, slice model, slice name);
void synonyms_free(synonyms *self);

typedef struct listed_device {
    slice brand;
    const slice *names; /* each may be several, as in "6820a,6820i" or "iPhone 4 (A1332)" */
    size_t name_count;
} listed_device;

/* `model`, `brand` and `family` are the traffic's, and may be empty. */
verdict judge_listing(const synonyms *known, slice model, slice brand, slice family,
                      const listed_device *listed);
