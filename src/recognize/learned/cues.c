#include "recognize/learned/cues.h"

float cue_prior(cue which) {
    static const float priors[CUES] = {
        [CUE_PART] = 0.01F,     [CUE_WORDS] = 0.03F,   [CUE_CODE] = 0.2F,
        [CUE_PRODUCT] = 0.7F,   [CUE_BRANDED] = 0.88F, [CUE_LABELLED] = 0.9F,
        [CUE_ANDROID] = 0.985F, [CUE_APPLE] = 0.99F,   [CUE_HINT] = 0.999F,
    };
    return priors[which];
}

static size_t key_size(const word *self) {
    return (size_t)(self->key_end - self->key_begin);
}

static word_role role_at(const sentence *agent, size_t index) {
    return index < agent->count ? agent->words[index].meaning.role : ROLE_NONE;
}

/* en, en-us, zh_Hans_CN, es-419. */
bool is_language_tag(const sentence *agent, span field) {
    const word *first = &agent->words[field.first];
    if (field.end - field.first > 3 || key_size(first) != 2 || first->has_digit ||
        first->meaning.role == ROLE_BRAND)
        return false;
    bool is_lower = g_ascii_islower(agent->text.data[first->begin + 1]);
    for (const word *next = first + 1; next < agent->words + field.end; next++) {
        bool is_region = next->has_digit ? is_lower && word_is(agent, (size_t)(next - agent->words), "419")
                                         : key_size(next) == 2 || (is_lower && next == first + 1 &&
                                                                   field.end - field.first == 3);
        if (next->joint != JOINT_TIGHT || !is_region)
            return false;
    }
    return true;
}

bool is_apple_identifier(const sentence *agent, size_t index) {
    const word *self = &agent->words[index];
    if (!self->has_digit || !self->has_letter)
        return false;
    slice text = sentence_text(agent, index, index + 1);
    return is_apple_product(slice_take(&text, ',')) && text.size;
}

const known_brand *leading_brand(const sentence *agent, span words) {
    enum { SHORTEST_GLUED = 5 };
    const known_brand *brand = brand_leading(sentence_key(agent, words.first, words.end));
    if (!brand)
        return NULL;
    size_t size = strlen(brand->key), end = agent->words[words.first].key_begin + size;
    const word *last = &agent->words[words.first];
    while (last->key_end < end)
        last++;
    bool is_glued = last->has_digit && (size >= SHORTEST_GLUED || brand->kind != BRAND_TAG);
    return last->key_end == end || is_glued ? brand : NULL;
}

/* Up to Build, or to punctuation other than that of "Zeta #5" and "Slate 5,3". */
static span field_at(const sentence *agent, size_t first) {
    span field = {first, first};
    for (; field.end < agent->count && role_at(agent, field.end) != ROLE_BUILD; field.end++) {
        const word *next = &agent->words[field.end];
        bool goes_on = next->gap == '#' || next->gap == '|' || next->gap == '_' ||
                       (next->gap == ',' && !next->has_letter);
        if (field.end > first && next->joint == JOINT_FIELD && !goes_on)
            break;
    }
    return field;
}

span android_field(const sentence *agent) {
    size_t at = 0;
    while (at < agent->count && role_at(agent, at) != ROLE_ANDROID)
        at++;
    if (at == agent->count || agent->platform != PLATFORM_ANDROID)
        return (span){0};
    bool follows_linux = false;
    for (size_t before = 0; before < at; before++)
        follows_linux |= role_at(agent, before) == ROLE_LINUX;
    for (at = field_at(agent, at).end; at < agent->count && agent->words[at].mark == ';';) {
        span field = field_at(agent, at);
        bool is_built =
            role_at(agent, field.end) == ROLE_BUILD && agent->words[field.end].joint != JOINT_FIELD;
        bool is_platform = role_at(agent, at) >= ROLE_GRAMMAR || role_at(agent, at) == ROLE_FILLER;
        if (field.end == at || is_built)
            return field;
        if (!is_language_tag(agent, field) && !(is_platform && field.end - at == 1))
            return follows_linux && role_at(agent, at) < ROLE_GRAMMAR ? field : (span){0};
        at = field.end;
    }
    return (span){0};
}

/* Letters and digits in a word or two joined ones, as in QX-200; but not 320x240, 420dpi or V1.2. */
static bool has_code(const sentence *agent, span words) {
    for (size_t at = words.first; at < words.end;) {
        span token = {at, MIN(words.end, sentence_run_end(agent, at, JOINT_SPACE))};
        slice text = sentence_text(agent, token.first, token.end);
        if (span_has_digit(agent, token) && g_ascii_isalpha(text.data[0]) &&
            !memchr(text.data, '.', text.size))
            return true;
        at = token.end;
    }
    return false;
}

static size_t digits_in(const sentence *agent, span words) {
    slice key = sentence_key(agent, words.first, words.end);
    size_t digits = 0;
    for (size_t at = 0; at < key.size; at++)
        digits += g_ascii_isdigit(key.data[at]);
    return digits;
}

/* Leaves out the next product, which only a space sets apart: "LG-ME970 MIC/1.1". */
static span before_next_product(const sentence *agent, span words) {
    if (agent->words[words.end].mark != '/' && agent->words[words.end].joint == JOINT_FIELD)
        return words;
    size_t last = words.end - 1;
    while (last > words.first && agent->words[last].joint == JOINT_TIGHT)
        last--;
    span rest = {words.first, last};
    bool is_product = agent->words[words.end].mark == '/' || agent->words[words.end].joint == JOINT_TIGHT;
    return is_product && last > words.first && span_has_digit(agent, rest) && !agent->words[last].in_brackets
               ? rest
               : words;
}

/* A brand with a field of its own: "NOKIA; Lumia 625", "DoCoMo/2.0 F07A". */
static bool follows_brand(const sentence *agent, size_t first) {
    size_t before =
        first - (first > 1 && !agent->words[first - 1].has_letter && agent->words[first - 1].mark == '/');
    return before && role_at(agent, before - 1) == ROLE_BRAND &&
           agent->words[before - 1].joint != JOINT_TIGHT && agent->words[first].mark != ')';
}

/* Platforms from before apps, whose agents have few products besides the phone. */
static bool is_old(const sentence *agent) {
    return agent->platform != PLATFORM_NONE && agent->platform != PLATFORM_ANDROID;
}

/* The words from a well-known brand on, unless they look like its app: "Huawei-Health/1.0". */
static bool find_branded(const sentence *agent, span field, span *name) {
    for (size_t first = field.first; first < field.end; first++) {
        const word *start = &agent->words[first];
        const known_brand *brand = leading_brand(agent, (span){first, field.end});
        if (!brand || (first + 1 == field.end && !start->has_digit) ||
            (first > field.first && start->joint == JOINT_TIGHT && start->meaning.role != ROLE_BRAND))
            continue;
        *name = before_next_product(agent, (span){first, field.end});
        bool has_version = !start->in_brackets && agent->words[name->end].mark == '/';
        if (brand->kind == BRAND_SOFTWARE && !start->in_brackets && (!first || has_version))
            return false;
        return span_has_digit(agent, *name) || is_old(agent) ||
               (!has_version && (agent->platform != PLATFORM_NONE || start[1].joint == JOINT_TIGHT));
    }
    return false;
}

cue field_cue(const sentence *agent, span field, span *name) {
    char mark = agent->words[field.first].mark;
    bool is_labelled = field.first && role_at(agent, field.first - 1) == ROLE_MODEL_LABEL && mark != ';' &&
                       mark != ')' && !word_is(agent, field.first, "type");
    if (!is_labelled && find_branded(agent, field, name))
        return CUE_BRANDED;
    *name = field;
    if (is_labelled)
        return CUE_LABELLED;
    const word *start = &agent->words[field.first];
    bool is_version =
        !start->has_letter && memchr(agent->text.data + start->begin, '.', start->end - start->begin);
    if (follows_brand(agent, field.first) && !is_version &&
        (span_has_digit(agent, field) || (mark == ';' && agent->platform)))
        return CUE_BRANDED;
    span product = before_next_product(agent, field);
    bool is_own_field = agent->words[field.first].in_brackets && mark == ';' &&
                        (agent->platform == PLATFORM_KAIOS || agent->platform == PLATFORM_BLACKBERRY);
    bool is_first = !field.first && (is_old(agent) || (!agent->platform && digits_in(agent, product) > 1));
    if (is_own_field || (is_first && has_code(agent, product))) {
        *name = product;
        return CUE_PRODUCT;
    }
    return has_code(agent, field) ? CUE_CODE : CUE_WORDS;
}
