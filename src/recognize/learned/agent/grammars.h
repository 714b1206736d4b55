/* The fixed forms in which systems, modems and IMS clients announce a device. Each is one row of a table. */
#pragma once

#include "recognize/learned/agent/cues.h"

typedef enum {
    FORM_IMS = 1,         /* a VoLTE registration, which only the SIM's own device can send */
    FORM_WHOLE = 2,       /* nothing else in the agent could be a model */
    FORM_FIRMWARE = 4,    /* hyphens join the firmware to the model */
    FORM_KNOWN_BRAND = 8, /* too loose to trust unless the brand is well known */
} form_flags;

typedef struct grammar {
    const char *example;
    const char *trigger; /* what some word's key starts with; NULL for any agent that shows no platform */
    const char *pattern; /* PCRE, with the optional groups `model` and `brand` */
    platform platform;   /* PLATFORM_NONE leaves it to the agent's words */
    unsigned flags;
    const char *brand; /* that the form itself gives away, or NULL */
} grammar;

extern const grammar grammars[];
extern const size_t grammar_count;

/* The compiled patterns. Any number of threads may match at once. */
typedef struct grammar_set grammar_set;

grammar_set *grammar_set_new(void);
void grammar_set_free(grammar_set *self);

typedef struct grammar_match {
    const grammar *form; /* NULL when none fits */
    span model;          /* may be empty */
    slice brand;
} grammar_match;

/* The first row that fits. */
grammar_match grammars_match(grammar_set *self, const word_list *agent);

/* A quick test that most agents fail, and that every row with FORM_IMS must pass. */
bool agent_may_be_ims(slice agent);
