#include "model/imei.h"

const skip_reason imei_in_scientific_notation = {
    "a spreadsheet rounded the IMEI to scientific notation; export the column as text", false};
static const skip_reason no_imei = {"the IMEI is empty", false};
static const skip_reason other_identity = {"a MAC or EUI address in place of an IMEI", false};
static const skip_reason not_an_imei = {"the IMEI is not a number", false};
static const skip_reason wrong_length = {"the IMEI has neither 8 nor 14 to 16 digits", false};

static bool is_one_of(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

/* No-break spaces and direction marks come along when a number is copied from a page or a phone. */
static slice without_pasted_blanks(slice text) {
    static const char *const blanks[] = {
        " ", "\u00A0", "\u200B", "\u200E", "\xE2\x80\xAA", "\xE2\x80\xAC", "\xE2\x80\xAD", "\uFEFF"};
    for (size_t index = 0; index < G_N_ELEMENTS(blanks) && text.size;) {
        slice blank = slice_of(blanks[index]);
        size_t before = text.size;
        if (slice_starts(text, blank))
            text = slice_from(text, blank.size);
        else if (text.size > blank.size && slice_equal(slice_from(text, text.size - blank.size), blank))
            text.size -= blank.size;
        index = text.size < before ? 0 : index + 1;
    }
    return text;
}

/* Quotes, a spreadsheet's ="...", a URN's <...>, a label, and the .0 that a float column adds. */
static slice unwrap(slice text) {
    text = without_pasted_blanks(text);
    static const char *const labels[] = {"urn:gsma:imei", "imeisv", "imei"};
    while (text.size && is_one_of(text.data[0], " \t=\"'<"))
        text = slice_from(text, 1);
    for (size_t index = 0; index < G_N_ELEMENTS(labels); index++)
        if (slice_starts_nocase(text, slice_of(labels[index]))) {
            slice rest = slice_from(text, strlen(labels[index]));
            while (rest.size && is_one_of(rest.data[0], " -:=_"))
                rest = slice_from(rest, 1);
            text = slice_take(&rest, ';');
            break;
        }
    while (text.size && is_one_of(text.data[text.size - 1], " \t\r\"'>:"))
        text.size--;
    size_t digits = 0;
    while (digits < text.size && g_ascii_isdigit(text.data[digits]))
        digits++;
    slice fraction = slice_from(text, digits);
    if (digits > 6 && (slice_equal(fraction, SLICE(".0")) || slice_equal(fraction, SLICE(".00"))))
        text.size = digits;
    /* A phone's screen shows the software version after a slash. */
    slice version = slice_trim(fraction);
    if (digits == HANDSET_DIGITS + 1 && slice_starts(version, SLICE("/")) &&
        slice_trim(slice_from(version, 1)).size == 2)
        text.size = digits;
    return text;
}

static bool is_scientific(slice text) {
    size_t at = 1;
    if (text.size < 4 || !g_ascii_isdigit(text.data[0]) || !is_one_of(text.data[1], ".,eE"))
        return false;
    while (at < text.size && is_one_of(text.data[at], "0123456789.,"))
        at++;
    return at + 1 < text.size && is_one_of(text.data[at], "eE") && is_one_of(text.data[at + 1], "+01");
}

bool imei_has_check_digit(const imei *self) {
    unsigned sum = 0;
    for (size_t place = 0; self->size == 15 && place < 15; place++) {
        unsigned value = (unsigned)(self->digits[place] - '0') << place % 2;
        sum += value / 10 + value % 10;
    }
    return self->size == 15 && sum % 10 == 0;
}

static void restore_zero(imei *self, lost_zeros lost) {
    /* 15 digits with a right check digit are whole, if the column has others of that length. */
    if (self->digits[0] != '1' || self->size >= sizeof self->digits || !(lost >> self->size & 1) ||
        (lost >> HANDSET_DIGITS & 1 && imei_has_check_digit(self)))
        return;
    memmove(self->digits + 1, self->digits, self->size++);
    self->digits[0] = '0';
    self->zero_restored = true;
}

static const skip_reason *parse_spelling(slice text, lost_zeros lost, imei *out) {
    text = unwrap(text);
    if (!text.size || slice_equal(text, SLICE("-")))
        return &no_imei;
    if (slice_starts_nocase(text, SLICE("mac")) || slice_starts_nocase(text, SLICE("eui")))
        return &other_identity;
    if (is_scientific(text))
        return &imei_in_scientific_notation;
    size_t digits = 0, masked = 0;
    for (const char *at = text.data; at < slice_end(text); at++) {
        if ((digits && is_one_of(*at, "xXfF*#?")) || (g_ascii_isdigit(*at) && masked))
            masked++;
        else if (g_ascii_isdigit(*at) && digits++ < sizeof out->digits)
            out->digits[digits - 1] = *at;
        else if (!g_ascii_isdigit(*at) && !(digits && is_one_of(*at, "- /")))
            return &not_an_imei;
    }
    if (digits + masked > sizeof out->digits)
        return &wrong_length;
    out->size = (uint8_t)digits;
    if (masked) {
        /* Past 14 digits, F is only filler. */
        out->size = digits >= HANDSET_DIGITS ? out->size : TAC_DIGITS;
        return digits >= TAC_DIGITS ? NULL : &wrong_length;
    }
    if (digits == text.size)
        restore_zero(out, lost);
    return out->size == TAC_DIGITS || out->size >= HANDSET_DIGITS ? NULL : &wrong_length;
}

const skip_reason *imei_parse(slice text, lost_zeros lost, imei *out) {
    out->zero_restored = false;
    return imei_parse_plain(text, out) ? NULL : parse_spelling(text, lost, out);
}

bool tac_is_bogus(slice tac) {
    static const char *const starts[] = {"00499901", "0044",     "0086",     "0091",
                                         "12345678", "13579024", "87654321", "98765432"};
    if (tac.size != TAC_DIGITS)
        return false;
    if (count_digits(tac) == TAC_DIGITS && !memcmp(tac.data, tac.data + 1, TAC_DIGITS - 1))
        return true;
    for (size_t index = 0; index < G_N_ELEMENTS(starts); index++)
        if (slice_starts(tac, slice_of(starts[index])))
            return true;
    return memcmp(tac.data, "001001", 6) >= 0 && memcmp(tac.data, "001017", 6) <= 0;
}
