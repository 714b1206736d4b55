#include "recognize/learned/agent/words.h"

#include "model/scrub.h"

typedef struct scanner {
    const char *text; /* eight zeros follow it */
    size_t size, at, depth;
    bool in_quotes;
} scanner;

static inline bool is_digit(char byte) {
    return (unsigned char)(byte - '0') < 10;
}

static inline bool is_letter(char byte) {
    return (unsigned char)((byte | 0x20) - 'a') < 26;
}

typedef enum { BYTE_OTHER, BYTE_SIGN, BYTE_PLAIN } byte_kind;

/* A sign may be part of a word. */
static inline byte_kind kind_of(char byte) {
    __extension__ static const uint8_t kinds[256] = {['0' ... '9'] = BYTE_PLAIN, ['A' ... 'Z'] = BYTE_PLAIN,
                                                     ['a' ... 'z'] = BYTE_PLAIN, ['!' ... '"'] = BYTE_SIGN,
                                                     ['&' ... '\''] = BYTE_SIGN, ['*' ... ','] = BYTE_SIGN,
                                                     ['.'] = BYTE_SIGN,          [0x80 ... 0xFF] = BYTE_SIGN};
    return kinds[(unsigned char)byte];
}

static bool is_at(const scanner *in, slice text) {
    return slice_starts((slice){in->text + in->at, in->size - in->at}, text);
}

/* Whether the & here starts the next pair of a query string. */
static bool starts_pair(const scanner *in) {
    enum { LONGEST_LABEL = 32 };
    size_t at = in->at + 1, end = MIN(in->size, at + LONGEST_LABEL);
    while (at < end && (is_letter(in->text[at]) || is_digit(in->text[at]) || in->text[at] == '_'))
        at++;
    return at < end && in->text[at] == '=';
}

/* The size of what stands here for punctuation that is not one byte: a mask, a byte that a log escaped as
 * \xE3, or a bracket or space of East Asian width. Otherwise 0. */
static inline size_t wide_sign_size(const scanner *in) {
    static const char *const signs[] = {ID_MASK, "\uFF08", "\uFF09", "\u3000"};
    const char *here = in->text + in->at;
    if (*here == '\\')
        return in->size - in->at >= 4 && here[1] == 'x' && g_ascii_isxdigit(here[2]) &&
                       g_ascii_isxdigit(here[3])
                   ? 4
                   : 0;
    for (size_t index = 0; index < G_N_ELEMENTS(signs); index++)
        if (*here == signs[index][0] && is_at(in, slice_of(signs[index])))
            return strlen(signs[index]);
    return 0;
}

/* Punctuation that names contain: 5.1, 4+, 8", AT&T, Kid's, GO!. */
static inline bool is_name_sign(const scanner *in) {
    const char *here = in->text + in->at;
    switch (*here) {
    case '.':
        return !is_at(in, SLICE(ID_MASK));
    case '"':
        return !in->in_quotes && in->at && is_digit(here[-1]);
    case '\'':
        return !in->in_quotes && in->at && (is_letter(here[-1]) || is_digit(here[-1]) || here[-1] == '\'');
    case '&':
        return !starts_pair(in);
    default:
        return *here == '+' || *here == '!' || *here == '*' || (*here & 0x80 && !wide_sign_size(in));
    }
}

/* The size of a bracket that belongs to a name, as in "moto g(7) power" or "Mi A2 (AOSP)"; or 0. */
static size_t aside_size(const scanner *in) {
    enum { LONGEST_ASIDE = 10, LONGEST_NUMBER = 4 };
    const char *text = in->text + in->at;
    size_t size = 1, letters = 0, left = in->size - in->at;
    for (; size < left && size <= LONGEST_ASIDE; size++) {
        if (!is_letter(text[size]) && !is_digit(text[size]) && text[size] != '-' && text[size] != ' ')
            break;
        letters += !is_digit(text[size]);
    }
    if (size == 1 || size == left || text[size] != (text[0] == '(' ? ')' : ']'))
        return 0;
    bool is_number = is_digit(text[1]) && letters <= 1 && size - 1 <= LONGEST_NUMBER;
    return in->depth || is_number ? size + 1 : 0;
}

/* As in "moto g play - 2024". */
static bool is_before_year(const scanner *in) {
    slice rest = {in->text + in->at, in->size - in->at};
    return slice_starts(rest, SLICE(" 20")) && count_digits(slice_from(rest, 1)) == 4 &&
           (rest.size == 5 || rest.data[5] != '.');
}

/* Whether the _ or - just passed stands apart, as in "App - QX-200 - 14" or "QX-200__app". */
static bool is_separator(const scanner *in, char byte, const word *next) {
    return in->at < in->size && !is_before_year(in) &&
           (in->text[in->at] == byte || (in->text[in->at] == ' ' && next->joint == JOINT_SPACE));
}

/* Moves to the next word, and notes what lay before it. */
static void read_gap(scanner *in, word *next, bool is_first) {
    *next = (word){.joint = is_first ? JOINT_FIELD : JOINT_TIGHT};
    while (in->at < in->size) {
        char byte = in->text[in->at];
        if (kind_of(byte) == BYTE_PLAIN || (kind_of(byte) == BYTE_SIGN && is_name_sign(in)))
            break;
        if ((byte == '(' || byte == '[') && next->joint != JOINT_FIELD && aside_size(in))
            break;
        in->at += MAX(1, wide_sign_size(in));
        if (byte == ' ') {
            next->joint = MAX(next->joint, JOINT_SPACE);
        } else if ((byte != '_' && byte != '-') || is_separator(in, byte, next)) {
            next->joint = JOINT_FIELD;
            next->mark = next->mark ? next->mark : byte;
            next->gap = next->gap * 131 + (uint8_t)byte;
            in->in_quotes ^= byte == '"' || byte == '\'';
            in->depth += byte == '(' || byte == '[';
            in->depth -= in->depth && (byte == ')' || byte == ']');
        }
    }
    next->begin = next->end = in->at;
    next->in_brackets = in->depth;
}

bool is_apple_product(slice text) {
    static const char *const products[] = {"iPhone", "iPad", "iPod", "Watch"};
    for (size_t index = 0; index < G_N_ELEMENTS(products); index++) {
        slice product = slice_of(products[index]);
        if (text.size > product.size && text.size <= product.size + 2 && slice_starts_nocase(text, product))
            return is_digit(text.data[product.size]) && is_digit(text.data[text.size - 1]);
    }
    return false;
}

/* Whether a sign that follows a letter or digit goes on with the word. The comma is Apple's: iPhone14,2. */
static bool goes_on(const scanner *in, size_t begin, char byte) {
    if (byte == ',')
        return is_apple_product(slice_between(in->text + begin, in->text + in->at)) &&
               in->at + 1 < in->size && is_digit(in->text[in->at + 1]);
    return is_name_sign(in);
}

/* Copies the letters and digits at the scanner to `key`, eight at a time, and returns how many. */
static inline size_t read_plain_run(scanner *in, char *key, uint64_t *any_digits, uint64_t *any_letters) {
    const uint64_t ones = 0x0101010101010101, tops = 0x80 * ones;
    for (size_t size = 0;; size += 8) {
        /* Adding 0x80 - N sets the top bit of a byte that is N or more. */
        const uint64_t bytes = word_at(in->text + in->at + size), low = bytes & ~tops,
                       lower = low | 0x20 * ones,
                       digits = (low + (0x80 - '0') * ones) & ~(low + (0x7F - '9') * ones),
                       letters = (lower + (0x80 - 'a') * ones) & ~(lower + (0x7F - 'z') * ones),
                       others = (~(digits | letters) | bytes) & tops, taken = ~others & (others - 1) & tops,
                       folded = GUINT64_TO_LE(lower);
        memcpy(key + size, &folded, 8);
        *any_digits |= digits & taken;
        *any_letters |= letters & taken;
        if (others) {
            size += (size_t)__builtin_ctzll(others) / 8;
            in->at += size;
            return size;
        }
    }
}

/* Writes the word's key, and returns its size. */
static size_t read_word(scanner *in, word *next, char *key) {
    size_t size = 0;
    uint64_t digits = 0, letters = 0;
    bool is_plain = in->text[in->at] != '(' && in->text[in->at] != '[';
    if (is_plain) {
        for (;; in->at++) {
            size += read_plain_run(in, key + size, &digits, &letters);
            char byte = in->text[in->at];
            if (kind_of(byte) != BYTE_SIGN || !goes_on(in, next->begin, byte))
                break;
            is_plain &= byte == '.';
        }
    } else {
        in->at += aside_size(in);
    }
    next->end = in->at;
    if (G_UNLIKELY(!is_plain)) {
        size = name_fold((slice){in->text + next->begin, next->end - next->begin}, key);
        digits = 0;
        for (size_t index = 0; index < size; index++)
            digits += is_digit(key[index]);
        letters = size - digits;
    }
    next->has_digit = digits;
    next->has_letter = letters;
    return size;
}

/* A platform word may have its version glued on: Android11, WAP2.0. ADR6300 is a model. */
static void read_glued_version(word *self, slice key, uint64_t *hash, slice text, const vocabulary *known) {
    if (!slice_starts(key, SLICE("android")) && !slice_starts(key, SLICE("browser")) &&
        !memchr(text.data, '.', text.size))
        return;
    size_t letters = 0;
    while (!is_digit(key.data[letters]))
        letters++;
    uint64_t stem = vocabulary_hash((slice){key.data, letters});
    meaning sense = vocabulary_find(known, stem);
    if (sense.role == ROLE_SYNTAX || sense.role == ROLE_ANDROID) {
        self->meaning = sense;
        *hash = stem;
    }
}

/* Numbers, codes and language tags differ from phone to phone within one format. */
static uint32_t shape_of(const word *self, uint64_t hash) {
    enum { NUMBER = 1, CODE, TAG };
    uint32_t kind =
        self->has_digit ? NUMBER + self->has_letter : TAG * (self->key_end - self->key_begin == 2);
    return ((self->meaning.role < ROLE_FILLER) & (kind != 0)) ? kind : (uint32_t)hash;
}

/* Some platforms take two words. */
static platform platform_at(const word_list *self, size_t index) {
    platform alone = self->words[index].meaning.platform;
    if (alone == PLATFORM_COMPUTER && word_is(self, index, "windows") &&
        (word_is(self, index + 1, "phone") || word_is(self, index + 1, "mobile") ||
         word_is(self, index + 1, "ce")))
        return PLATFORM_WINDOWS_PHONE;
    if (alone == PLATFORM_IOS && (word_is(self, index + 2, "x86") || word_is(self, index + 1, "x86")))
        return PLATFORM_COMPUTER;
    return alone;
}

void words_split(word_list *self, slice text, const vocabulary *known) {
    char padded[MOST_AGENT_BYTES + 8];
    scanner in = {.text = padded, .size = MIN(text.size, MOST_AGENT_BYTES)};
    memset(in.size ? mempcpy(padded, text.data, in.size) : padded, 0, 8);
    bool has_platform = false;
    size_t count = 0, keys_size = 0;
    for (;; count++) {
        word *next = &self->words[count];
        read_gap(&in, next, !count);
        next->key_begin = next->key_end = keys_size;
        if (in.at == in.size || count == MOST_WORDS)
            break;
        slice key = {self->keys + keys_size, read_word(&in, next, self->keys + keys_size)};
        next->key_end = keys_size += key.size;
        uint64_t hash = vocabulary_hash(key) & -(uint64_t)next->has_letter;
        next->hash = (uint32_t)hash;
        next->meaning = vocabulary_find(known, hash);
        next->may_start_brand = may_start_brand(known, key);
        if (next->has_letter & next->has_digit & !next->meaning.role)
            read_glued_version(next, key, &hash,
                               slice_between(text.data + next->begin, text.data + next->end), known);
        next->shape = shape_of(next, hash);
        has_platform |= next->meaning.platform;
    }
    self->words[count].joint = JOINT_FIELD;
    self->text = text;
    self->count = count;
    self->platform = PLATFORM_NONE;
    for (size_t index = 0; has_platform && index < count; index++)
        if (self->words[index].meaning.platform)
            self->platform = MAX(self->platform, platform_at(self, index));
}
