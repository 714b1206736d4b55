/* Each TAC's answer beside the truth. */
#pragma once

#include "base/dictionary.h"

#include <tacit/core.h>

typedef struct mark {
    const char *tac, *answer, *truth, *kind; /* the last three may be "" */
    double confidence;                       /* NaN when there is none */
    double records;
    bool is_listed, is_right;
    bool can_be_named; /* it has a model, and the traffic may have shown it */
} mark;

/* Starts as {0}. */
typedef struct marks {
    dictionary tacs;
    mark *items; /* by the TAC's id */
    size_t capacity;
    size_t unseen; /* rows of the truth whose TAC has no answer */
    arena text;
} marks;

bool marks_read_answers(marks *self, const char *path, const tacit_options *options, tacit_error **error);
/* A TAC may have several rows, and any of them can make its answer right. */
bool marks_read_truth(marks *self, const char *path, const tacit_options *options, tacit_error **error);
void marks_free(marks *self);
