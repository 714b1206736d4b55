/* Learns brands from what stands just before models: "NokiaE66", "Qorex QX-200", "qorex; QX-200". */
#pragma once

#include "recognize/learned/lore.h"

typedef struct maker_lore {
    float shown, leading; /* devices where it stood before the model, and where nothing did more often */
} maker_lore;

typedef struct makers {
    hash_index ids;
    maker_lore *items;
} makers;

/* False when out of memory. Free it either way. */
bool makers_learn(makers *self, const lore *known, const profile *profiles, const verdict *verdicts,
                  const verdict *before, size_t count);
void makers_free(makers *self);

/* The brand of a model, or an empty text. `before` is as for judge. */
slice makers_brand(const makers *self, const lore *known, const profile *traffic, const candidate *model,
                   const verdict *before);
