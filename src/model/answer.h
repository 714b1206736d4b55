/* What is concluded about one device. */
#pragma once

#include <stdbool.h>

typedef enum {
    STATUS_UNKNOWN,
    STATUS_MODEL,
    STATUS_MANUAL,
    STATUS_FAMILY,
    STATUS_MIXED,
    STATUS_BOGUS,
} answer_status;

typedef struct answer {
    const char *model, *brand, *family; /* NULL when not known */
    bool brand_is_inferred;             /* from hosts, a code prefix or other devices: no agent spells it */
    answer_status status;
    double confidence, jaccard; /* NaN when there is none */
    /* The device's attributes as the traffic shows them, spelt as they are printed; NULL when not known. */
    const char *type, *os, *radio, *volte;
    const char *runner_up; /* the best other model, or NULL */
    const char *reason;    /* a sentence on why the answer is what it is */
} answer;

const char *answer_status_name(answer_status status);
