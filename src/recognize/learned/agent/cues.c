#include "recognize/learned/agent/cues.h"

#include "recognize/learned/product_lines.h"

static size_t key_size(const word *self) {
    return (size_t)(self->key_end - self->key_begin);
}

static word_role role_at(const word_list *agent, size_t index) {
    return index < agent->count ? agent->words[index].meaning.role : ROLE_NONE;
}

/* en, en-us, fil-PH, zh_Hans_CN, es-419, sr_RS_#Latn. */
bool is_language_tag(const word_list *agent, span field) {
    for (size_t at = field.first + 2; at < field.end; at++)
        if (agent->words[at].mark == '#')
            field.end = at;
    const word *first = &agent->words[field.first];
    if (field.end - field.first > 3 || key_size(first) < 2 || first->has_digit ||
        first->meaning.role == ROLE_BRAND)
        return false;
    bool is_lower = g_ascii_islower(agent->text.data[first->begin + 1]);
    bool has_three_letters = key_size(first) == 3 && g_ascii_islower(agent->text.data[first->begin]) &&
                             field.end - field.first == 2;
    if (key_size(first) != 2 && !has_three_letters)
        return false;
    for (const word *next = first + 1; next < agent->words + field.end; next++) {
        bool is_region = next->has_digit ? is_lower && word_is(agent, (size_t)(next - agent->words), "419")
                                         : key_size(next) == 2 || (is_lower && next == first + 1 &&
                                                                   field.end - field.first == 3);
        if (next->joint != JOINT_TIGHT || !is_region)
            return false;
    }
    return true;
}

bool is_apple_identifier(const word_list *agent, size_t index) {
    const word *self = &agent->words[index];
    if (!self->has_digit || !self->has_letter)
        return false;
    slice text = words_text(agent, index, index + 1);
    return is_apple_product(slice_take(&text, ',')) && text.size;
}

const known_brand *leading_brand(const word_list *agent, span words) {
    enum { SHORTEST_GLUED = 5 };
    const known_brand *brand = agent->words[words.first].may_start_brand
                                   ? brand_leading(words_key(agent, words.first, words.end))
                                   : NULL;
    if (!brand)
        return NULL;
    size_t size = strlen(brand->key), end = agent->words[words.first].key_begin + size;
    const word *last = &agent->words[words.first];
    while (last->key_end < end)
        last++;
    bool is_glued = last->has_digit && (size >= SHORTEST_GLUED || !brand_is_tag(brand));
    return last->key_end == end || is_glued ? brand : NULL;
}

/* Punctuation that names contain, as "Zeta #5" and "Slate 5,3" do. */
static bool continues_field(const word *next) {
    return next->joint != JOINT_FIELD || next->gap == '#' || next->gap == '|' || next->gap == '_' ||
           (next->gap == ',' && !next->has_letter);
}

/* The firmware's label, or a platform's product as in "Release/2014". */
static bool ends_slot(const word_list *agent, size_t index) {
    word_role role = role_at(agent, index);
    return role == ROLE_BUILD || (role == ROLE_SYNTAX && agent->words[index].joint == JOINT_SPACE &&
                                  agent->words[index + 1].mark == '/');
}

static span field_at(const word_list *agent, size_t first) {
    span field = {first, first};
    while (field.end < agent->count && !ends_slot(agent, field.end) &&
           (field.end == first || continues_field(&agent->words[field.end])))
        field.end++;
    return field;
}

static bool is_before_build(const word_list *agent, span field) {
    return role_at(agent, field.end) == ROLE_BUILD && agent->words[field.end].joint != JOINT_FIELD;
}

/* Logs that cannot hold a semicolon put something else in its place. */
static bool starts_next_field(const word *first) {
    return first->mark == ';' || first->mark == ',' || first->mark == '#';
}

static span field_after_android(const word_list *agent) {
    size_t at = 0;
    bool is_system_form = false;
    for (; at < agent->count && role_at(agent, at) != ROLE_ANDROID; at++)
        is_system_form |= role_at(agent, at) == ROLE_LINUX;
    if (at == agent->count)
        return (span){0};
    is_system_form |= agent->words[at].meaning.platform == PLATFORM_HARMONY;
    for (at = field_at(agent, at).end; at < agent->count && starts_next_field(&agent->words[at]);) {
        span field = field_at(agent, at);
        if (field.end == at || is_before_build(agent, field))
            return field;
        bool is_platform = role_at(agent, at) >= ROLE_FILLER && field.end - at == 1;
        if (!is_platform && !is_language_tag(agent, field))
            return is_system_form && role_at(agent, at) < ROLE_SYNTAX ? field : (span){0};
        at = field.end;
    }
    return (span){0};
}

/* Finds the slot from its other end, where the word Android or the punctuation is missing. */
static span field_before_build(const word_list *agent) {
    for (size_t end = 1; end < agent->count; end++) {
        if (role_at(agent, end) != ROLE_BUILD || agent->words[end].joint != JOINT_SPACE ||
            agent->words[end + 1].mark != '/')
            continue;
        size_t first = end - 1;
        while (first && continues_field(&agent->words[first]) && role_at(agent, first) != ROLE_ANDROID)
            first--;
        if (role_at(agent, first) != ROLE_ANDROID)
            return agent->words[first].mark == ';' ? (span){first, end} : (span){0};
        first = words_run_end(agent, first, JOINT_SPACE);
        if (first < end && !agent->words[first].has_letter)
            first = words_run_end(agent, first, JOINT_SPACE);
        span tag = {first, words_run_end(agent, first, JOINT_SPACE)};
        bool has_tag = tag.end < end && g_ascii_islower(agent->text.data[agent->words[first].begin]) &&
                       is_language_tag(agent, tag);
        return (span){MIN(end, has_tag ? tag.end : first), end};
    }
    return (span){0};
}

span android_field(const word_list *agent) {
    if (agent->platform == PLATFORM_WINDOWS_PHONE || agent->platform == PLATFORM_KAIOS)
        return (span){0};
    span field = field_after_android(agent);
    field = field.end > field.first ? field : field_before_build(agent);
    const char *text = agent->text.data + agent->words[field.first].begin;
    bool is_locale = field.end == field.first + 2 && g_ascii_islower(text[0]) &&
                     key_size(&agent->words[field.first]) == 2 && text[2] == '-' &&
                     is_language_tag(agent, field);
    return is_locale ? (span){0} : field;
}

/* Letters and digits in a word or two joined ones, as in QX-200; but not 320x240, 420dpi or V1.2. */
static bool has_code(const word_list *agent, span words) {
    for (size_t at = words.first; at < words.end;) {
        span token = {at, MIN(words.end, words_run_end(agent, at, JOINT_SPACE))};
        slice text = words_text(agent, token.first, token.end);
        if (span_has_digit(agent, token) && g_ascii_isalpha(text.data[0]) &&
            !memchr(text.data, '.', text.size))
            return true;
        at = token.end;
    }
    return false;
}

static size_t digits_in(const word_list *agent, span words) {
    slice key = words_key(agent, words.first, words.end);
    size_t digits = 0;
    for (size_t at = 0; at < key.size; at++)
        digits += g_ascii_isdigit(key.data[at]);
    return digits;
}

/* Leaves out a version or the next product, which only a space sets apart: "LG-ME970 MIC/1.1". */
static span before_next_product(const word_list *agent, span words) {
    for (size_t at = words.first + 1; at < words.end && agent->platform != PLATFORM_ANDROID; at++) {
        slice text = words_text(agent, at, at + 1);
        if (agent->words[at].joint == JOINT_SPACE && g_ascii_isdigit(text.data[0]) &&
            memchr(text.data, '.', text.size) && span_has_digit(agent, (span){words.first, at}))
            return (span){words.first, at};
    }
    bool has_value = agent->words[words.end].mark == '/' || agent->words[words.end].mark == '=';
    if (!has_value && agent->words[words.end].joint == JOINT_FIELD)
        return words;
    size_t last = words.end - 1;
    while (last > words.first && agent->words[last].joint == JOINT_TIGHT)
        last--;
    span rest = {words.first, last};
    bool is_product = has_value || agent->words[words.end].joint == JOINT_TIGHT;
    return is_product && last > words.first && span_has_digit(agent, rest) && !agent->words[last].in_brackets
               ? rest
               : words;
}

/* A brand with a field of its own: "NOKIA; Lumia 625", "DoCoMo/2.0 F07A". */
static bool follows_brand(const word_list *agent, size_t first) {
    size_t before =
        first - (first > 1 && !agent->words[first - 1].has_letter && agent->words[first - 1].mark == '/');
    return before && role_at(agent, before - 1) == ROLE_BRAND &&
           agent->words[before - 1].joint != JOINT_TIGHT && agent->words[first].mark != ')';
}

/* Platforms from before apps, whose agents have few products besides the phone. */
static bool is_old(const word_list *agent) {
    return platforms[agent->platform].system == SYSTEM_OTHER_PHONE;
}

/* The words from a well-known brand on, unless they look like its app: "Huawei-Health/1.0". */
static bool find_branded(const word_list *agent, span field, span *name) {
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

/* The words from a maker's prefix on, unless they look like its app: "Galaxy Store/4.5". */
static bool find_product_line(const word_list *agent, span field, span *name) {
    size_t first = field.first;
    if (!starts_product_line(words_text(agent, first, field.end)))
        return false;
    *name = before_next_product(agent, (span){first, field.end});
    return span_has_digit(agent, *name) ||
           (name->end - first > 1 && agent->words[first].in_brackets && agent->words[name->end].mark != '/');
}

cue field_cue(const word_list *agent, span field, span *name) {
    char mark = agent->words[field.first].mark;
    bool is_labelled = field.first && role_at(agent, field.first - 1) == ROLE_MODEL_LABEL && mark != ';' &&
                       mark != ')' && !word_is(agent, field.first, "type");
    if (!is_labelled && (find_branded(agent, field, name) || find_product_line(agent, field, name)))
        return CUE_BRANDED;
    *name = field;
    if (is_labelled) {
        *name = agent->words[field.end].mark == '=' ? before_next_product(agent, field) : field;
        return CUE_LABELLED;
    }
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
