/* The words of platforms and browsers that User-Agents are built from. None of them is a model. */
#pragma once

#include "recognize/learned/hashes.h"

/* What sent an agent. Where an agent has words of several, the last here wins: Windows Phone poses as
 * Android, and iPhones say "like Mac OS X". */
typedef enum {
    PLATFORM_NONE,
    PLATFORM_MODULE,
    PLATFORM_ROUTER,
    PLATFORM_IOS, /* only the system shows, as in CFNetwork */
    PLATFORM_COMPUTER_SERVICE,
    PLATFORM_COMPUTER,
    PLATFORM_ANDROID_CHECK, /* the connectivity check, which an old Linux desktop could also send */
    PLATFORM_FEATURE_PHONE,
    PLATFORM_IPHONE,
    PLATFORM_IPAD,
    PLATFORM_SYMBIAN,
    PLATFORM_BLACKBERRY,
    PLATFORM_OTHER_PHONE, /* Tizen, webOS, Firefox OS */
    PLATFORM_ANDROID,
    PLATFORM_HARMONY,
    PLATFORM_KAIOS,
    PLATFORM_WINDOWS_PHONE,
    PLATFORMS,
} platform;

/* Platforms in groups that one device never mixes. The first three are those of phones. */
typedef enum {
    SYSTEM_ANDROID,
    SYSTEM_APPLE,
    SYSTEM_OTHER_PHONE,
    PHONE_SYSTEMS,
    SYSTEM_COMPUTER = PHONE_SYSTEMS,
    SYSTEM_ROUTER,
    SYSTEM_MODULE,
    SYSTEMS,
    SYSTEM_NONE = SYSTEMS,
} system_group;

typedef struct platform_facts {
    system_group system;
    const char *family, *os, *type; /* as answers spell them, or NULL */
} platform_facts;

extern const platform_facts platforms[PLATFORMS];

typedef enum {
    ROLE_NONE,
    ROLE_BRAND,
    ROLE_FILLER, /* no name alone, but may be part of one */
    /* The rest end a name. */
    ROLE_SYNTAX,
    ROLE_MODEL_LABEL,
    ROLE_BRAND_LABEL,
    ROLE_ANDROID,
    ROLE_LINUX,
    ROLE_BUILD,
} word_role;

/* A mark after a model's name, as in QX-200_TD and QX-200-Orange. */
typedef enum { TAG_NONE, TAG_MARKET, TAG_OPERATOR } model_tag;

typedef struct meaning {
    uint8_t role, platform;
    bool is_stop_word;
    uint8_t tag; /* a model_tag */
} meaning;

typedef struct vocabulary {
    hash_index keys;
    meaning *meanings;
} vocabulary;

/* False when out of memory. */
bool vocabulary_init(vocabulary *self, const dictionary *stop_words);
void vocabulary_free(vocabulary *self);

/* `key` is the hash of a word's or a name's key. */
static inline meaning vocabulary_find(const vocabulary *self, uint64_t key) {
    uint32_t id = hash_index_find(&self->keys, key);
    return id == NO_ID ? (meaning){0} : self->meanings[id];
}
