/* Turns a verdict into an answer: the model's spelling, the device's attributes, and the reason. */
#pragma once

#include "recognize/answers.h"
#include "recognize/learned/judge.h"

/* A device, with what judge was given and what it gave. */
typedef struct judged {
    const profile *traffic;
    const knowledge *known;
    const verdict *before;
    verdict found;
} judged;

enum { LONGEST_REASON = 512, LONGEST_OS = 32 };

/* The answer points into this, and into the profile. */
typedef struct description {
    answer said;
    value_sources sources;
    char brand[KEY_GROWTH * MOST_NAME_BYTES], os[LONGEST_OS], reason[LONGEST_REASON];
} description;

void describe(const judged *self, description *out);

/* Over handsets, between those that show the name and those of all the devices that are this model. */
double pooled_jaccard(const judged *self, const candidate *name);
