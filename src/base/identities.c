/* Each kind of id has a matcher, which is asked where such an id could be: at a digit, mostly. Versions,
 * build numbers and models are made of the same bytes, so the matchers go by shape and by the word before. */
#include "base/identities.h"

#include "base/digits.h"
#include "base/plain_text.h"

enum {
    IMEI_DIGITS = 14,
    MAC_DIGITS = 12,
    UUID_SIZE = 36,
    PHONE_DIGITS = 9,
    MOST_GROUPS = 16,
    LONGEST_GROUP = 10
};

typedef enum { IN_FREE_TEXT, IN_MODEL, IN_FILE_NAME, IN_MESSAGE } setting;

/* The text still open to masking; `begin` moves past each mask. */
typedef struct span {
    const char *begin, *end;
} span;

static bool is_digit(char byte) {
    return (unsigned char)(byte - '0') < 10;
}

static bool is_hex(char byte) {
    return g_ascii_isxdigit(byte);
}

static inline bool is_one_of(char byte, const char *bytes) {
    bool found = false;
    for (size_t index = 0; index < strlen(bytes); index++)
        found |= bytes[index] == byte;
    return found;
}

/* The byte at `at` + `offset`, or 0 outside the text. */
static char peek(span text, const char *at, ptrdiff_t offset) {
    return offset >= text.begin - at && offset < text.end - at ? at[offset] : '\0';
}

static span widen(span text, const char *at, bool (*belongs)(char)) {
    span run = {at, at};
    while (run.begin > text.begin && belongs(run.begin[-1]))
        run.begin--;
    while (run.end < text.end && belongs(*run.end))
        run.end++;
    return run;
}

static size_t size_of(span run) {
    return (size_t)(run.end - run.begin);
}

static bool has_letter(span run) {
    while (run.begin < run.end && !g_ascii_isalpha(*run.begin))
        run.begin++;
    return run.begin < run.end;
}

/* The letters before `at`, or before one or two bytes of punctuation there. */
static slice word_before(span text, const char *at) {
    for (int gap = 0; gap < 2 && at > text.begin && is_one_of(at[-1], " /:=_-"); gap++)
        at--;
    const char *begin = at;
    while (at - begin < 16 && g_ascii_isalpha(peek(text, begin, -1)))
        begin--;
    return slice_between(begin, at);
}

#define ENDS_WITH(word, ...) ends_with_any(word, (const char *const[]){__VA_ARGS__, NULL})

static inline bool ends_with_any(slice word, const char *const *endings) {
    for (; word.size && *endings; endings++) {
        slice ending = slice_of(*endings);
        if (word.size >= ending.size && (slice_end(word)[-1] | 0x20) == slice_end(ending)[-1] &&
            slice_starts_nocase(slice_from(word, word.size - ending.size), ending))
            return true;
    }
    return false;
}

/* Hex groups joined by - or :, as in UUIDs and in MAC and IPv6 addresses. */
static bool match_hex_groups(span text, span *id) {
    enum { LONGEST = 45 };
    char joint = peek(text, id->end, 0);
    if (joint != '-' && joint != ':')
        joint = peek(text, id->begin, -1);
    if (joint != '-' && joint != ':')
        return false;
    span all = *id;
    while (id->begin - all.begin < LONGEST &&
           (is_hex(peek(text, all.begin, -1)) || peek(text, all.begin, -1) == joint))
        all.begin--;
    while (all.end - id->end < LONGEST && (is_hex(peek(text, all.end, 0)) || peek(text, all.end, 0) == joint))
        all.end++;
    /* The hex letters that end a word before the id, as in "uuid-", are not part of it. */
    if (g_ascii_isalpha(peek(text, all.begin, -1)) && all.begin < id->begin)
        all.begin += size_of(widen((span){all.begin, id->begin}, all.begin, is_hex));
    size_t digits = 0, groups = 0;
    for (const char *at = all.begin; at < all.end; at++) {
        digits += *at != joint;
        groups += *at != joint && (at == all.begin || at[-1] == joint);
    }
    /* A host's name spells an IPv6 address with dashes. */
    bool may_be_ipv6 =
        joint == ':' ? groups >= 2 : groups >= 3 && peek(all, all.begin + (*all.begin == joint), 4) == joint;
    bool shortened_ipv6 =
        may_be_ipv6 && digits >= 5 && memmem(all.begin, size_of(all), (char[]){joint, joint}, 2);
    if (!shortened_ipv6 && (groups < 5 || digits < (joint == ':' ? 8 : 12)))
        return false;
    all.begin += *all.begin == joint;
    all.end -= all.end[-1] == joint;
    /* An IPv6 address may end as an IPv4 one. */
    for (int octet = 1;
         octet < 4 && joint == ':' && peek(text, all.end, 0) == '.' && is_digit(peek(text, all.end, 1));
         octet++)
        for (all.end++; is_digit(peek(text, all.end, 0));)
            all.end++;
    *id = all;
    return true;
}

/* Twelve hex digits in equal groups, whatever joins them. `id` is a run that may be any of the groups. */
static bool match_mac(span text, span *id) {
    ptrdiff_t size = (ptrdiff_t)size_of(*id), step = size + 1;
    if (size != 2 && size != 4 && size != 6)
        return false;
    for (int side = 0; side < 2; side++) {
        char joint = side ? peek(text, id->begin, -1) : peek(text, id->end, 0);
        bool is_joint = is_one_of(joint, size == 2 ? " -:._" : "-:._");
        span all = *id;
        while (is_joint && peek(text, all.end, 0) == joint &&
               widen((span){all.end + 1, text.end}, all.end + 1, is_hex).end - all.end == step)
            all.end += step;
        while (is_joint && peek(text, all.begin, -1) == joint &&
               all.begin - widen((span){text.begin, all.begin - 1}, all.begin - 1, is_hex).begin == step)
            all.begin -= step;
        if ((all.end - all.begin + 1) / step * size >= MAC_DIGITS &&
            (size != 6 || (!g_ascii_isalnum(peek(text, all.begin, -1)) &&
                           !g_ascii_isalnum(peek(text, all.end, 0)) && joint != '.'))) {
            *id = all;
            return true;
        }
    }
    return false;
}

/* Runs of digits with a little punctuation between them. */
typedef struct digit_groups {
    span runs[MOST_GROUPS];
    size_t count, digits;
} digit_groups;

static void read_groups(span text, span first, digit_groups *found) {
    found->runs[0] = first;
    found->count = 1;
    found->digits = size_of(first);
    for (const char *at = first.end; found->count < MOST_GROUPS; at = found->runs[found->count++].end) {
        ptrdiff_t gap = 0;
        while (gap < 3 && is_one_of(peek(text, at, gap), " -./_():+"))
            gap++;
        if (!gap || !is_digit(peek(text, at, gap)) ||
            (gap > 1 && (is_one_of(at[gap - 1], "+") || at[1] == '.')))
            break;
        span next = widen((span){at + gap, text.end}, at + gap, is_digit);
        if (size_of(next) > LONGEST_GROUP)
            break;
        found->runs[found->count] = next;
        found->digits += size_of(next);
    }
}

static unsigned value_of(const char *digits, size_t count) {
    unsigned value = 0;
    for (size_t index = 0; index < MIN(count, 9); index++)
        value = 10 * value + (unsigned)(digits[index] - '0');
    return value;
}

static bool is_day(const char *year, const char *month, const char *day) {
    return value_of(year, 4) - 1990 < 110 && value_of(month, 2) - 1 < 12 && value_of(day, 2) - 1 < 31;
}

/* How many of the groups are a date, with or without a time of day. */
static size_t date_groups(const digit_groups *found) {
    const span *runs = found->runs;
    size_t count = 0, digits = 0;
    if (size_of(runs[0]) == 8 && is_day(runs[0].begin, runs[0].begin + 4, runs[0].begin + 6))
        count = 1;
    else if (found->count >= 3 && size_of(runs[0]) == 4 && size_of(runs[1]) == 2 && size_of(runs[2]) == 2 &&
             is_day(runs[0].begin, runs[1].begin, runs[2].begin))
        count = 3;
    for (; count && count < found->count && size_of(runs[count]) % 2 == 0 &&
           digits + size_of(runs[count]) <= 6 && value_of(runs[count].begin, 2) < (digits ? 61 : 24);
         count++)
        digits += size_of(runs[count]);
    return count;
}

/* After a product's name, four small numbers are its version, unless they could be a subscriber's address. */
static bool is_ipv4(span text, const digit_groups *found) {
    const span *runs = found->runs;
    char joint = *runs[0].end, before = peek(text, runs[0].begin, -1);
    unsigned octets[4];
    for (size_t index = 0; index < 4; index++)
        if (size_of(runs[index]) > 3 ||
            (octets[index] = value_of(runs[index].begin, size_of(runs[index]))) > 255 ||
            (index && (runs[index].begin != runs[index - 1].end + 1 || runs[index].begin[-1] != joint)))
            return false;
    slice word = word_before(text, runs[0].begin);
    if (ENDS_WITH(word, "ip", "addr", "address", "client", "host", "peer", "remote", "src", "source", "from",
                  "via", "proxy") &&
        is_one_of(joint, ".-_"))
        return true;
    char after = peek(text, runs[3].end, 0);
    if (g_ascii_isalpha(after) || (after == joint && g_ascii_isalpha(peek(text, runs[3].end, 1))) ||
        (before == ':' && ENDS_WITH(word, "rv")) ||
        (before == '.' && is_digit(peek(text, runs[0].begin, -2))))
        return false;
    bool is_private = octets[0] == 10 || (octets[0] == 192 && octets[1] == 168) ||
                      (octets[0] == 172 && octets[1] / 16 == 1) || (octets[0] == 100 && octets[1] / 64 == 1);
    bool goes_on = after == joint && is_digit(peek(text, runs[3].end, 1));
    if (joint != '.' || goes_on || g_ascii_isalpha(before))
        return is_private && octets[3] && is_one_of(joint, ".-_") && MAX(octets[1], octets[2]) > 20;
    if (!is_one_of(before, "/._-") || peek(text, runs[0].begin, -2) == '/')
        return true;
    return octets[3] && (is_private || octets[0] == 192 ||
                         (octets[0] > 20 ? MAX(octets[1], octets[2]) : MIN(octets[1], octets[2])) > 30);
}

/* What the first few groups are like. */
typedef struct number_shape {
    size_t groups, digits, first_size, last_size, longest;
    size_t lone_digits; /* groups of one digit, between others */
    bool has_one_joint, has_dot, has_slash, has_colon;
} number_shape;

static number_shape shape_of(const digit_groups *found, size_t count) {
    const span *runs = found->runs;
    number_shape made = {count, 0, size_of(runs[0]), size_of(runs[count - 1]), .has_one_joint = true};
    for (size_t index = 0; index < count; index++) {
        made.digits += size_of(runs[index]);
        made.longest = MAX(made.longest, size_of(runs[index]));
        made.lone_digits += index && index + 1 < count && size_of(runs[index]) == 1;
        for (const char *at = index ? runs[index - 1].end : runs[0].begin; at < runs[index].begin; at++) {
            made.has_one_joint &= *at == *runs[0].end;
            made.has_dot |= *at == '.';
            made.has_slash |= *at == '/' || *at == '_';
            made.has_colon |= *at == ':';
        }
    }
    return made;
}

static bool is_grouped_imei(number_shape shape, bool ends_a_word) {
    return shape.digits >= IMEI_DIGITS &&
           (shape.has_one_joint ||
            (!ends_a_word && !shape.has_colon && !shape.lone_digits && shape.first_size > 1 &&
             (!shape.has_dot || (shape.longest > 5 && shape.digits <= IMEI_DIGITS + 2))));
}

static bool is_phone(span text, const char *at, number_shape shape, bool ends_a_word) {
    ptrdiff_t bracket = peek(text, at, -1) == '(';
    if (peek(text, at, -1 - bracket) == '+' && !g_ascii_isalnum(peek(text, at, -2 - bracket)))
        return shape.digits >= 8;
    if (shape.has_colon)
        return false;
    slice word = word_before(text, at - bracket);
    if (ENDS_WITH(word, "msisdn", "mdn") || (word.size == 3 && ENDS_WITH(word, "tel")) ||
        (is_one_of(peek(text, slice_end(word), 0), ":=") && ENDS_WITH(word, "phone", "mobile", "number")))
        return true;
    if (ends_a_word || shape.last_size < 2 || shape.groups < 2 || (shape.has_dot && shape.has_slash))
        return false;
    /* A trunk prefix, or the 00 of an international call. */
    if (*at == '0' && shape.first_size > 1)
        return shape.digits >= PHONE_DIGITS && shape.lone_digits <= (at[1] == '0');
    if (shape.lone_digits)
        return false;
    bool is_version = is_one_of(peek(text, at, -1), "/_-") && g_ascii_isalnum(peek(text, at, -2));
    if (shape.has_dot || shape.has_slash) {
        size_t lead = shape.groups == 4 && shape.first_size == 1;
        return (shape.groups == 3 + lead && shape.last_size == 4 && (lead || shape.first_size == 3) &&
                shape.digits - lead >= 10 && shape.digits <= 11 &&
                (shape.digits - lead == 10 || !is_version)) ||
               (!is_version && shape.has_one_joint && shape.first_size > 1 && shape.groups >= 3 &&
                shape.digits >= (shape.first_size == 3 && shape.groups == 3 ? 9 : 10));
    }
    if (shape.groups == 2)
        return shape.first_size >= 2 && shape.first_size <= 5 && shape.digits >= 10 && shape.last_size >= 5;
    if (shape.first_size == 1 ||
        (is_version && !shape.has_one_joint && !bracket && shape.last_size == 4 && shape.first_size == 4))
        return shape.digits >= 11 && shape.first_size == 1;
    return shape.digits > PHONE_DIGITS ||
           (shape.has_one_joint && shape.longest <= 3 && shape.groups + shape.digits >= 12);
}

/* Whether "Android 14; " precedes. Some tablets' models are nine digits, and this is where a model stands. */
static bool follows_android(span text, const char *at) {
    if (peek(text, at, -1) != ' ' || peek(text, at, -2) != ';')
        return false;
    ptrdiff_t space = -3;
    while (space > -12 && (is_digit(peek(text, at, space)) || peek(text, at, space) == '.'))
        space--;
    return at + space - text.begin >= 7 && !memcmp(at + space - 7, "Android ", 8);
}

static bool is_nine_digit_model(span text, span run, setting where) {
    return *run.begin != '0' && (where == IN_MODEL || follows_android(text, run.begin) ||
                                 slice_starts(slice_between(run.end, text.end), SLICE(" Build/")));
}

/* Files are numbered by time, or from 0. */
static bool is_time_or_count(span run) {
    size_t size = size_of(run);
    return (size > 4 && !memcmp(run.begin, "0000", 4)) ||
           ((size == 10 || size == 13) && *run.begin == '1' && run.begin[1] >= '4') ||
           (size >= 10 && size <= 17 && size != 15 && is_day(run.begin, run.begin + 4, run.begin + 6));
}

/* Whether the groups start with an IMEI or a phone number. Then `count` is all that go on with it. */
static bool match_groups(span text, const digit_groups *found, size_t *count) {
    const char *at = found->runs[0].begin;
    char before = peek(text, at, -1);
    bool ends_a_word = g_ascii_isalpha(before) || (before == '.' && g_ascii_isalnum(peek(text, at, -2)));
    /* The 2201117 of "12 2201117TG" starts a word of its own. */
    size_t whole = found->count -
                   (found->count > 1 && g_ascii_isalpha(peek(text, found->runs[found->count - 1].end, 0)));
    for (*count = found->count; *count; --*count) {
        number_shape shape = shape_of(found, *count);
        if (shape.digits < 7)
            break;
        if ((is_grouped_imei(shape, ends_a_word) && (*count <= whole || shape.has_one_joint)) ||
            (*count <= whole && is_phone(text, at, shape, ends_a_word))) {
            *count = MAX(*count, whole);
            return true;
        }
    }
    return false;
}

/* The code of a body that allocates TACs, or of North America. */
static bool starts_a_number(span run, size_t digits) {
    unsigned code = value_of(run.begin, MIN(size_of(run), 2));
    return code == 35 || code == 86 || (code == 1 && digits == 11);
}

/* A TAC and then a serial, as fields between any punctuation. The check digit that may follow tells nothing.
 */
static bool match_imei_fields(span text, span *id) {
    if (size_of(*id) != 8 || !starts_a_number(*id, IMEI_DIGITS) ||
        !is_one_of(peek(text, id->end, 0), "!#$&'*,;=\\^|~"))
        return false;
    const char *next = id->end + 1 + (peek(text, id->end, 1) == ' ');
    span serial = widen((span){next, text.end}, next, is_digit);
    if (size_of(serial) < 6 || size_of(serial) > 8)
        return false;
    id->end = serial.end;
    return true;
}

/* `id` is a run of digits. If it is none, `id->end` may move past more that is none. */
static bool match_number(span text, span *id, setting where) {
    char before = peek(text, id->begin, -1), after = peek(text, id->end, 0);
    size_t size = size_of(*id), count;
    bool is_long = size > PHONE_DIGITS || (size == PHONE_DIGITS && !g_ascii_isalpha(before) &&
                                           !g_ascii_isalpha(after) && !is_nine_digit_model(text, *id, where));
    if (size < 7 && !is_one_of(after, " -./_():+"))
        return false;
    if (match_imei_fields(text, id))
        return true;
    digit_groups found;
    read_groups(text, *id, &found);
    if (found.digits < 7 && found.count < 4)
        return false;
    if (found.count >= 4 && is_ipv4(text, &found)) {
        id->end = found.runs[3].end;
        return where != IN_MESSAGE;
    }
    if (before != '+' && (count = date_groups(&found)) && (where >= IN_FILE_NAME || count != 2)) {
        id->end = found.runs[count - 1].end;
        return false;
    }
    if (!match_groups(text, &found, &count))
        return is_long;
    /* In "Note 12 0171 2345678" the first number belongs to the model. */
    if (count > 1 && after == ' ' &&
        (g_ascii_isalpha(peek(text, id->begin, -2)) || g_ascii_isalpha(before)) && *id->begin != '0' &&
        before != '+' && !is_long && !starts_a_number(*id, found.digits)) {
        digit_groups rest;
        read_groups(text, found.runs[1], &rest);
        size_t rest_count;
        if ((rest.digits >= IMEI_DIGITS || *rest.runs[0].begin == '0' || size + rest.digits < IMEI_DIGITS) &&
            rest.digits > PHONE_DIGITS &&
            (size_of(rest.runs[0]) > PHONE_DIGITS || match_groups(text, &rest, &rest_count)))
            return false;
    }
    id->end = found.runs[count - 1].end;
    id->begin -= before == '(' && memchr(id->begin, ')', size_of(*id));
    return true;
}

/* A number such as 8.733768846357008e+18 is too large for an id; hashed names are written so. */
static bool skip_huge_number(span text, span *digits) {
    if (size_of(*digits) != 1 || peek(text, digits->end, 0) != '.')
        return false;
    const char *end = widen((span){digits->end + 1, text.end}, digits->end + 1, is_digit).end;
    if (text.end - end < 4 || !is_one_of(*end, "eE") || end[1] != '+' || !is_digit(end[2]) ||
        !is_digit(end[3]) || value_of(end + 2, 2) < 16 || end - digits->end > 18)
        return false;
    digits->end = end + 4;
    return true;
}

static bool is_mailbox_byte(char byte) {
    return g_ascii_isalnum(byte) || (byte & 0x80) || is_one_of(byte, "._%+-'");
}

static bool is_domain_byte(char byte) {
    return g_ascii_isalnum(byte) || (byte & 0x80) || byte == '.' || byte == '-';
}

static bool match_email(span text, const char *at, span *id) {
    span domain = widen((span){at + 1, text.end}, at + 1, is_domain_byte);
    const char *dot = memrchr(domain.begin, '.', size_of(domain) - (size_of(domain) > 0));
    if (!dot || is_digit(dot[1]) || !is_mailbox_byte(peek(text, at, -1)))
        return false;
    *id = (span){widen((span){text.begin, at}, at, is_mailbox_byte).begin, domain.end};
    return true;
}

/* Decimal digits in base64, as some gateways append an IMEI or phone number: each three give such a four. */
static bool match_base64_number(span text, const char *at, span *id) {
    const char *end = at;
    while (text.end - end >= 4 && is_one_of(end[0], "MNO") && is_one_of(end[1], "DTjz") &&
           is_one_of(end[2], "AEIMQUYcgk") && is_one_of(end[3], "wxyz012345"))
        end += 4;
    if (end - at < 12)
        return false;
    while (end < text.end && (g_ascii_isalnum(*end) || *end == '='))
        end++;
    *id = (span){at, end};
    return true;
}

/* Whether an id holds the byte at `at`. If none does, `id->end` is where to look next. */
static bool match_id(span text, const char *at, setting where, span *id) {
    *id = (span){at, at + 1};
    if (*at == '@')
        return match_email(text, at, id);
    if (!is_hex(*at))
        return match_base64_number(text, at, id);
    span digits = is_digit(*at) ? widen(text, at, is_digit) : *id;
    *id = digits;
    if (is_digit(*at) && (skip_huge_number(text, id) || (where >= IN_FILE_NAME && is_time_or_count(digits))))
        return false;
    *id = widen(text, at, is_hex);
    bool is_number = size_of(*id) == size_of(digits) && is_digit(*at);
    if (where == IN_MESSAGE) {
        /* Hashes and UUIDs tell files apart, and an address is a broker's. */
        bool is_in_hash = size_of(*id) > size_of(digits) + 3 ||
                          (size_of(digits) < IMEI_DIGITS && !is_number) ||
                          match_hex_groups(text, &(span){id->begin, id->end});
        if (is_in_hash && (size_of(digits) < IMEI_DIGITS || size_of(*id) > 24))
            return false;
        *id = digits;
        return match_number(text, id, where);
    }
    if (size_of(*id) >= MAC_DIGITS && !is_number)
        return true;
    span groups = *id;
    bool is_grouped = match_hex_groups(text, &groups) || match_mac(text, &groups);
    /* Its first groups may pass for a number. */
    if (is_grouped && (size_of(groups) >= UUID_SIZE || has_letter(groups))) {
        *id = groups;
        return true;
    }
    if (is_number) {
        if (match_number(text, id, where))
            return true;
        if (id->end > digits.end)
            return false;
    }
    *id = is_grouped ? groups : *id;
    if (is_grouped)
        return true;
    *id = digits;
    return !is_number && is_digit(*at) && match_number(text, id, where);
}

/* Ids but for e-mail addresses and base64 lie in a stretch of hex digits and joints, and the shortest, such
 * as 1.2.3.4, weighs 7. Few stretches of an agent do, so this is all that most of it costs. */
static span next_stretch(span text) {
    enum { GOES_ON = 0x80, MAY_BE_BASE64 = 0x40, WEIGHT = 0x0F, ENOUGH = 7, ONE = GOES_ON | 1 };
    static const uint8_t kinds[256] = {[' '] = GOES_ON,
                                       ['('] = GOES_ON,
                                       GOES_ON,
                                       ['+'] = GOES_ON,
                                       ['-'] = ONE,
                                       ONE,
                                       GOES_ON,
                                       ['0'] = ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       [':'] = ONE,
                                       ['@'] = GOES_ON | ENOUGH,
                                       ['A'] = ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ['M'] = MAY_BE_BASE64,
                                       MAY_BE_BASE64,
                                       MAY_BE_BASE64,
                                       ['_'] = ONE,
                                       ['a'] = ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE,
                                       ONE};
    const char *at = text.begin;
    for (unsigned weight = 0; at < text.end; at++) {
        unsigned kind = kinds[(unsigned char)*at];
        weight = (weight + (kind & WEIGHT)) & (0 - (kind >> 7));
        if (weight >= ENOUGH)
            break;
        if (kind & MAY_BE_BASE64 && is_one_of(peek(text, at, 1), "DTjz"))
            return (span){at, at + 1};
    }
    span found = {at, at};
    while (at < text.end && found.begin > text.begin && kinds[(unsigned char)found.begin[-1]] & GOES_ON)
        found.begin--;
    while (found.end < text.end && kinds[(unsigned char)*found.end] & GOES_ON)
        found.end++;
    return found;
}

static bool may_start_id(const char *at, const char *end) {
    if (is_digit(*at) || *at == '@' || is_one_of(*at, "MNO"))
        return true;
    /* An address may have no digit at all. */
    return is_hex(*at) && end - at >= MAC_DIGITS &&
           (are_eight_hex_digits(at) || (at[2] == at[5] && at[2] == at[8] && is_one_of(at[2], ":-. ")) ||
            (at[4] == at[9] && is_one_of(at[4], ":-.")));
}

/* The next id, if there is one. */
static bool find_id(span rest, setting where, span *id) {
    for (span stretch = {rest.begin, rest.begin}; stretch.begin < rest.end;) {
        const char *at = stretch.begin;
        if (at >= stretch.end) {
            stretch = next_stretch((span){at, rest.end});
        } else if (!may_start_id(at, rest.end)) {
            stretch.begin++;
        } else if (!match_id(rest, at, where, id)) {
            stretch.begin = MAX(id->end, at + 1);
        } else {
            /* An id inside an e-mail address takes the whole address with it. */
            const char *sign =
                widen((span){id->end, id->end + MIN(rest.end - id->end, 64)}, id->end, is_mailbox_byte).end;
            span address;
            if (peek(rest, sign, 0) == '@' && match_email(rest, sign, &address))
                *id = (span){MIN(id->begin, address.begin), address.end};
            return true;
        }
    }
    return false;
}

/* Takes a number of at most `most` digits, or returns -1. */
static long take_number(slice *rest, int base, size_t least, size_t most) {
    long value = 0;
    size_t size = 0;
    for (int digit; size < MIN(most, rest->size) && (digit = g_ascii_xdigit_value(rest->data[size])) >= 0 &&
                    digit < base;
         size++)
        value = value * base + digit;
    *rest = slice_from(*rest, size);
    return size >= least ? value : -1;
}

/* Takes a byte, or an escape and returns what it stands for. */
static gunichar take_unescaped(slice *rest) {
    slice after = slice_from(*rest, 1);
    long value = -1;
    if (*rest->data == '%') {
        while (after.size >= 4 && slice_starts(after, SLICE("25")) && is_hex(after.data[2]) &&
               is_hex(after.data[3]))
            after = slice_from(after, 2);
        value = take_number(&after, 16, 2, 2);
    } else if (*rest->data == '\\' && after.size && is_one_of(*after.data, "xu/")) {
        size_t size = *after.data == 'u' ? 4 : *after.data == 'x' ? 2 : 0;
        after = slice_from(after, 1);
        value = size ? take_number(&after, 16, size, size) : '/';
    } else if (slice_starts(*rest, SLICE("&#"))) {
        bool is_in_hex = after.size > 1 && is_one_of(after.data[1], "xX");
        after = slice_from(after, 1 + (size_t)is_in_hex);
        value = take_number(&after, is_in_hex ? 16 : 10, 1, 5);
        after = slice_from(after, slice_starts(after, SLICE(";")));
    }
    gunichar taken = value < 0 ? (unsigned char)*rest->data : (gunichar)value;
    *rest = value < 0 ? slice_from(*rest, 1) : after;
    return taken;
}

/* Takes a character, and returns the ASCII that it is like: 0 if it is invisible, and 0x80 if like none. */
static char take_likeness(slice *rest) {
    gunichar found = take_unescaped(rest);
    int following = found >= 0xC2 && found < 0xF5 ? 1 + (found >= 0xE0) + (found >= 0xF0) : 0;
    found &= following ? 0x3FU >> following : ~0U;
    for (slice after = *rest; following-- && after.size; *rest = after) {
        gunichar next = take_unescaped(&after);
        if (next >> 6 != 2)
            return (char)0x80;
        found = found << 6 | (next & 0x3F);
    }
    found -= found > 0xFF00 && found < 0xFF5F ? 0xFEE0 : 0; /* full-width forms */
    if (found < 0x80)
        return (char)(found < ' ' ? ' ' : found);
    GUnicodeType type = g_unichar_type(found);
    return (char)(type == G_UNICODE_DECIMAL_NUMBER                        ? '0' + g_unichar_digit_value(found)
                  : type == G_UNICODE_DASH_PUNCTUATION || found == 0x2212 ? '-'
                  : type == G_UNICODE_SPACE_SEPARATOR || type == G_UNICODE_CONTROL ? ' '
                  : type == G_UNICODE_FORMAT                                       ? 0
                                                                                   : 0x80);
}

bool may_hide_ids(slice text) {
    uint8_t found = 0;
    for (size_t index = 0; index < text.size; index++) {
        unsigned char byte = (unsigned char)text.data[index];
        found |= (byte == '%') | (byte == '\\') | (byte == '&') | ((unsigned char)(byte - ' ') > '~' - ' ');
    }
    return found;
}

/* Looks for ids in `view`, whose bytes stand at `offsets` in the text, or where they do if that is NULL. */
static bool mask_view(slice text, slice view, const size_t *offsets, setting where, buffer *out) {
    span rest = {view.data, slice_end(view)};
    size_t done = 0;
    for (span id; find_id(rest, where, &id); rest.begin = id.end) {
        size_t begin = (size_t)(id.begin - view.data), end = (size_t)(id.end - view.data);
        buffer_add(out, (slice){text.data + done, (offsets ? offsets[begin] : begin) - done});
        buffer_add(out, SLICE(ID_MASK));
        done = offsets ? offsets[end] : end;
    }
    buffer_add(out, slice_from(text, done));
    return done;
}

static bool mask(slice text, setting where, buffer *out) {
    if (!may_hide_ids(text))
        return text.size && mask_view(text, text, NULL, where, out);
    size_t *offsets = malloc((text.size + 1) * (sizeof *offsets + 1)), size = 0;
    if (!offsets)
        return out->failed = true;
    char *view = (char *)(offsets + text.size + 1);
    for (slice rest = text; rest.size; size += view[size] != 0) {
        offsets[size] = text.size - rest.size;
        view[size] = take_likeness(&rest);
    }
    offsets[size] = text.size;
    bool masked = mask_view(text, (slice){view, size}, offsets, where, out);
    free(offsets);
    return masked;
}

bool mask_ids(slice text, buffer *out) {
    return mask(text, IN_FREE_TEXT, out);
}

bool mask_ids_in_model(slice name, buffer *out) {
    return mask(name, IN_MODEL, out);
}

bool mask_ids_in_file_name(slice name, buffer *out) {
    return mask(name, IN_FILE_NAME, out);
}

char *message_copy(slice message) {
    g_autofree char *plain = plain_text_copy(message);
    buffer masked = {0};
    for (slice rest = slice_of(plain); rest.size;) {
        slice word = slice_take(&rest, ' ');
        size_t digits = count_digits(word);
        if (strspn(word.data, "0123456789.,:;()%") >= word.size &&
            (digits < IMEI_DIGITS || digits > IMEI_DIGITS + 2))
            buffer_add(&masked, word); /* a figure */
        else
            mask(word, IN_MESSAGE, &masked);
        buffer_add(&masked, slice_between(slice_end(word), rest.data));
    }
    char *copy = g_strndup(buffer_text(&masked).data, masked.size);
    buffer_free(&masked);
    return copy;
}
