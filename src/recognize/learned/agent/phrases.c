/* An agent is cut into fields at punctuation and at the words of platforms. Each field is a phrase, and so is
 * what is left when a few words are cut from its ends, since apps and operators add words of their own.
 * A phrase's slot is a hash of what stands around it, with numbers and codes masked, so that the same place
 * in the same app's format has the same slot on every phone. */
#include "recognize/learned/agent/phrases.h"

#include "recognize/apple.h"
#include "recognize/learned/agent/versions.h"

#include <assert.h>

enum { MOST_LEAD = 4, MOST_TRAIL = 3, MOST_CUT_WORDS = 5, MOST_BRAND_WORDS = 2 };

/* A run of words between punctuation or platform words, and what precedes it. */
typedef struct field {
    span words;
    uint64_t path;  /* the last platform word, and the punctuation since */
    slice previous; /* the field before, if it could be a brand */
} field;

static bool is_nameable(const word_list *agent, span words, cue why) {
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
static void take_brand(const word_list *agent, phrase *self) {
    span words = self->words;
    for (const known_brand *brand; (brand = leading_brand(agent, words));) {
        self->maker = slice_of(brand->key);
        size_t end = agent->words[words.first].key_begin + strlen(brand->key), next = words.first;
        while (next < words.end && agent->words[next].key_end <= end)
            next++;
        bool is_tag =
            brand_is_tag(brand) && (self->cue < CUE_ANDROID || agent->words[next].joint == JOINT_SPACE);
        is_tag |= self->cue == CUE_GRAMMAR && agent->text.data[agent->words[words.first].end] == '_';
        if (next == words.end || next == words.first ||
            !(is_tag || leading_brand(agent, (span){next, words.end})))
            break;
        words.first = next;
    }
    self->spelling = words_text(agent, words.first, words.end);
}

/* Apps and operators add words of their own to a model, even in the usual slots: QX-200-orange. */
static uint32_t edge_slot(const word_list *agent, const phrase *self, size_t edge) {
    if (self->cue == CUE_PART || self->words.end - self->words.first == 1 || agent->words[edge].has_digit)
        return 0;
    uint64_t side = (uint64_t)self->slots[SLOT_NARROW] << 1 | (edge == self->words.first);
    return (uint32_t)hash_join(side, agent->words[edge].hash);
}

/* Android's apps fill in a template, but other phones' agents were written by hand, and the words after a
 * code may be the model's, an edition's or the firmware's. */
static bool runs_on(const word_list *agent, span words) {
    if (platforms[agent->platform].system == SYSTEM_ANDROID)
        return false;
    size_t at = words.first;
    while (at < words.end && !agent->words[at].has_digit)
        at++;
    while (++at < words.end)
        if (agent->text.data[agent->words[at].begin - 1] != '-')
            return true;
    return false;
}

/* Of two words, the first is left out if it is a code, such as a screen's size, or if it is the second again:
 * apps write Android's manufacturer and then its brand. */
static slice maker_text(const word_list *agent, span words) {
    size_t first = words.first;
    first += words.end - first == 2 &&
             (agent->words[first].has_digit ||
              slice_equal(words_key(agent, first, first + 1), words_key(agent, first + 1, words.end)));
    return words_text(agent, first, words.end);
}

static void add_phrase(parsed_agent *self, const field *in, span words, cue why) {
    const word_list *agent = &self->words;
    if (self->count == MOST_PHRASES || words.end - words.first > MOST_NAME_WORDS ||
        words_text(agent, words.first, words.end).size > MOST_NAME_BYTES || !is_nameable(agent, words, why))
        return;
    slice whole = words_key(agent, words.first, words.end),
          key = agent->words[words.first].may_start_brand ? without_brands(whole) : whole;
    if (vocabulary_find(&self->parser->words, vocabulary_hash(whole)).is_stop_word)
        return;
    size_t lead = words.first - in->words.first, trail = in->words.end - words.end;
    const word *first = &agent->words[words.first], *after = &agent->words[in->words.end];
    phrase *added = &self->phrases[self->count++];
    *added =
        (phrase){.words = words,
                 .key = key,
                 .hash = hash_key(key),
                 .maker = !lead                      ? in->previous
                          : lead <= MOST_BRAND_WORDS ? maker_text(agent, (span){in->words.first, words.first})
                                                     : (slice){0},
                 .cue = why,
                 .runs_on = why < CUE_ANDROID && runs_on(agent, words)};
    added->spelling = words_text(agent, words.first, words.end);
    if (key.size < whole.size)
        take_brand(agent, added);
    uint64_t cut =
        lead << 16 | trail << 8 | (uint64_t)first->joint << 6 | agent->words[words.end].joint << 4 | why;
    uint64_t next =
        (uint64_t)(after->meaning.role >= ROLE_SYNTAX ? after->shape : 0) << 8 | (uint8_t)after->mark;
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
static void add_parts(parsed_agent *self, const field *in, span name) {
    const word_list *agent = &self->words;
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
static bool is_named_otherwise(const parsed_agent *self, span name, cue why) {
    slice key = without_brands(words_key(&self->words, name.first, name.end));
    for (const phrase *each = self->phrases; each < self->phrases + self->count; each++)
        if (each->cue >= why && span_has_digit(&self->words, each->words) &&
            !slice_contains(each->key, key) && !slice_contains(key, each->key))
            return true;
    return false;
}

/* Before Android, an operator's edition of a phone was listed as a model of its own, so there its name stays.
 */
static span without_network_tags(const word_list *agent, span name, cue why) {
    bool is_android = why >= CUE_GRAMMAR || platforms[agent->platform].system == SYSTEM_ANDROID;
    while (name.end > name.first + 1 && agent->words[name.end - 1].joint == JOINT_TIGHT &&
           agent->words[name.end - 1].meaning.tag &&
           (is_android || agent->words[name.end - 1].meaning.tag == TAG_MARKET))
        name.end--;
    return name;
}

/* Some makers start their firmware's name with their own: Build/HUAWEIQX-L29. */
static void take_firmware_brand(const word_list *agent, size_t label, phrase *name) {
    enum { SHORTEST_BRAND = 5 };
    if (name->maker.size || label + 1 >= agent->count || agent->words[label].meaning.role != ROLE_BUILD)
        return;
    const known_brand *brand = brand_leading(words_key(agent, label + 1, label + 2));
    if (brand && strlen(brand->key) >= SHORTEST_BRAND)
        name->maker = slice_of(brand->key);
}

static void add_field(parsed_agent *self, const field *in, bool is_android_slot) {
    span name = in->words;
    cue why = is_android_slot ? CUE_ANDROID : field_cue(&self->words, in->words, &name);
    name = without_network_tags(&self->words, name, why);
    if ((why == CUE_BRANDED || why == CUE_PRODUCT) && is_named_otherwise(self, name, why))
        why = CUE_CODE;
    size_t known = self->count;
    add_phrase(self, in, name, why);
    if (is_android_slot && self->count > known)
        take_firmware_brand(&self->words, in->words.end, &self->phrases[known]);
    add_parts(self, in, name);
}

/* A number that belongs to the product before it. */
static bool is_version(const word_list *agent, size_t index) {
    const word *self = &agent->words[index];
    if (!index || !g_ascii_isdigit(agent->text.data[self->begin]))
        return false;
    word_role before = self[-1].meaning.role;
    bool has_dot = memchr(agent->text.data + self->begin, '.', self->end - self->begin);
    if (before == ROLE_MODEL_LABEL || (before == ROLE_BRAND && self[1].joint == JOINT_FIELD && !has_dot))
        return false;
    if (before >= ROLE_SYNTAX && (self->joint != JOINT_FIELD || self->mark == '/' || self->mark == ':'))
        return true;
    return self->mark == '/' && (!self->has_letter || has_dot);
}

/* After a slash it takes all that is joined to it; elsewhere only numbers, as in "android-14-Qorex-QX-200".
 */
static size_t version_end(const word_list *agent, size_t first) {
    size_t end = first + 1;
    while (agent->words[end].joint == JOINT_TIGHT &&
           (agent->words[first].mark == '/' || !agent->words[end].has_letter))
        end++;
    return end;
}

static slice as_brand(const word_list *agent, span words) {
    for (size_t index = words.first; index < words.end; index++)
        if (agent->words[index].has_digit || agent->words[index].meaning.role > ROLE_BRAND)
            return (slice){0};
    bool fits = words.end - words.first <= MOST_BRAND_WORDS &&
                (words.first || agent->words[0].meaning.role == ROLE_BRAND);
    return fits ? maker_text(agent, words) : (slice){0};
}

/* All but those that overlap `taken`, which a grammar has read. */
static void add_fields(parsed_agent *self, span android, span taken) {
    const word_list *agent = &self->words;
    field in = {0};
    slice labelled_brand = {0};
    for (size_t at = 0; at < agent->count; at = in.words.end) {
        const word *first = &agent->words[at];
        bool is_android_slot = at == android.first && android.end > at;
        in.words = (span){at, at + 1};
        if (first->gap)
            in.path = hash_join(in.path, first->gap);
        if (first->meaning.role >= ROLE_SYNTAX && !is_android_slot) {
            in.path = first->shape;
            in.previous = (slice){0};
        } else if (!is_android_slot &&
                   (is_version(agent, at) || (at && first[-1].meaning.role == ROLE_BUILD))) {
            in.words.end = version_end(agent, at);
        } else {
            while (agent->words[in.words.end].joint != JOINT_FIELD && in.words.end != android.first &&
                   agent->words[in.words.end].meaning.role < ROLE_SYNTAX)
                in.words.end++;
            if (is_android_slot)
                in.words = android;
            if (!is_android_slot && is_language_tag(agent, in.words))
                continue;
            if (labelled_brand.size)
                in.previous = labelled_brand;
            if (at && first[-1].meaning.role == ROLE_BRAND_LABEL)
                labelled_brand = as_brand(agent, in.words);
            else if (in.words.end <= taken.first || at >= taken.end)
                add_field(self, &in, is_android_slot);
            in.previous = as_brand(agent, in.words);
        }
    }
}

static void add_grammar_match(parsed_agent *self, const grammar_match *match) {
    field in = {match->model, (uint64_t)(match->form - grammars), match->brand};
    span name = without_network_tags(&self->words, match->model, CUE_GRAMMAR);
    add_phrase(self, &in, name, CUE_GRAMMAR);
    if (!(match->form->flags & FORM_WHOLE) || match->form->flags & FORM_FIRMWARE)
        add_parts(self, &in, name);
}

static void add_apple_phrase(parsed_agent *self, span words, slice identifier) {
    size_t known = self->count;
    add_phrase(self, &(field){words, 0, SLICE("Apple")}, words, CUE_APPLE);
    if (self->count == known)
        return;
    phrase *added = &self->phrases[known];
    added->spelling = identifier;
    added->key = (slice){self->apple_key, name_fold(identifier, self->apple_key)};
    added->hash = hash_key(added->key);
}

/* Apple's agents name a model by its identifier or, more seldom, by what it is sold as. Since "iPhone 14" may
 * also be a system's version, that counts only beside the version's own field. */
static void add_apple_model(parsed_agent *self) {
    const word_list *agent = &self->words;
    for (size_t at = 0; at < agent->count && !self->count; at++)
        if (is_apple_identifier(agent, at))
            add_apple_phrase(self, (span){at, at + 1}, words_text(agent, at, at + 1));
    if (agent->platform != PLATFORM_IPHONE)
        return;
    bool has_version = false;
    for (size_t at = 0; at + 1 < agent->count; at++)
        has_version |= agent->words[at].meaning.platform == PLATFORM_IOS && !agent->words[at + 1].has_letter;
    for (size_t at = 0; has_version && at < agent->count && !self->count; at++) {
        if (agent->words[at].meaning.platform != PLATFORM_IPHONE || agent->words[at + 1].joint == JOINT_FIELD)
            continue;
        span name = {at, words_run_end(agent, at, JOINT_FIELD)};
        const char *identifier = apple_identifier(words_text(agent, name.first, name.end));
        if (identifier)
            add_apple_phrase(self, name, slice_of(identifier));
    }
}

static platform apple_platform(slice identifier) {
    return slice_starts_nocase(identifier, SLICE("iPhone")) ? PLATFORM_IPHONE
           : slice_starts_nocase(identifier, SLICE("iPad")) ? PLATFORM_IPAD
                                                            : PLATFORM_IOS;
}

/* Samsung's browser says SAMSUNG before the model of any maker's phone. */
static void forget_browser_brand(parsed_agent *self) {
    for (phrase *each = self->phrases; each < self->phrases + self->count; each++)
        if (slice_equal(each->maker, SLICE("samsung")))
            each->maker = (slice){0};
}

static void read_browser(parsed_agent *self) {
    const word_list *agent = &self->words;
    bool is_browser = false, says_mobile = false;
    for (size_t at = 0; at < agent->count; at++) {
        if (agent->words[at].meaning.role < ROLE_FILLER)
            continue;
        is_browser |= word_is(agent, at, "safari");
        says_mobile |= word_is(agent, at, "mobile");
        if (word_is(agent, at, "samsungbrowser"))
            forget_browser_brand(self);
    }
    self->traits.is_phone_browser = is_browser && says_mobile;
    self->traits.is_tablet_browser = is_browser && !says_mobile;
}

static bool may_name_model(platform which) {
    return platforms[which].system != SYSTEM_APPLE && platforms[which].system != SYSTEM_COMPUTER;
}

static void start(parsed_agent *self, slice text, const agent_parser *parser) {
    self->parser = parser;
    self->count = 0;
    self->traits = (agent_traits){0};
    words_split(&self->words, text, &parser->words);
}

void agent_parse(parsed_agent *self, slice text, const agent_parser *parser) {
    start(self, text, parser);
    word_list *agent = &self->words;
    if (platforms[agent->platform].system != SYSTEM_ANDROID)
        add_apple_model(self);
    if (self->count) {
        agent->platform = apple_platform(self->phrases->spelling);
    } else {
        grammar_match match = grammars_match(parser->grammars, agent);
        unsigned flags = match.form ? match.form->flags : 0;
        if (match.form && match.form->platform && agent->platform != PLATFORM_KAIOS)
            agent->platform = match.form->platform;
        self->traits = (agent_traits){match.form ? match.form->brand : NULL, .is_ims = flags & FORM_IMS};
        if (match.form && match.model.end > match.model.first)
            add_grammar_match(self, &match);
        if (!(flags & FORM_WHOLE) && may_name_model(agent->platform))
            add_fields(self, android_field(agent), match.model);
    }
    if (agent->platform == PLATFORM_ANDROID)
        read_browser(self);
    self->traits.platform = (uint8_t)agent->platform;
    self->traits.version = (uint8_t)system_version(agent, agent->platform);
    assert(self->count <= MOST_PHRASES);
}

void hint_parse(parsed_agent *self, slice hint, const agent_parser *parser) {
    start(self, hint, parser);
    span all = {0, self->words.count};
    if (all.end)
        add_phrase(self, &(field){.words = all}, all, CUE_HINT);
    /* Browsers fill the hint only there. */
    self->traits.platform = self->count ? PLATFORM_ANDROID : PLATFORM_NONE;
}

bool agent_parser_init(agent_parser *self, const dictionary *stop_words) {
    self->grammars = grammar_set_new();
    return vocabulary_init(&self->words, stop_words);
}

void agent_parser_free(agent_parser *self) {
    grammar_set_free(self->grammars);
    vocabulary_free(&self->words);
}
