#include "recognize/learned/phrases.h"

#include "recognize/evidence.h"
#include "recognize/learned/cues.h"
#include "recognize/learned/ims.h"

enum { MOST_LEAD = 4, MOST_TRAIL = 3, MOST_CUT_WORDS = 5, MOST_BRAND_WORDS = 2 };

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
        bool is_tag =
            brand->kind == BRAND_TAG && (self->cue < CUE_ANDROID || agent->words[next].joint == JOINT_SPACE);
        if (next == words.end || next == words.first ||
            !(is_tag || leading_brand(agent, (span){next, words.end})))
            break;
        words.first = next;
    }
    self->spelling = sentence_text(agent, words.first, words.end);
}

/* Apps and operators add words of their own to a model, even in the usual slots: QX-200-orange. */
static uint32_t edge_slot(const sentence *agent, const phrase *self, size_t edge) {
    if (self->cue == CUE_PART || self->words.end - self->words.first == 1 || agent->words[edge].has_digit)
        return 0;
    uint64_t side = (uint64_t)self->slots[SLOT_NARROW] << 1 | (edge == self->words.first);
    return (uint32_t)hash_join(side, hash_key(sentence_key(agent, edge, edge + 1)));
}

static void add_phrase(reading *self, const field *in, span words, cue why) {
    const sentence *agent = &self->words;
    if (self->count == MOST_PHRASES || words.end - words.first > MOST_NAME_WORDS ||
        sentence_text(agent, words.first, words.end).size > MOST_NAME_BYTES ||
        !is_nameable(agent, words, why))
        return;
    slice whole = sentence_key(agent, words.first, words.end), key = without_brands(whole);
    uint64_t hash = hash_key(key);
    if (vocabulary_find(self->known, key.size == whole.size ? hash : hash_key(whole)).is_stop_word)
        return;
    size_t lead = words.first - in->words.first, trail = in->words.end - words.end;
    const word *first = &agent->words[words.first], *after = &agent->words[in->words.end];
    phrase *added = &self->phrases[self->count++];
    *added = (phrase){.words = words,
                      .key = key,
                      .hash = hash,
                      .maker = !lead                      ? in->previous
                               : lead <= MOST_BRAND_WORDS ? sentence_text(agent, in->words.first, words.first)
                                                          : (slice){0},
                      .cue = why};
    added->spelling = sentence_text(agent, words.first, words.end);
    if (key.size < whole.size)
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
    added->slots[SLOT_BROAD] = (uint32_t)slot;
    added->slots[SLOT_NARROW] = (uint32_t)narrow;
    added->slots[SLOT_HEAD] = edge_slot(agent, added, words.first);
    added->slots[SLOT_TAIL] = edge_slot(agent, added, words.end - 1);
}

/* What is left when a few words are cut from a field's ends, other than `name`. */
static void add_parts(reading *self, const field *in, span name) {
    const sentence *agent = &self->words;
    span all = in->words;
    for (size_t first = all.first; first < MIN(all.end, all.first + MOST_LEAD + 1); first++) {
        if (first > all.first && agent->words[first - 1].meaning.role == ROLE_BRAND)
            continue; /* the phrase with its brand has the same key */
        size_t most_trail = MIN(MOST_TRAIL, MOST_CUT_WORDS - (first - all.first));
        for (size_t end = all.end; end > first && all.end - end <= most_trail; end--)
            if (first != name.first || end != name.end)
                add_phrase(self, in, (span){first, end}, CUE_PART);
    }
}

/* An agent names its model before its components: "LG-Q565 MMS/LG-MMS-V1.0". */
static bool is_named_otherwise(const reading *self, span name, cue why) {
    slice key = without_brands(sentence_key(&self->words, name.first, name.end));
    for (const phrase *each = self->phrases; each < self->phrases + self->count; each++)
        if (each->cue >= why && each->cue != CUE_HINT && span_has_digit(&self->words, each->words) &&
            !slice_contains(each->key, key) && !slice_contains(key, each->key))
            return true;
    return false;
}

static void add_field(reading *self, const field *in, bool is_android_slot) {
    span name = in->words;
    cue why = is_android_slot ? CUE_ANDROID : field_cue(&self->words, in->words, &name);
    if ((why == CUE_BRANDED || why == CUE_PRODUCT) && is_named_otherwise(self, name, why))
        why = CUE_CODE;
    add_phrase(self, in, name, why);
    add_parts(self, in, name);
}

/* A number that belongs to the product before it. */
static bool is_version(const sentence *agent, size_t index) {
    const word *self = &agent->words[index];
    if (!index || !g_ascii_isdigit(agent->text.data[self->begin]))
        return false;
    word_role before = self[-1].meaning.role;
    bool has_dot = memchr(agent->text.data + self->begin, '.', self->end - self->begin);
    if (before == ROLE_MODEL_LABEL || (before == ROLE_BRAND && self[1].joint == JOINT_FIELD && !has_dot))
        return false;
    if (before >= ROLE_GRAMMAR && (self->joint != JOINT_FIELD || self->mark == '/' || self->mark == ':'))
        return true;
    return self->mark == '/' && (!self->has_letter || has_dot);
}

/* After a slash it takes all that is joined to it; elsewhere only numbers, as in "android-14-Qorex-QX-200".
 */
static size_t version_end(const sentence *agent, size_t first) {
    size_t end = first + 1;
    while (agent->words[end].joint == JOINT_TIGHT &&
           (agent->words[first].mark == '/' || !agent->words[end].has_letter))
        end++;
    return end;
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
            in.words.end = version_end(agent, at);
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

/* Its key is kept apart, as the agent's own words are read next. */
static void add_hint(reading *self, slice hint) {
    hint = slice_trim(hint);
    if (hint.size >= 2 && hint.data[0] == '"' && hint.data[hint.size - 1] == '"')
        hint = (slice){hint.data + 1, hint.size - 2};
    sentence_read(&self->words, hint, self->known);
    span all = {0, self->words.count};
    if (all.end)
        add_phrase(self, &(field){.words = all}, all, CUE_HINT);
    if (self->count)
        self->phrases->key.data = memcpy(self->hint_key, self->phrases->key.data, self->phrases->key.size);
}

void reading_fill(reading *self, slice agent, const vocabulary *known) {
    slice text = slice_take(&agent, '\n'), mark = slice_from(SLICE(MODEL_HINT_MARK), 1);
    self->known = known;
    self->count = 0;
    if (slice_starts(agent, mark))
        add_hint(self, slice_from(agent, mark.size));
    sentence_read(&self->words, text, known);
    size_t hinted = self->count;
    add_apple_identifiers(self);
    platform system = self->words.platform;
    span model, maker;
    if (self->count > hinted && system != PLATFORM_ANDROID) {
        slice name = self->phrases[hinted].spelling;
        self->words.platform = slice_starts_nocase(name, SLICE("iPhone")) ? PLATFORM_IPHONE
                               : slice_starts_nocase(name, SLICE("iPad")) ? PLATFORM_IPAD
                                                                          : PLATFORM_IOS;
    } else if (ims_name(&self->words, &model, &maker)) {
        field in = {.words = model, .previous = sentence_text(&self->words, maker.first, maker.end)};
        add_phrase(self, &in, model, CUE_LABELLED);
        add_parts(self, &in, model);
    } else if (system != PLATFORM_COMPUTER && system != PLATFORM_IOS && system != PLATFORM_IPHONE &&
               system != PLATFORM_IPAD) {
        add_fields(self);
    }
}
