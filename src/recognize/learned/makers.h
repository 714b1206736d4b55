/* A model's brand: from what stands just before it ("NokiaE66", "qorex; QX-200"), or from its product line.
 */
#pragma once

#include "recognize/learned/statistics.h"

typedef struct maker_statistics {
    float shown, leading; /* models before which it stood, and before which nothing stood more often */
} maker_statistics;

typedef struct makers {
    hash_index ids;
    maker_statistics *items;
} makers;

/* For this many devices. False when out of memory; free it either way. */
bool makers_init(makers *self, size_t count);
void makers_free(makers *self);

/* Forgets the last round. The verdicts are those that `known` has learned from. */
void makers_learn(makers *self, const agent_statistics *known, const profile *profiles,
                  const verdict *verdicts, size_t count);

typedef enum { BRAND_FROM_NOWHERE, BRAND_FROM_AGENTS, BRAND_FROM_NAME, BRAND_FROM_PRODUCT_LINE } brand_source;

typedef struct found_brand {
    slice name; /* empty when not known; it points into the profile or a table */
    brand_source source;
} found_brand;

found_brand makers_brand(const makers *self, const agent_statistics *known, const profile *traffic,
                         const candidate *model, const verdict *before);

/* The spelling that most handsets showed in trusted slots. */
const char *commonest_spelling(const agent_statistics *known, const profile *traffic, const candidate *name,
                               const verdict *before);
