/* IMEIs and TACs as logs and spreadsheets spell them. */
#pragma once

#include "base/digits.h"
#include "base/skips.h"
#include "base/slice.h"

enum { TAC_DIGITS = 8, HANDSET_DIGITS = 14 };

typedef struct imei {
    char digits[16]; /* the TAC, then the serial if it is known */
    uint8_t size;    /* 8 for a TAC or a masked serial; otherwise 14, 15 or 16 */
    bool zero_restored;
} imei;

/* Which numbers in a column lost a leading zero: bit N is set when N digits that start with 1 did. */
typedef uint32_t lost_zeros;

/* For a column of TACs or a typed argument, where 7 digits can be nothing else. */
#define TAC_LOST_ZERO ((lost_zeros)1 << 7)

/* The usual spelling: 14 to 16 digits, and not one that may have lost a zero. */
static inline bool imei_parse_plain(slice text, imei *out) {
    if (text.size < HANDSET_DIGITS || text.size > sizeof out->digits || text.data[0] == '1' ||
        !are_eight_digits(text.data) || !are_eight_digits(slice_end(text) - 8))
        return false;
    memcpy(out->digits, text.data, 8);
    memcpy(out->digits + text.size - 8, slice_end(text) - 8, 8);
    out->size = (uint8_t)text.size;
    out->zero_restored = false;
    return true;
}

/* Returns NULL, or why the text is no IMEI or TAC. */
const skip_reason *imei_parse(slice text, lost_zeros lost, imei *out);

extern const skip_reason imei_in_scientific_notation;

static inline slice imei_tac(const imei *self) {
    return (slice){self->digits, TAC_DIGITS};
}

/* Whether it has 15 digits and the last is the Luhn digit. A hint for finding columns, never a filter. */
bool imei_has_check_digit(const imei *self);

/* One digit over and over, a well-known placeholder or a test allocation. */
bool tac_is_bogus(slice tac);
