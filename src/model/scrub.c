#include "model/scrub.h"

#include "base/bits.h"
#include "base/digits.h"

enum {
    LONG_HEX = 14,
    SHORTEST_NAMED_ID = 5,
    LONGEST_NAMED_ID = 128,
    SHORTEST_UNNAMED_ID = 8,
    MOST_ENCODINGS = 3
};

static inline bool is_one_of(char byte, const char *bytes) {
    bool found = false;
    for (size_t index = 0; index < strlen(bytes); index++)
        found |= bytes[index] == byte;
    return found;
}

static bool has_escape(slice text) {
    for (slice_take(&text, '%'); text.size >= 2; slice_take(&text, '%'))
        if (g_ascii_isxdigit(text.data[0]) && g_ascii_isxdigit(text.data[1]))
            return true;
    return false;
}

/* Apple's apps escape their own name, the first word, and that is how they are known. */
static bool is_encoded(slice text) {
    slice rest = text;
    slice_take(&rest, ' ');
    return has_escape(rest.size ? rest : text);
}

/* A text, copied to `scratch` only once something in it is masked. */
typedef struct masking {
    slice text;
    size_t copied;
    buffer *scratch;
} masking;

static void mask_between(masking *self, size_t begin, size_t end) {
    buffer_add(self->scratch, (slice){self->text.data + self->copied, begin - self->copied});
    buffer_add(self->scratch, SLICE(ID_MASK));
    self->copied = end;
}

static slice masked_text(const masking *self) {
    if (!self->copied)
        return self->text;
    buffer_add(self->scratch, slice_from(self->text, self->copied));
    return buffer_text(self->scratch);
}

slice mask_long_hex(slice text, buffer *scratch) {
    masking job = {text, 0, scratch};
    if (may_hide_ids(text))
        return text;
    /* A long run covers one of these groups of eight bytes, which start seven apart. */
    for (size_t place = 0; place + 8 <= text.size; place += LONG_HEX - 7) {
        if (!are_eight_hex_digits(text.data + place))
            continue;
        size_t begin = place, end = place + 8;
        while (begin > job.copied && g_ascii_isxdigit(text.data[begin - 1]))
            begin--;
        while (end < text.size && g_ascii_isxdigit(text.data[end]))
            end++;
        place = end - 1; /* the next run starts past its end */
        if (end - begin >= LONG_HEX)
            mask_between(&job, begin, end);
    }
    return masked_text(&job);
}

/* The list is in lower case, with a space around each word. */
static bool is_listed(slice word, const char *list) {
    char wanted[16] = " ";
    if (word.size + 3 > sizeof wanted)
        return false;
    for (size_t index = 0; index < word.size; index++)
        wanted[index + 1] = (char)(word.data[index] | 0x20);
    wanted[word.size + 1] = ' ';
    return strstr(list, wanted);
}

static bool names_a_device(slice word) {
    static const char *const starts[] = {"model", "dev",      "product", "machine",
                                         "hw",    "hardware", "board",   "build"};
    for (size_t index = 0; index < G_N_ELEMENTS(starts); index++)
        if (slice_starts_nocase(word, slice_of(starts[index])))
            return true;
    return false;
}

/* Whether what follows this word is made anew for each request or session. */
static bool names_an_id(slice word, char joint) {
    static const char things[] =
        " req request rq trace tracing span session sess nonce token txn tx transaction "
        "corr correlation seq ref ts timestamp rnd rand random msg ";
    bool is_assigned = is_one_of(joint, "/=:#");
    if (word.size < 2 || (slice_end(word)[-2] | 0x20) != 'i' || (slice_end(word)[-1] | 0x20) != 'd')
        return is_listed(word, things) ||
               (word.size == 1 && g_ascii_islower(*word.data) && is_one_of(joint, "/=#"));
    /* MID and Droid are models' words. */
    slice stem = {word.data, word.size - 2};
    return is_listed(stem, things) || is_listed(stem, " r s t u c uu gu ") ||
           (stem.size ? is_assigned && g_ascii_islower(slice_end(stem)[-1]) && *slice_end(stem) == 'I'
                      : is_assigned || *word.data == 'i');
}

static size_t count_letters(slice text) {
    size_t count = 0;
    while (count < text.size && g_ascii_isalpha(text.data[count]))
        count++;
    return count;
}

static bool is_hex_word(slice word) {
    while (word.size && g_ascii_isxdigit(*word.data))
        word = slice_from(word, 1);
    return !word.size;
}

/* A series, a number and a variant, as in A6020a46 or 22041216C. */
static bool is_model_shaped(slice word) {
    word = slice_from(word, count_letters(word));
    size_t number = count_digits(word), variant = count_letters(word = slice_from(word, number));
    word = slice_from(word, variant);
    return number >= 4 &&
           (word.size ? variant == 1 && word.size == 2 && count_digits(word) == 2 : variant <= 3);
}

/* Models mix digits and letters too, so a word that is not hex counts only after an equals sign. */
static bool looks_random(slice word, bool is_assigned) {
    size_t upper = 0, lower = 0, changes = 0;
    bool is_hex = are_eight_hex_digits(word.data);
    if (!is_hex && !is_assigned)
        return false;
    for (size_t index = 0; index < word.size; index++) {
        char byte = word.data[index], before = word.data[index - (index > 0)];
        upper += g_ascii_isupper(byte);
        lower += g_ascii_islower(byte);
        changes += g_ascii_isdigit(byte) != g_ascii_isdigit(before) ||
                   (g_ascii_isupper(byte) && g_ascii_islower(before));
        is_hex &= g_ascii_isxdigit(byte);
    }
    if (is_hex)
        return changes && !(upper && lower) && (!is_model_shaped(word) || (is_assigned && !upper));
    return is_assigned && lower && changes >= 5;
}

/* What goes on in another way may be an address or a phone number, which must stay whole to be found. */
static bool ends_field(slice text, size_t begin, size_t end) {
    bool may_be_tac = end - begin == 8 && are_eight_digits(text.data + begin);
    if (end == text.size || is_one_of(text.data[end], ";,)]}&|\""))
        return !may_be_tac || end == text.size || count_digits(slice_trim(slice_from(text, end + 1))) < 6;
    bool has_letter = false;
    for (size_t at = begin; at < end; at++)
        has_letter |= g_ascii_isalpha(text.data[at]);
    return text.data[end] == ' ' &&
           (end + 1 == text.size || (has_letter && end - begin >= SHORTEST_NAMED_ID) ||
            (g_ascii_isalpha(text.data[end + 1]) && (!has_letter || end - begin > 2)));
}

/* The end of the id that starts at `begin` after this word and joint, or 0. */
static size_t named_id_end(slice text, slice word, char joint, size_t begin) {
    size_t end = begin;
    bool has_digit = false;
    for (; end < MIN(text.size, begin + LONGEST_NAMED_ID) &&
           (g_ascii_isalnum(text.data[end]) || is_one_of(text.data[end], "-_"));
         end++)
        has_digit |= g_ascii_isdigit(text.data[end]);
    size_t shortest = word.size == 1              ? SHORTEST_NAMED_ID + 1
                      : joint == '=' && has_digit ? 1
                                                  : SHORTEST_NAMED_ID;
    return end - begin >= shortest && (has_digit || is_one_of(joint, "/=:#")) &&
                   ends_field(text, begin, end) && names_an_id(word, joint)
               ? end
               : 0;
}

/* Most words are none of names_an_id's, as two of their letters show. */
static inline bool may_name_an_id(slice word) {
    static const char starts[] = "rerqtrspsenototxcotstirnramsrere";
    if (word.size == 1)
        return *word.data >= 'a';
    uint16_t pairs[sizeof starts / 2], first, last, found = 0;
    memcpy(pairs, starts, sizeof pairs);
    memcpy(&first, word.data, 2);
    memcpy(&last, slice_end(word) - 2, 2);
    for (size_t index = 0; index < G_N_ELEMENTS(pairs); index++)
        found |= pairs[index] == (first | 0x2020) ? 0xFFFF : 0;
    return found || (GUINT16_FROM_LE(last | 0x2020) == ('i' | 'd' << 8) &&
                     (word.size < 5 || slice_end(word)[-3] != 'o'));
}

/* A bit for each of 64 bytes from `start`, set for letters and digits. */
static uint64_t word_bytes(slice text, size_t start) {
    uint8_t bytes[64] = {0};
    memcpy(bytes, text.data + start, MIN(text.size - start, sizeof bytes));
    for (size_t index = 0; index < sizeof bytes; index++)
        bytes[index] = ((uint8_t)(bytes[index] - '0') < 10) | ((uint8_t)((bytes[index] | 0x20) - 'a') < 26);
    return bits_of(bytes);
}

/* `words` are the two before `value`, the nearer first. */
G_GNUC_NO_INLINE static void mask_if_id(masking *job, const slice words[2], slice value) {
    slice text = job->text, word = words[0];
    size_t begin = (size_t)(value.data - text.data), end = begin + value.size;
    size_t gap = word.size ? (size_t)(value.data - slice_end(word)) : 0;
    char joint =
        gap == 1 || (gap == 2 && value.data[-1] == ' ' && value.data[-2] == ':') ? *slice_end(word) : 0;
    size_t named_end =
        is_one_of(joint, "/=:#-_ ") && may_name_an_id(word) ? named_id_end(text, word, joint, begin) : 0;
    /* A version, a UUID or an address may go on so. */
    bool goes_on = is_one_of(joint, ".@") || (is_one_of(joint, "-:") && is_hex_word(word));
    bool is_id = named_end || (value.size >= SHORTEST_UNNAMED_ID && !goes_on &&
                               looks_random(value, is_one_of(joint, "=#")) && ends_field(text, begin, end));
    if (is_id && begin >= job->copied &&
        !(joint && (names_a_device(word) || (word.size == 2 && names_a_device(words[1])))))
        mask_between(job, begin, MAX(end, named_end));
}

static slice fold_request_ids(slice text, buffer *scratch) {
    masking job = {text, 0, scratch};
    if (!text.size)
        return text;
    slice words[3] = {SLICE(""), SLICE(""), SLICE("")}; /* the latest first */
    bool follows_name = false;
    uint64_t inside = 0;
    const char *open = NULL; /* a word that goes on from the last 64 bytes */
    for (size_t start = 0; start <= text.size; start += 64) {
        uint64_t carry = inside >> 63, shifted = (inside = word_bytes(text, start)) << 1 | carry;
        uint64_t begins = inside & ~shifted, ends = ~inside & shifted;
        for (const char *first = text.data + start; ends; ends &= ends - 1, open = NULL) {
            words[2] = words[1];
            words[1] = words[0];
            words[0] =
                slice_between(open ? open : first + __builtin_ctzll(begins), first + __builtin_ctzll(ends));
            begins &= begins - !open;
            if (follows_name | (words[0].size >= SHORTEST_UNNAMED_ID))
                mask_if_id(&job, words + 1, words[0]);
            follows_name = may_name_an_id(words[0]);
        }
        open = begins ? text.data + start + __builtin_ctzll(begins) : open;
    }
    return masked_text(&job);
}

slice mask_request_ids(slice text, buffer *scratch) {
    return may_hide_ids(text) ? text : fold_request_ids(text, scratch);
}

/* Decodes in place, and returns the new size. Where every space was encoded, a plus is one too. */
static size_t decode_percents(char *text, size_t size) {
    bool is_form = !memchr(text, ' ', size) && !memmem(text, size, "%20", 3) && !memmem(text, size, "%25", 3);
    size_t kept = 0;
    for (size_t at = 0; at < size; at++) {
        bool is_escape = text[at] == '%' && size - at > 2 && g_ascii_isxdigit(text[at + 1]) &&
                         g_ascii_isxdigit(text[at + 2]);
        text[kept++] =
            is_escape ? (char)(g_ascii_xdigit_value(text[at + 1]) << 4 | g_ascii_xdigit_value(text[at + 2]))
            : is_form && text[at] == '+' ? ' '
                                         : text[at];
        at += is_escape ? 2 : 0;
    }
    return kept;
}

static bool is_version_byte(char byte) {
    return g_ascii_isdigit(byte) || byte == '.';
}

/* Only whole words of digits and dots change, and the paper's method drops those. Returns the new size. */
static size_t fold_versions(char *text, size_t size) {
    static const char separators[] = " /;(),[]";
    char *out = text;
    const char *copied = text, *last = text + size;
    for (const char *end = text, *dot; (dot = memchr(end, '.', (size_t)(last - end)));) {
        const char *begin = dot;
        while (begin > text && is_version_byte(begin[-1]))
            begin--;
        for (end = dot; end < last && is_version_byte(*end);)
            end++;
        if (begin == dot || !memchr(dot + 1, '.', (size_t)(end - dot - 1)) ||
            (begin > text && !is_one_of(begin[-1], separators)) ||
            (end < last && !is_one_of(*end, separators)))
            continue;
        memmove(out, copied, (size_t)(dot - copied));
        out += dot - copied;
        copied = end;
    }
    memmove(out, copied, (size_t)(last - copied));
    return (size_t)(out - text) + (size_t)(last - copied);
}

/* What is left to do after the first steps. Those pass over a text with escapes, which they could cut in two.
 */
static void finish_scrubbing(slice text, bool is_model, buffer *out) {
    enum { DECODED, PLAIN, MASKED, FOLDED, STEPS };
    buffer steps[STEPS] = {0};
    size_t start = out->size;
    bool (*mask)(slice, buffer *) = is_model ? mask_ids_in_model : mask_ids;
    if (may_hide_ids(text)) {
        buffer *decoded = &steps[DECODED];
        buffer_add(decoded, text);
        for (int round = 0; round < MOST_ENCODINGS && is_encoded(buffer_text(decoded)); round++)
            decoded->size = decode_percents(decoded->data, decoded->size);
        plain_text_add(&steps[PLAIN], buffer_text(decoded));
        mask(slice_trim(buffer_text(&steps[PLAIN])), &steps[MASKED]);
        text = buffer_text(&steps[MASKED]);
        buffer_add(out, is_model ? text : fold_request_ids(text, &steps[FOLDED]));
    } else {
        mask(slice_trim(text), out);
    }
    if (out->size > start)
        out->size = start + fold_versions(out->data + start, out->size - start);
    for (buffer *each = steps; each < steps + STEPS; each++) {
        out->failed |= each->failed;
        buffer_free(each);
    }
}

void scrub_folded_agent(slice agent, buffer *out) {
    finish_scrubbing(agent, false, out);
}

void scrub_agent(slice agent, buffer *out) {
    buffer shortened = {0}, folded = {0};
    scrub_folded_agent(mask_request_ids(mask_long_hex(agent, &shortened), &folded), out);
    out->failed |= shortened.failed || folded.failed;
    buffer_free(&shortened);
    buffer_free(&folded);
}

void scrub_hint(slice hint, buffer *out) {
    bool is_quoted = hint.size >= 2 && *hint.data == '"' && slice_end(hint)[-1] == '"';
    finish_scrubbing(is_quoted ? (slice){hint.data + 1, hint.size - 2} : hint, true, out);
}

slice take_stored_hint(slice *agent) {
    const slice mark = SLICE(MODEL_HINT_MARK);
    const char *found = agent->size ? memmem(agent->data, agent->size, mark.data, mark.size) : NULL;
    slice hint = found ? slice_between(found + mark.size, slice_end(*agent)) : SLICE("");
    agent->size = found ? (size_t)(found - agent->data) : agent->size;
    return hint;
}

void scrub_stored_agent(slice agent, buffer *out) {
    slice hint = take_stored_hint(&agent);
    scrub_agent(agent, out);
    if (hint.size) {
        buffer_add(out, SLICE(MODEL_HINT_MARK));
        scrub_hint(hint, out);
    }
}
