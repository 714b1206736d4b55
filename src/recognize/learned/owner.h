/* Weighs whose device this is: one of the named models', an unnamed phone's, or a router's. */
#pragma once

#include "recognize/learned/claims.h"
#include "recognize/learned/habits.h"

/* What other devices say of a claim's model. */
typedef struct renown {
    float share;          /* of all handsets */
    float usual;          /* as for habits_add_phone */
    float named, unnamed; /* its handsets that do and do not name it, scaled down to a few */
} renown;

typedef struct ownership {
    const claim *likeliest; /* or NULL */
    float chance, router_chance;
    voter_set shared;          /* voters that carry other devices' traffic */
    scene scenes[MOST_VOTERS]; /* under the likelier of that claim and a router */
} ownership;

/* `renowns` has one for each claim. */
ownership find_owner(const profile *traffic, const claims *named, const renown *renowns, const habits *usual);
