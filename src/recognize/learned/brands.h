/* A short list of well-known makers. It only helps: other brands are learned from the traffic. */
#pragma once

#include "base/slice.h"

typedef enum {
    BRAND_PLAIN,
    BRAND_TAG,      /* put before a model's name, but no part of it: MOT-V3, SAMSUNG SM-T332 */
    BRAND_OPERATOR, /* a tag too, of a network that sold makers' handsets under its own name */
    BRAND_SOFTWARE, /* more often starts the name of an app */
} brand_kind;

typedef struct known_brand {
    char key[14]; /* as name_key spells it */
    const char *name;
    brand_kind kind;
} known_brand;

/* Sorted by key. A maker with several spellings has several entries. */
extern const known_brand known_brands[];
extern const size_t known_brand_count;

/* The longest brand that the key starts with, or NULL. */
const known_brand *brand_leading(slice key);

static inline bool brand_is_tag(const known_brand *self) {
    return self->kind == BRAND_TAG || self->kind == BRAND_OPERATOR;
}
