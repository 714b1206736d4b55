#include "recognize/learned/cues.h"

float cue_prior(cue which) {
    static const float priors[CUES] = {
        [CUE_PART] = 0.01F,    [CUE_WORDS] = 0.03F,   [CUE_CODE] = 0.2F,
        [CUE_PRODUCT] = 0.7F,  [CUE_BRANDED] = 0.88F, [CUE_LABELLED] = 0.9F,
        [CUE_ANDROID] = 0.95F, [CUE_APPLE] = 0.99F,   [CUE_HINT] = 0.999F,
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
    bool is_glued = last->has_digit && (size >= SHORTEST_GLUED || !brand->is_tag);
    return last->key_end == end || is_glued ? brand : NULL;
}

/* Up to the next punctuation, or Build. */
static span field_at(const sentence *agent, size_t first) {
    span field = {first, first};
    while (field.end < agent->count && role_at(agent, field.end) != ROLE_BUILD &&
           (field.end == first || agent->words[field.end].joint != JOINT_FIELD))
        field.end++;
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

static bool has_digit(const sentence *agent, span words) {
    bool found = false;
    for (size_t index = words.first; index < words.end; index++)
        found |= agent->words[index].has_digit;
    return found;
}

/* Letters and digits in a word or two joined ones, as in QX-200; but not 320x240, 420dpi or V1.2. */
static bool has_code(const sentence *agent, span words) {
    for (size_t at = words.first; at < words.end;) {
        span token = {at, MIN(words.end, sentence_run_end(agent, at, JOINT_SPACE))};
        slice text = sentence_text(agent, token.first, token.end);
        if (has_digit(agent, token) && g_ascii_isalpha(text.data[0]) && !memchr(text.data, '.', text.size))
            return true;
        at = token.end;
    }
    return false;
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
    return is_product && last > words.first && has_digit(agent, rest) && !agent->words[last].in_brackets
               ? rest
               : words;
}

/* "QX-200-TB4 Qorex IMS 6.0" starts with the model; "term-Qorex/QX-200-1.0" has it after the vendor. */
static bool find_ims_name(const sentence *agent, span field, span *name) {
    if (!field.first && word_is(agent, field.end, "ims")) {
        *name = (span){0, MIN(field.end, sentence_run_end(agent, 0, JOINT_SPACE))};
        return has_code(agent, *name);
    }
    size_t vendor = field.first;
    while (vendor && field.first - vendor < 4 && !word_is(agent, vendor, "term"))
        vendor--;
    if (!word_is(agent, vendor, "term") || vendor + 1 >= field.first || agent->words[field.first].mark != '/')
        return false;
    for (size_t between = vendor + 1; between < field.first; between++)
        if (agent->words[between].joint == JOINT_FIELD)
            return false;
    size_t hyphen = field.end - 1;
    while (hyphen > field.first && agent->text.data[agent->words[hyphen].begin - 1] != '-')
        hyphen--;
    *name = (span){field.first, hyphen > field.first ? MIN(field.end, hyphen) : field.end};
    if (!has_digit(agent, *name))
        *name = field;
    return true;
}

/* A brand with a field of its own: "NOKIA; Lumia 625", "DoCoMo/2.0 F07A". */
static bool follows_brand(const sentence *agent, size_t first) {
    size_t before =
        first - (first > 1 && !agent->words[first - 1].has_letter && agent->words[first - 1].mark == '/');
    return before && role_at(agent, before - 1) == ROLE_BRAND &&
           agent->words[before - 1].joint != JOINT_TIGHT && agent->words[first].mark != ')';
}

cue field_cue(const sentence *agent, span field, span *name) {
    *name = field;
    if (agent->has_ims && find_ims_name(agent, field, name))
        return CUE_LABELLED;
    *name = field;
    if (field.first && role_at(agent, field.first - 1) == ROLE_MODEL_LABEL &&
        agent->words[field.first].mark != ';' && agent->words[field.first].mark != ')')
        return CUE_LABELLED;
    for (size_t first = field.first; first < field.end; first++) {
        span branded = {first, field.end};
        if (first > field.first && agent->words[first].joint == JOINT_TIGHT)
            continue;
        if (leading_brand(agent, branded) && (has_digit(agent, branded) || agent->platform != PLATFORM_NONE ||
                                              agent->words[first + 1].joint == JOINT_TIGHT)) {
            *name = before_next_product(agent, branded);
            bool is_app = !has_digit(agent, *name) && !agent->words[first].in_brackets &&
                          agent->words[name->end].mark == '/' && agent->platform == PLATFORM_ANDROID;
            return is_app ? CUE_WORDS : CUE_BRANDED;
        }
    }
    if (follows_brand(agent, field.first) && has_digit(agent, field))
        return CUE_BRANDED;
    bool is_old = agent->platform == PLATFORM_FEATURE_PHONE || agent->platform == PLATFORM_SYMBIAN ||
                  agent->platform == PLATFORM_WINDOWS_PHONE || agent->platform == PLATFORM_NONE;
    span product = before_next_product(agent, field);
    if (!field.first && is_old && has_code(agent, product)) {
        *name = product;
        return CUE_PRODUCT;
    }
    return has_code(agent, field) ? CUE_CODE : CUE_WORDS;
}
