/* The phrases of one agent that could be a model's name, each with the slot that it stands in. */
#pragma once

#include "recognize/learned/agent/grammars.h"

enum { MOST_PHRASES = 96, MOST_NAME_WORDS = 8, MOST_NAME_BYTES = 80 };

typedef enum {
    SLOT_BROAD,  /* the last platform word, the punctuation since, and the words cut from the field */
    SLOT_NARROW, /* the same in one app, between the same words */
    SLOT_HEAD,   /* that, for phrases with this first word; or 0 */
    SLOT_TAIL,   /* or this last word */
    SLOT_LEVELS,
} slot_level;

typedef struct phrase {
    span words;
    slice key;                   /* less well-known brands */
    uint64_t hash;               /* of the key */
    slice spelling;              /* as the agent has it */
    slice maker;                 /* what stands where a brand might; or empty */
    uint32_t slots[SLOT_LEVELS]; /* hashes */
    cue cue;
    bool runs_on; /* past its code, where nothing marks its end */
} phrase;

/* What does not change from agent to agent. Any number of threads may share it. */
typedef struct agent_parser {
    vocabulary words;
    grammar_set *grammars;
} agent_parser;

/* False when out of memory. Free it either way. */
bool agent_parser_init(agent_parser *self, const dictionary *stop_words);
void agent_parser_free(agent_parser *self);

/* What an agent says of its device, besides names. */
typedef struct agent_traits {
    const char *brand; /* that its form gives away, or NULL */
    uint8_t platform;
    uint8_t version; /* as system_version gives it */
    bool is_ims;
    bool is_phone_browser, is_tablet_browser; /* Android's browsers say "Mobile" only on phones */
} agent_traits;

/* Its slices last until the next agent is parsed into it. */
typedef struct parsed_agent {
    const agent_parser *parser;
    agent_traits traits;
    word_list words;
    phrase phrases[MOST_PHRASES];
    size_t count;
    char apple_key[MOST_NAME_BYTES];
} parsed_agent;

void agent_parse(parsed_agent *self, slice agent, const agent_parser *parser);
/* For the value of Sec-CH-UA-Model. */
void hint_parse(parsed_agent *self, slice hint, const agent_parser *parser);
