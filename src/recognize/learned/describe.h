/* Turns a verdict into an answer's words: spelling, brand, family and status. */
#pragma once

#include "recognize/answers.h"
#include "recognize/learned/lore.h"

/* `before` is as for judge. The strings go to `text`. False when out of memory. */
bool describe(const profile *traffic, const lore *known, const verdict *found, const verdict *before,
              arena *text, answer *out);

/* The spelling that most handsets showed in trusted slots. */
const char *commonest_spelling(const profile *traffic, const lore *known, const candidate *name,
                               const verdict *before);

/* Over handsets, between those that show the name and those of all the devices that are this model. */
double pooled_jaccard(const profile *traffic, const lore *known, const candidate *name,
                      const verdict *before);
