/* The phrases of one agent that could be a model's name, each with the slot that it stands in. */
#pragma once

#include "recognize/learned/brands.h"
#include "recognize/learned/words.h"

enum { MOST_PHRASES = 96, MOST_NAME_WORDS = 8, MOST_NAME_BYTES = 80 };

typedef enum {
    SLOT_BROAD,  /* the last platform word, the punctuation since, and the words cut from the field */
    SLOT_NARROW, /* the same in one app, between the same words */
    SLOT_HEAD,   /* that, for phrases with this first word; or 0 */
    SLOT_TAIL,   /* or this last word */
    SLOT_LEVELS,
} slot_level;

/* What suggests, before any statistics, that a phrase is a model. Weakest first. */
typedef enum {
    CUE_PART,     /* some words of a field */
    CUE_WORDS,    /* a whole field */
    CUE_CODE,     /* a whole field of letters and digits */
    CUE_PRODUCT,  /* the first product, where feature phones name themselves */
    CUE_BRANDED,  /* after a well-known brand */
    CUE_LABELLED, /* after "model" or the like, or in an IMS agent */
    CUE_ANDROID,  /* Android's usual slot */
    CUE_APPLE,    /* iPhone14,2 */
    CUE_HINT,     /* Sec-CH-UA-Model */
    CUES,
} cue;

typedef struct phrase {
    span words;
    slice key;                   /* less well-known brands */
    uint64_t hash;               /* of the key */
    slice spelling;              /* as the agent has it */
    slice maker;                 /* what stands where a brand might; or empty */
    uint32_t slots[SLOT_LEVELS]; /* hashes */
    cue cue;
} phrase;

typedef struct reading {
    const vocabulary *known;
    sentence words;
    phrase phrases[MOST_PHRASES];
    size_t count;
    char hint_key[KEY_GROWTH * MOST_NAME_BYTES];
} reading;

void reading_fill(reading *self, slice agent, const vocabulary *known);
