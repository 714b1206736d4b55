/* What a method concludes from evidence. */
#pragma once

#include "base/memory.h"
#include "model/answer.h"
#include "recognize/evidence.h"

/* A name that was considered for the device to explain. */
typedef struct contender {
    const char *name;
    double handsets; /* that showed it */
    uint64_t records;
    double jaccard, score;
    const char *slots; /* where it stood in agents, one a line, as "Android #; <here> Build/"; or NULL */
} contender;

/* Where the method has an answer's values from, in words that follow "from"; NULL where it does not say. */
typedef struct value_sources {
    const char *brand, *family, *type;
} value_sources;

typedef struct answers {
    const device *devices; /* the evidence's */
    answer *items;         /* one for each device */
    size_t count;
    unsigned rounds; /* iterations that the method took */

    /* Only for method_settings.explain. */
    contender *contenders; /* best first, in `text` */
    size_t contender_count;
    const char *reason; /* a sentence on why the answer is what it is */
    value_sources sources;
    const char *maker_hosts; /* some that it called of its likeliest brand's, with commas between; or NULL */

    arena text; /* holds the strings */
} answers;

void answers_free(answers *self);
