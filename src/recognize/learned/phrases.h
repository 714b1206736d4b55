/* The phrases of one agent that could be a model's name, each with the slot that it stands in. */
#pragma once

#include "recognize/learned/brands.h"
#include "recognize/learned/words.h"

enum { MOST_PHRASES = 96, MOST_NAME_WORDS = 8, MOST_NAME_BYTES = 80, SLOT_LEVELS = 3 };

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

/* Words from `first` up to `end`. */
typedef struct span {
    size_t first, end;
} span;

typedef struct phrase {
    span words;
    slice key;      /* less well-known brands */
    slice spelling; /* as the agent has it */
    slice maker;    /* what stands where a brand might; or empty */
    /* Hashes of its slot, ever narrower. First the last platform word, the punctuation since and the words
     * cut from the field; then in this app, beside these words; then starting with this word, or 0. */
    uint32_t slots[SLOT_LEVELS];
    cue cue;
} phrase;

typedef struct reading {
    sentence words;
    phrase phrases[MOST_PHRASES];
    size_t count;
    char hint_key[KEY_GROWTH * MOST_NAME_BYTES];
} reading;

void reading_fill(reading *self, slice agent, const vocabulary *known);
