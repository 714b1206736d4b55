#include "ingest/log/privacy.h"

#include "ingest/log/roles.h"
#include "model/scrub.h"

/* Numbers of up to SHORT_DIGITS are never masked; past PHONE_DIGITS they may be IMEIs or IMSIs. */
enum { SHORT_DIGITS = 8, PHONE_DIGITS = 13, MOST_DIGITS = 24, CENSUS_ROWS = 500 };

static const char personal_names[] =
    "*imsi *supi *suci *msisdn *gpsi *iccid *imei pei mei *phone *mobile *caller "
    "*calling *called *subscriber *serial";
static const char quantity_names[] =
    "*byte *octet *volume *packet *duration *size *count *amount *price *cost *total";
static const char code_names[] =
    "*cell *cgi ci eci nci sai uli lai tai *nodeb enbid gnbid site siteid *sector *location "
    "*band *frequenc gsm umts wcdma lte nr *time ts *date day hour start end";

typedef struct census {
    size_t filled, masked, numbers, with_long_number, addresses;
    size_t usual_digits; /* nine in ten cells have no longer number */
} census;

static size_t longest_number(slice cell) {
    size_t longest = 0;
    for (size_t index = 0, run = 0; index < cell.size; index++) {
        run = g_ascii_isdigit(cell.data[index]) ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

/* Digits, in a cell that has nothing else but what parts them in a phone number. */
static size_t count_dialled_digits(slice cell) {
    size_t count = 0;
    for (size_t index = 0; index < cell.size; index++) {
        if (!strchr("0123456789 +-./()", cell.data[index]))
            return 0;
        count += g_ascii_isdigit(cell.data[index]);
    }
    return count;
}

/* An e-mail, IP or MAC address, or a phone number with its +: never a figure. */
static bool may_be_address(slice cell) {
    for (size_t index = 0, dots = 0, colons = 0; index < cell.size; index++) {
        char byte = cell.data[index], before = index ? cell.data[index - 1] : ' ';
        bool in_address = g_ascii_isxdigit(byte) || byte == '.' || byte == ':';
        dots = in_address ? dots + (byte == '.') : 0;
        colons = in_address ? colons + (byte == ':') : 0;
        if (byte == '@' || (byte == '+' && before == ' ') || (byte == ':' && before == ':') || dots == 3 ||
            colons == 4)
            return true;
    }
    return false;
}

static bool is_spaced_imei(slice cell) {
    imei id;
    return cell.size > HANDSET_DIGITS + 1 && !imei_parse(cell, 0, &id) && id.size > HANDSET_DIGITS &&
           (cell.data[2] == '-' || cell.data[2] == ' ' || cell.data[TAC_DIGITS] == '-');
}

static bool is_number(slice cell) {
    for (size_t index = 0; index < cell.size; index++)
        if (!g_ascii_isdigit(cell.data[index]) && !strchr("-.,", cell.data[index]))
            return false;
    return !may_be_address(cell);
}

static census take_census(const sample *first_rows, int column) {
    census found = {0};
    size_t by_digits[MOST_DIGITS + 1] = {0};
    buffer masked = {0};
    for (size_t row = 0; row < first_rows->count && found.filled < CENSUS_ROWS; row++) {
        slice cell = slice_trim(sample_cell(first_rows, row, column));
        if (!cell.size || slice_equal(cell, SLICE("-")))
            continue;
        masked.size = 0;
        /* An agent or a URL that holds an id is still mostly something else. */
        bool is_id = mask_ids(cell, &masked) && masked.size < cell.size / 2 + strlen(ID_MASK);
        size_t digits = longest_number(cell);
        found.filled++;
        found.masked += is_id;
        found.addresses += is_id && may_be_address(cell);
        found.numbers += is_number(cell);
        found.with_long_number += MAX(digits, count_dialled_digits(cell)) >= SHORT_DIGITS - 1;
        by_digits[MIN(digits, MOST_DIGITS)]++;
    }
    buffer_free(&masked);
    for (size_t covered = by_digits[0]; 10 * covered < 9 * found.filled;)
        covered += by_digits[++found.usual_digits];
    return found;
}

column_guard guard_column(const layout *shape, const sample *first_rows, int column) {
    census found = take_census(first_rows, column);
    size_t half = found.filled / 2;
    bool is_quantity =
        column_is_named(shape, column, quantity_names) && !column_is_named(shape, column, "*account");
    if (found.addresses > half ||
        (!found.filled && column_is_named(shape, column, "*imsi *msisdn imei imeisv")) ||
        (column_is_named(shape, column, personal_names) && !is_quantity &&
         MAX(found.masked, found.with_long_number) > half))
        return (column_guard){COLUMN_PERSONAL, 0};
    if (is_quantity)
        return (column_guard){COLUMN_ORDINARY, MAX(PHONE_DIGITS, found.usual_digits)};
    /* Some countries' phone numbers are also times, so only a column without a name is told by content. */
    if (column_is_named(shape, column, code_names) ||
        (!shape->named && holds_times(first_rows, column, false)))
        return (column_guard){COLUMN_ORDINARY,
                              MAX(SHORT_DIGITS, found.usual_digits + (found.usual_digits < PHONE_DIGITS))};
    if (found.masked <= half)
        return (column_guard){
            COLUMN_ORDINARY,
            found.numbers > half ? MIN(PHONE_DIGITS, MAX(SHORT_DIGITS, found.usual_digits + 2)) : 0};
    return found.numbers > half && found.usual_digits <= PHONE_DIGITS
               ? (column_guard){COLUMN_DOUBTFUL, PHONE_DIGITS}
               : (column_guard){COLUMN_PERSONAL, 0};
}

bool guard_cell(column_guard guard, slice cell, buffer *out) {
    bool passes = cell.size < sizeof "a@b.c" - 1 ||
                  (guard.longest_number && longest_number(cell) <= guard.longest_number &&
                   !may_be_address(cell) && !is_spaced_imei(cell));
    if (!passes)
        return mask_ids(cell, out);
    buffer_add(out, cell);
    return false;
}

bool guard_line(column_guard guard, slice cell, buffer *out) {
    g_autofree char *plain = plain_text_copy(cell);
    return guard_cell(guard, slice_trim(slice_of(plain)), out);
}

char *guarded_name(const layout *shape, int column) {
    if (!shape->named)
        return g_strdup_printf("column_%d", column + 1);
    buffer masked = {0};
    guard_line((column_guard){0}, slice_of(shape->names[column]), &masked);
    char *name = g_strndup(buffer_text(&masked).data, masked.size);
    buffer_free(&masked);
    return name;
}
