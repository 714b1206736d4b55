/* What the coordinates of points stand for. The first input, or a saved model, decides; later inputs must
 * fit. */
#pragma once

#include "stream/points/topics.h"

typedef enum { SPACE_UNKNOWN, SPACE_COLUMNS, SPACE_SVMLIGHT, SPACE_TERMS, SPACE_TOPICS } space_kind;

/* Starts as {0}. */
typedef struct point_space {
    space_kind kind;
    size_t dimensions; /* of columns */
    char **names;      /* of columns, ended by NULL; or NULL */
    bool from_zero;    /* svmlight used index 0, so centroids start there */
    topics subjects;
} point_space;

const char *space_kind_name(space_kind kind);
void space_free(point_space *self);
