/* The words of platforms and browsers that User-Agents are built from. None of them is a model. */
#pragma once

#include "recognize/learned/hashes.h"

/* Where an agent has words of several, the last here is its platform: Windows Phone poses as Android, and
 * iPhones say "like Mac OS X". */
typedef enum {
    PLATFORM_NONE,
    PLATFORM_IOS, /* only the system shows, as in CFNetwork */
    PLATFORM_COMPUTER,
    PLATFORM_FEATURE_PHONE,
    PLATFORM_IPHONE,
    PLATFORM_IPAD,
    PLATFORM_SYMBIAN,
    PLATFORM_BLACKBERRY,
    PLATFORM_ANDROID,
    PLATFORM_KAIOS,
    PLATFORM_WINDOWS_PHONE,
    PLATFORMS,
} platform;

/* The `family` of answers, or NULL. */
const char *platform_family(platform which);

typedef enum {
    ROLE_NONE,
    ROLE_BRAND,
    ROLE_FILLER, /* no name alone, but may be part of one */
    /* The rest end a name. */
    ROLE_GRAMMAR,
    ROLE_MODEL_LABEL,
    ROLE_BRAND_LABEL,
    ROLE_ANDROID,
    ROLE_LINUX,
    ROLE_BUILD,
    ROLE_IMS,
} word_role;

typedef struct meaning {
    uint8_t role, platform;
    bool is_stop_word;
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
