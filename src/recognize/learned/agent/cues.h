/* The conventions that mark a part of an agent as a model, before anything is learned. */
#pragma once

#include "recognize/learned/agent/words.h"
#include "recognize/learned/brands.h"

/* Weakest first. priors.c gives each its trust. */
typedef enum {
    CUE_PART,     /* some words of a field */
    CUE_WORDS,    /* a whole field */
    CUE_CODE,     /* a whole field of letters and digits */
    CUE_PRODUCT,  /* the first product, where feature phones name themselves */
    CUE_BRANDED,  /* after a well-known brand, or in a maker's product line */
    CUE_LABELLED, /* after "model" or the like */
    CUE_GRAMMAR,  /* where a row of grammars.c has it */
    CUE_ANDROID,  /* Android's usual slot */
    CUE_APPLE,    /* iPhone14,2 */
    CUE_HINT,     /* Sec-CH-UA-Model */
    CUES,
} cue;

/* Android's usual slot, as in "Android 14; en-gb; QX-200 Build/". Empty when the agent has none. */
span android_field(const word_list *agent);

/* The cue of any other field, and the words of it that the cue points to. */
cue field_cue(const word_list *agent, span field, span *name);

/* The well-known brand that the words start with, or NULL. */
const known_brand *leading_brand(const word_list *agent, span words);

bool is_language_tag(const word_list *agent, span field);
bool is_apple_identifier(const word_list *agent, size_t index);
