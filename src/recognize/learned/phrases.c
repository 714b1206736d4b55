#include "recognize/learned/phrases.h"

#include "recognize/evidence.h"
#include "recognize/learned/cues.h"

enum { MOST_CUT_WORDS = 3, MOST_BRAND_WORDS = 2 };

/* A run of words between punctuation or platform words, and what precedes it. */
typedef struct field {
    span words;
    uint64_t path;  /* the last platform word, and the punctuation since */
    slice previous; /* the field before, if it could be a brand */
} field;

static bool is_nameable(const sentence *agent, span words, cue why) {
    bool has_substance = false, has_letter = false;
    for (const word *each = agent->words + words.first; each < agent->words + words.end; each++) {
        bool is_own = each->meaning.role < ROLE_FILLER && !each->meaning.is_stop_word;
        has_substance |= is_own && each->meaning.role != ROLE_BRAND && each->key_end > each->key_begin;
        has_letter |= is_own && each->has_letter;
        /* "Nokia X": a stop word can complete a brand. */
        has_substance |= each > agent->words + words.first && has_letter && why >= CUE_BRANDED;
    }
    return has_substance && (has_letter || why >= CUE_BRANDED);
}

static slice without_brands(slice key) {
    for (const known_brand *brand; (brand = brand_leading(key)) && strlen(brand->key) < key.size;)
        key = slice_from(key, strlen(brand->key));
    return key;
}

/* Notes a well-known brand, and drops it from the spelling if it is a tag or said twice. */
static void take_brand(const sentence *agent, phrase *self) {
    span words = self->words;
    for (const known_brand *brand; (brand = leading_brand(agent, words));) {
        self->maker = slice_of(brand->key);
        size_t end = agent->words[words.first].key_begin + strlen(brand->key), next = words.first;
        while (next < words.end && agent->words[next].key_end <= end)
            next++;
        if (next == words.end || next == words.first ||
            !(brand->is_tag || leading_brand(agent, (span){next, words.end})))
            break;
        words.first = next;
    }
    self->spelling = sentence_text(agent, words.first, words.end);
}

static void add_phrase(reading *self, const field *in, span words, cue why) {
    const sentence *agent = &self->words;
    if (self->count == MOST_PHRASES || words.end - words.first > MOST_NAME_WORDS ||
        sentence_text(agent, words.first, words.end).size > MOST_NAME_BYTES ||
        !is_nameable(agent, words, why))
        return;
    size_t lead = words.first - in->words.first, trail = in->words.end - words.end;
    const word *first = &agent->words[words.first], *after = &agent->words[in->words.end];
    phrase *added = &self->phrases[self->count++];
    *added = (phrase){.words = words,
                      .key = without_brands(sentence_key(agent, words.first, words.end)),
                      .maker = !lead                      ? in->previous
                               : lead <= MOST_BRAND_WORDS ? sentence_text(agent, in->words.first, words.first)
                                                          : (slice){0},
                      .cue = why};
    take_brand(agent, added);
    uint64_t cut =
        lead << 16 | trail << 8 | (uint64_t)first->joint << 6 | agent->words[words.end].joint << 4 | why;
    uint64_t next =
        (uint64_t)(after->meaning.role >= ROLE_GRAMMAR ? after->shape : 0) << 8 | (uint8_t)after->mark;
    uint64_t app = in->words.first ? agent->words[0].shape : 0;
    uint64_t beside =
        (uint64_t)(words.first ? first[-1].shape : 0) << 32 | (trail ? agent->words[words.end].shape : 0);
    uint64_t slot = hash_join(hash_join(in->path, next), cut),
             narrow = hash_join(hash_join(slot, app), beside);
    added->slots[0] = (uint32_t)slot;
    added->slots[1] = (uint32_t)narrow;
    if (why > CUE_PART && words.end - words.first > 1 && !first->has_digit)
        added->slots[2] =
            (uint32_t)hash_join(narrow, hash_key(sentence_key(agent, words.first, words.first + 1)));
}

/* The field, and what is left when a few words are cut from its ends. */
static void add_field(reading *self, const field *in, bool is_android_slot) {
    const sentence *agent = &self->words;
    span all = in->words, name = all;
    cue why = is_android_slot ? CUE_ANDROID : field_cue(agent, all, &name);
    add_phrase(self, in, name, why);
    for (size_t first = all.first; first < MIN(all.end, all.first + MOST_CUT_WORDS + 1); first++) {
        if (first > all.first && agent->words[first - 1].meaning.role == ROLE_BRAND)
            continue; /* the phrase with its brand has the same key */
        for (size_t end = all.end; end > first && first - all.first + all.end - end <= MOST_CUT_WORDS; end--)
            if (first != name.first || end != name.end)
                add_phrase(self, in, (span){first, end}, CUE_PART);
    }
}

/* A number that belongs to the product before it. */
static bool is_version(const sentence *agent, size_t index) {
    const word *self = &agent->words[index];
    if (!index || !g_ascii_isdigit(agent->text.data[self->begin]))
        return false;
    word_role before = self[-1].meaning.role;
    if (before == ROLE_MODEL_LABEL || (before == ROLE_BRAND && self[1].joint == JOINT_FIELD))
        return false;
    if (before >= ROLE_GRAMMAR && (self->joint != JOINT_FIELD || self->mark == '/' || self->mark == ':'))
        return true;
    return self->mark == '/' &&
           (!self->has_letter || memchr(agent->text.data + self->begin, '.', self->end - self->begin));
}

static slice as_brand(const sentence *agent, span words) {
    for (size_t index = words.first; index < words.end; index++)
        if (agent->words[index].has_digit || agent->words[index].meaning.role > ROLE_BRAND)
            return (slice){0};
    bool fits = words.end - words.first <= MOST_BRAND_WORDS &&
                (words.first || agent->words[0].meaning.role == ROLE_BRAND);
    return fits ? sentence_text(agent, words.first, words.end) : (slice){0};
}

static void add_fields(reading *self) {
    const sentence *agent = &self->words;
    span android = android_field(agent);
    field in = {0};
    slice labelled_brand = {0};
    for (size_t at = 0; at < agent->count; at = in.words.end) {
        const word *first = &agent->words[at];
        bool is_android_slot = at == android.first && android.end > at;
        in.words = (span){at, at + 1};
        if (first->gap)
            in.path = hash_join(in.path, first->gap);
        if (first->meaning.role >= ROLE_GRAMMAR && !is_android_slot) {
            in.path = first->shape;
            in.previous = (slice){0};
        } else if (!is_android_slot &&
                   (is_version(agent, at) || (at && first[-1].meaning.role == ROLE_BUILD))) {
            in.words.end = sentence_run_end(agent, at, JOINT_SPACE);
        } else {
            while (agent->words[in.words.end].joint != JOINT_FIELD &&
                   agent->words[in.words.end].meaning.role < ROLE_GRAMMAR)
                in.words.end++;
            if (is_android_slot)
                in.words = android;
            if (!is_android_slot && is_language_tag(agent, in.words))
                continue;
            if (labelled_brand.size)
                in.previous = labelled_brand;
            if (at && first[-1].meaning.role == ROLE_BRAND_LABEL)
                labelled_brand = as_brand(agent, in.words);
            else
                add_field(self, &in, is_android_slot);
            in.previous = as_brand(agent, in.words);
        }
    }
}

/* Apple's agents name a model by its identifier or not at all. */
static void add_apple_identifiers(reading *self) {
    for (size_t at = 0; at < self->words.count; at++)
        if (is_apple_identifier(&self->words, at))
            add_phrase(self, &(field){.words = {at, at + 1}, .previous = SLICE("Apple")}, (span){at, at + 1},
                       CUE_APPLE);
}

static void add_hint(reading *self, slice hint, const vocabulary *known) {
    hint = slice_trim(hint);
    if (hint.size >= 2 && hint.data[0] == '"' && hint.data[hint.size - 1] == '"')
        hint = slice_trim((slice){hint.data + 1, hint.size - 2});
    slice key = {self->hint_key, hint.size <= MOST_NAME_BYTES ? name_fold(hint, self->hint_key) : 0};
    meaning sense = vocabulary_find(known, hash_key(key));
    if (key.size && sense.role < ROLE_FILLER && !sense.is_stop_word)
        self->phrases[self->count++] =
            (phrase){.key = without_brands(key), .spelling = hint, .cue = CUE_HINT};
}

void reading_fill(reading *self, slice agent, const vocabulary *known) {
    slice text = slice_take(&agent, '\n'), mark = slice_from(SLICE(MODEL_HINT_MARK), 1);
    self->count = 0;
    if (slice_starts(agent, mark))
        add_hint(self, slice_from(agent, mark.size), known);
    sentence_read(&self->words, text, known);
    size_t hinted = self->count;
    add_apple_identifiers(self);
    platform system = self->words.platform;
    if (self->count > hinted && system != PLATFORM_ANDROID) {
        slice name = self->phrases[hinted].spelling;
        self->words.platform = slice_starts_nocase(name, SLICE("iPhone")) ? PLATFORM_IPHONE
                               : slice_starts_nocase(name, SLICE("iPad")) ? PLATFORM_IPAD
                                                                          : PLATFORM_IOS;
    } else if (system != PLATFORM_COMPUTER && system != PLATFORM_IOS && system != PLATFORM_IPHONE &&
               system != PLATFORM_IPAD) {
        add_fields(self);
    }
}
