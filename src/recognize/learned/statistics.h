/* What the devices teach one another about agents: which slots hold models, and where each name belongs.
 *
 * Wherever a function takes `before`, that is the verdict which the statistics were given for this device, or
 * NULL. It is taken out again, since a device's own last answer is no evidence for it. */
#pragma once

#include "recognize/learned/verdict.h"

typedef struct slot_statistics {
    float hits, misses; /* distinct models for which it held the model, and something else */
    uint32_t last_device;
} slot_statistics;

typedef struct name_statistics {
    float devices, handsets; /* that clearly are this model */
    float shown_at_home;     /* those handsets that showed it */
    float records_at_home;
    float shown;               /* handsets that showed it, anywhere */
    float strays;              /* devices of another model whose own handsets showed it */
    float spread;              /* devices that showed it */
    float radios[RADIO_TYPES]; /* its devices' handsets, by the device's best radio */
} name_statistics;

typedef struct agent_statistics {
    hash_index slot_ids, name_ids;
    slot_statistics *slots; /* number 0 of each is for those never seen */
    name_statistics *names;
    size_t slot_count, name_count;
    unsigned threads;
    float devices;                 /* that have candidates */
    float class_handsets[CLASSES]; /* of the devices with a clear model */
    bool has_models;               /* there is one */
} agent_statistics;

/* Numbers the profiles' slots and names, and binds them. Only if it `binds_others` later are the large tables
 * of numbers kept. False when out of memory. */
bool statistics_init(agent_statistics *self, profile *profiles, size_t count, bool binds_others,
                     unsigned threads);
void statistics_free(agent_statistics *self);

/* Gives a profile that they were not made from its numbers. It only reads the statistics. */
void statistics_bind(agent_statistics *self, profile *traffic);

/* Forgets the last round's verdicts, and learns from these. */
void statistics_learn(agent_statistics *self, profile *profiles, const verdict *verdicts, size_t count);

/* Starts to fetch from memory what the next two will read. */
void statistics_prefetch(const agent_statistics *self, const profile *traffic);
/* What the other devices say of a name. */
name_statistics statistics_of_name(const agent_statistics *self, const profile *traffic,
                                   const candidate *name, const verdict *before);
/* The chance that a mention's slot holds the model, going by other models. */
float slot_trust(const agent_statistics *self, const mention *where, const candidate *name,
                 const verdict *before);

/* Whether one key holds the other, as "qorexqx200" does "qx200". */
bool candidates_nest(const profile *traffic, const candidate *left, const candidate *right);
float candidate_records(const candidate *self);
