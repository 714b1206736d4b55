/* What the devices teach one another: which slots hold models, and where each name belongs. */
#pragma once

#include "recognize/learned/verdict.h"

typedef struct slot_lore {
    float hits, misses; /* distinct models for which it held the model, and something else */
    uint32_t last_device;
} slot_lore;

typedef struct name_lore {
    float devices, handsets; /* that clearly are this model */
    float shown_at_home;     /* those handsets that showed it */
    float shown;             /* handsets that showed it, anywhere */
    float strays;            /* devices of another model whose own handsets showed it */
    float spread;            /* devices that showed it */
} name_lore;

struct lore {
    hash_index slot_ids, name_ids;
    slot_lore *slots; /* number 0 of each is for those never seen */
    name_lore *names;
    habits usual;
    unsigned threads;
    float devices; /* that have candidates */
};

/* Numbers the profiles' slots and names, and binds them. False when out of memory. */
bool lore_init(lore *self, profile *profiles, size_t count, unsigned threads);
void lore_free(lore *self);

/* Gives a profile that the lore was not made from its numbers. It only reads the lore. */
void lore_bind(lore *self, profile *traffic);

/* Forgets the last round's lessons, and learns this one's. */
void lore_learn(lore *self, profile *profiles, const verdict *verdicts, size_t count);

/* What the other devices say of a name; `before` is as for judge. */
name_lore lore_of_name(const lore *self, const profile *traffic, const candidate *name,
                       const verdict *before);
renown lore_renown(const lore *self, const profile *traffic, const candidate *name, const verdict *before);
/* The chance that a mention's slot holds the model, going by other models. */
float lore_trust(const lore *self, const mention *where, const candidate *name, const verdict *before);

/* Only such verdicts teach. */
static inline bool verdict_is_clear(const verdict *self) {
    return self && self->finding == FINDING_MODEL && self->confidence >= 0.6F;
}
