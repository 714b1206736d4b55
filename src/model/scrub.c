#include "model/scrub.h"

#include "base/digits.h"

enum {
    ID_DIGITS = 14,
    EMBEDDED_PHONE_DIGITS = 10,
    PHONE_DIGITS = 9,
    INTERNATIONAL_DIGITS = 8,
    LONGEST_GROUP = 8
};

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

static bool is_one_of(char byte, const char *bytes) {
    for (; *bytes; bytes++)
        if (*bytes == byte)
            return true;
    return false;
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
    bool shortened_ipv6 = groups >= 2 && digits >= 5 && memmem(all.begin, size_of(all), "::", 2);
    if (!shortened_ipv6 && (groups < 5 || digits < (joint == ':' ? 8 : 12)))
        return false;
    all.begin += *all.begin == joint;
    all.end -= all.end[-1] == joint;
    *id = all;
    return true;
}

typedef struct digit_groups {
    const char *end;
    size_t count, digits;
    bool all_octets;
} digit_groups;

/* Short runs of digits from `at`, with one of `joints` between them, or up to `widest_gap`. */
static digit_groups read_groups(span text, const char *at, const char *joints, int widest_gap) {
    digit_groups found = {at, 0, 0, true};
    while (found.count < 8 && is_digit(peek(text, at, 0))) {
        size_t size = size_of(widen((span){at, text.end}, at, is_digit));
        if (size > LONGEST_GROUP && found.count)
            break;
        found = (digit_groups){at + size, found.count + 1, found.digits + size,
                               found.all_octets && (size < 3 || (size == 3 && memcmp(at, "255", 3) <= 0))};
        for (at = found.end; at - found.end < widest_gap && is_one_of(peek(text, at, 0), joints);)
            at++;
    }
    return found;
}

/* Four numbers after a product's name or slash, or Gecko's rv:, are its version. */
static bool is_ipv4(span text, const char *at, digit_groups found) {
    char before = peek(text, at, -1), after = peek(text, found.end, 0);
    if (found.count != 4 || !found.all_octets || g_ascii_isalpha(after) ||
        (after == '.' && g_ascii_isalnum(peek(text, found.end, 1))))
        return false;
    if (before == ':' && peek(text, at, -2) == 'v' && peek(text, at, -3) == 'r')
        return false;
    if (!g_ascii_isalpha(before) && !is_one_of(before, "/._-"))
        return true;
    ptrdiff_t gap = !g_ascii_isalpha(before);
    return (before == '/' && peek(text, at, -2) == '/') ||
           (g_ascii_tolower(peek(text, at, -gap - 1)) == 'p' &&
            g_ascii_tolower(peek(text, at, -gap - 2)) == 'i');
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

static bool match_number(span text, span *id) {
    char before = peek(text, id->begin, -1), after = peek(text, id->end, 0);
    size_t size = size_of(*id);
    if (size >= EMBEDDED_PHONE_DIGITS || (size >= PHONE_DIGITS && !g_ascii_isalpha(before) &&
                                          !g_ascii_isalpha(after) && !follows_android(text, id->begin)))
        return true;
    digit_groups found;
    if (before == '+' && !g_ascii_isalnum(peek(text, id->begin, -2))) {
        found = read_groups(text, id->begin, " -.()", 2);
        if (found.digits < INTERNATIONAL_DIGITS)
            return false;
    } else if (is_one_of(after, " -._") && is_digit(peek(text, id->end, 1))) {
        found = read_groups(text, id->begin, (char[]){after, '\0'}, 1);
        bool is_phone = (after == '-' || after == ' ') && found.count >= 3 &&
                        found.digits >= EMBEDDED_PHONE_DIGITS && !g_ascii_isalpha(before);
        if (found.digits < ID_DIGITS && !is_phone && !(after == '.' && is_ipv4(text, id->begin, found)))
            return false;
    } else {
        return false;
    }
    id->end = found.end;
    return true;
}

static bool is_mailbox_byte(char byte) {
    return g_ascii_isalnum(byte) || (byte & 0x80) || is_one_of(byte, "._%+-'");
}

static bool is_domain_byte(char byte) {
    return g_ascii_isalnum(byte) || (byte & 0x80) || byte == '.' || byte == '-';
}

static bool match_email(span text, const char *at, size_t sign_size, span *id) {
    span domain = widen((span){at + sign_size, text.end}, at + sign_size, is_domain_byte);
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
static bool match_id(span text, const char *at, span *id) {
    *id = (span){at, at + 1};
    if (*at == '@' || *at == '%')
        return *at == '@'
                   ? match_email(text, at, 1, id)
                   : peek(text, at, 1) == '4' && peek(text, at, 2) == '0' && match_email(text, at, 3, id);
    if (!is_digit(*at))
        return match_base64_number(text, at, id);
    *id = widen(text, at, is_hex);
    if (size_of(*id) >= ID_DIGITS || match_hex_groups(text, id))
        return true;
    *id = widen(text, at, is_digit);
    return match_number(text, id);
}

static bool may_start_id(const char *at, const char *end) {
    static const char kinds[256] = {['0'] = 1, 1, 1,         1,         1,         1, 1, 1,
                                    1,         1, ['@'] = 1, ['%'] = 1, ['M'] = 2, 2, 2};
    char kind = kinds[(unsigned char)*at];
    return kind && (kind == 1 || (end - at > 1 && is_one_of(at[1], "DTjz")));
}

bool mask_ids(slice text, buffer *out) {
    if (!text.size)
        return false;
    span rest = {text.data, slice_end(text)}, id, address;
    for (const char *at = rest.begin; at < rest.end;) {
        if (!may_start_id(at, rest.end)) {
            at++;
            continue;
        }
        if (match_id(rest, at, &id)) {
            /* An id inside an e-mail address takes the whole address with it. */
            const char *sign = widen((span){id.end, MIN(rest.end, id.end + 64)}, id.end, is_mailbox_byte).end;
            if (peek(rest, sign, 0) == '@' && match_email(rest, sign, 1, &address))
                id = (span){MIN(id.begin, address.begin), address.end};
            buffer_add(out, slice_between(rest.begin, id.begin));
            buffer_add(out, SLICE(ID_MASK));
            rest.begin = id.end;
        }
        at = MAX(id.end, at + 1);
    }
    buffer_add(out, slice_between(rest.begin, rest.end));
    return rest.begin != text.data;
}

slice mask_request_ids(slice text, buffer *scratch) {
    span rest = {text.data, slice_end(text)};
    /* A long run covers one of these groups of eight bytes, which start seven apart. */
    for (size_t place = 0; place + 8 <= text.size; place += ID_DIGITS - 7) {
        if (!are_eight_hex_digits(text.data + place))
            continue;
        span run = widen(rest, text.data + place, is_hex);
        place = (size_t)(run.end - text.data) - 1; /* the next run starts past its end */
        if (size_of(run) < ID_DIGITS)
            continue;
        buffer_add(scratch, slice_between(rest.begin, run.begin));
        buffer_add(scratch, SLICE(ID_MASK));
        rest.begin = run.end;
    }
    if (rest.begin == text.data)
        return text;
    buffer_add(scratch, slice_between(rest.begin, rest.end));
    return buffer_text(scratch);
}

static bool is_version_byte(char byte) {
    return is_digit(byte) || byte == '.';
}

/* Only whole words of digits and dots change, and the paper's method drops those. Returns the new size. */
static size_t fold_versions(char *text, size_t size) {
    static const char separators[] = " /;(),[]";
    span all = {text, text + size};
    char *out = text;
    const char *copied = text;
    for (const char *at = text, *dot; (dot = memchr(at, '.', (size_t)(all.end - at)));) {
        span word = widen(all, dot, is_version_byte);
        at = word.end;
        if (!is_digit(*word.begin) || !memchr(dot + 1, '.', (size_t)(word.end - dot - 1)) ||
            (word.begin > all.begin && !is_one_of(word.begin[-1], separators)) ||
            (word.end < all.end && !is_one_of(*word.end, separators)))
            continue;
        memmove(out, copied, (size_t)(dot - copied));
        out += dot - copied;
        copied = word.end;
    }
    memmove(out, copied, (size_t)(all.end - copied));
    return (size_t)(out - text) + (size_t)(all.end - copied);
}

void scrub_agent(slice agent, buffer *out) {
    buffer shortened = {0};
    agent = mask_request_ids(agent, &shortened);
    g_autofree char *repaired = is_plain_text(agent) ? NULL : plain_text_copy(agent);
    agent = repaired ? slice_of(repaired) : agent;
    size_t start = out->size;
    mask_ids(slice_trim(agent), out);
    if (out->size > start)
        out->size = start + fold_versions(out->data + start, out->size - start);
    out->failed = out->failed || shortened.failed;
    buffer_free(&shortened);
}

void scrub_hint(slice hint, buffer *out) {
    scrub_agent(hint, out);
}

void scrub_stored_agent(slice agent, buffer *out) {
    const char *mark = agent.size ? memmem(agent.data, agent.size, MODEL_HINT_MARK, strlen(MODEL_HINT_MARK)) : NULL;
    scrub_agent(mark ? slice_between(agent.data, mark) : agent, out);
    if (!mark)
        return;
    buffer_add(out, SLICE(MODEL_HINT_MARK));
    scrub_hint(slice_between(mark + strlen(MODEL_HINT_MARK), slice_end(agent)), out);
}
