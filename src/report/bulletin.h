/* The latest TACs that the stages of `watch` listed under one name. */
#pragma once

#include "base/memory.h"

#include <json.h>

typedef enum { BULLETIN_NEW, BULLETIN_DISAGREEING, BULLETINS } bulletin_kind;

enum { BULLETIN_ITEMS = 10 };

/* Starts as {0}. */
typedef struct bulletin {
    json_object *items[BULLETIN_ITEMS]; /* a ring */
    double stages[BULLETIN_ITEMS];
    uint64_t count; /* ever listed */
    bool is_used;
} bulletin;

void bulletin_add(bulletin *self, bulletin_kind kind, json_object *stage);
/* Nothing unless the stages had such a list. */
void bulletin_write(buffer *out, const bulletin *self, bulletin_kind kind);
void bulletin_free(bulletin *self);
