/* Turns a verdict into an answer: spelling, brand, family and status. */
#pragma once

#include "recognize/answers.h"
#include "recognize/learned/makers.h"

/* A device, with what judge was given and what it gave. */
typedef struct judged {
    const profile *traffic;
    const lore *known;
    const verdict *before;
    verdict found;
} judged;

/* The strings go to `text`. False when out of memory. */
bool describe(const judged *self, const makers *brands, arena *text, answer *out);

/* The spelling that most handsets showed in trusted slots. */
const char *commonest_spelling(const judged *self, const candidate *name);

/* Over handsets, between those that show the name and those of all the devices that are this model. */
double pooled_jaccard(const judged *self, const candidate *name);
