/* The words of platforms and browsers that User-Agents are built from. None of them is a model. */
#pragma once

#include "base/digits.h"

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

enum { VOCABULARY_BITS = 14, SEVERAL_WORDS = UINT16_MAX, KEY_PADDING = 16 };

typedef struct vocabulary {
    hash_index keys;
    struct vocabulary_entry {
        uint64_t hash;
        meaning meaning;
    } * entries; /* by hash_index_number */
    /* By a hash's top bits, the only entry that it can be. Whether a word is known is a coin toss, which this
     * settles without a branch. */
    uint16_t only_entry[1 << VOCABULARY_BITS];
    uint32_t brand_starts[32]; /* by the low bits of a key's first two bytes */
} vocabulary;

/* False when out of memory. */
bool vocabulary_init(vocabulary *self, const dictionary *stop_words);
void vocabulary_free(vocabulary *self);

/* Quicker than hash_key, for a key of which KEY_PADDING bytes may be read. */
static inline uint64_t vocabulary_hash(slice key) {
    static const char kept[2 * KEY_PADDING] =
        "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    if (G_UNLIKELY(key.size > KEY_PADDING))
        return hash_key(key);
    const char *mask = kept + KEY_PADDING - key.size;
    return hash_join(word_at(key.data) & word_at(mask), word_at(key.data + 8) & word_at(mask + 8));
}

static inline meaning vocabulary_find(const vocabulary *self, uint64_t hash) {
    uint32_t number = self->only_entry[hash >> (64 - VOCABULARY_BITS)];
    if (G_UNLIKELY(number == SEVERAL_WORDS))
        number = hash_index_find(&self->keys, hash) + 1;
    return self->entries[number & -(uint32_t)(self->entries[number].hash == hash)].meaning;
}

/* False when no well-known brand starts as the padded key does, whatever words follow it. */
static inline bool may_start_brand(const vocabulary *self, slice key) {
    return (key.size < 2) | (self->brand_starts[key.data[0] & 31] >> (key.data[1] & 31) & 1);
}
