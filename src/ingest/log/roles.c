#include "ingest/log/roles.h"

#include "base/error.h"
#include "base/timestamp.h"

bool name_matches(const char *name, const char *pattern) {
    g_autofree char *folded = column_name_fold(name);
    for (slice rest = slice_of(pattern); rest.size;) {
        slice word = slice_take(&rest, ' ');
        bool anywhere = word.data[0] == '*';
        if (anywhere ? slice_contains(slice_of(folded), slice_from(word, 1))
                     : slice_equal(slice_of(folded), word))
            return true;
    }
    return false;
}

bool column_is_named(const layout *shape, int column, const char *pattern) {
    return shape->named && name_matches(shape->names[column], pattern);
}

static const char imei_names[] = "*imei pei mei";
static const char other_number_names[] =
    "*imsi *supi *msisdn *iccid *phonenumber *timestamp time ts flowid *bytes size *length";

bool names_imei_column(slice text) {
    if (!text.size || text.size > 40 || g_ascii_isdigit(slice_end(text)[-1]))
        return false;
    g_autofree char *name = g_utf8_make_valid(text.data, (gssize)text.size);
    return name_matches(name, "imei imeisv bearer3gppimei");
}

static bool is_digits(slice text) {
    for (size_t index = 0; index < text.size; index++)
        if (!g_ascii_isdigit(text.data[index]))
            return false;
    return text.size > 0;
}

bool cell_is_unset(slice cell) {
    return !cell.size || slice_equal(cell, SLICE("-")) || slice_equal(cell, SLICE("\\N")) ||
           slice_starts(cell, SLICE("0000-00-00")) ||
           (cell.size == 4 && slice_starts_nocase(cell, SLICE("null")));
}

/* `holds_imeis` is false while the column is only a candidate, which a guessed zero must not help. */
static lost_zeros zeros_lost_in(const sample *first_rows, int column, bool holds_imeis) {
    /* The lengths of the values that start with 1, as hardly a TAC does. Of them, how many have 14 digits and
     * check with a zero, and how many have 15 and check without. */
    size_t ones = 0, shortened = 0, checking = 0, whole = 0;
    lost_zeros lost = 0, suspect = 0;
    for (size_t row = 0; row < first_rows->count; row++) {
        slice cell = slice_trim(sample_cell(first_rows, row, column));
        imei id;
        if (!is_digits(cell) || cell.size < HANDSET_DIGITS || cell.size > sizeof id.digits)
            continue;
        if (cell.data[0] != '1') {
            lost |= (lost_zeros)1 << (cell.size - 1);
            continue;
        }
        if (cell.size == HANDSET_DIGITS && !imei_parse(cell, 1 << HANDSET_DIGITS, &id)) {
            shortened++;
            checking += imei_has_check_digit(&id);
        }
        ones++;
        whole += !imei_parse(cell, 0, &id) && imei_has_check_digit(&id);
        if (!tac_is_bogus((slice){cell.data, TAC_DIGITS}))
            suspect |= (lost_zeros)1 << cell.size;
    }
    /* No other value shows the whole length, as in a lake's partition of one TAC. */
    if (holds_imeis && !lost && whole < ones)
        lost = suspect;
    return TAC_LOST_ZERO | lost | (lost_zeros)(shortened && checking == shortened) << HANDSET_DIGITS;
}

lost_zeros find_lost_zeros(const sample *first_rows, int column) {
    return zeros_lost_in(first_rows, column, true);
}

typedef struct imei_census {
    size_t filled, full, tacs, rounded;
    size_t allocated; /* start with the code of a body that allocates most of today's TACs */
    size_t checked;   /* have a right check digit, or say that they are IMEIs */
    size_t no_other;  /* have 15 digits, and either check or start as no IMSI does */
    size_t no_area;   /* are past the 24 bits of a tracking area code */
} imei_census;

static imei_census count_imeis(const sample *first_rows, int column) {
    imei_census census = {0};
    lost_zeros lost = zeros_lost_in(first_rows, column, false);
    for (size_t row = 0; row < first_rows->count; row++) {
        slice cell = slice_trim(sample_cell(first_rows, row, column));
        imei id;
        const skip_reason *reason = imei_parse(cell, lost, &id);
        census.filled += cell.size > 1;
        census.rounded += reason == &imei_in_scientific_notation;
        if (reason)
            continue;
        bool only_tac = cell.size < HANDSET_DIGITS - 1;
        census.full += !only_tac;
        census.tacs += only_tac;
        census.allocated +=
            !memcmp(id.digits, "35", 2) || !memcmp(id.digits, "86", 2) || !memcmp(id.digits, "01", 2) ||
            !memcmp(id.digits, "99", 2) ||
            (tac_is_bogus(imei_tac(&id)) && id.digits[2] != '1' && memcmp(id.digits, "000", 3) != 0);
        bool could_be_imsi = (id.digits[0] >= '2' && id.digits[0] <= '7') || !memcmp(id.digits, "001", 3) ||
                             !memcmp(id.digits, "90", 2);
        census.no_other += id.size == 15 && (!could_be_imsi || imei_has_check_digit(&id));
        census.no_area += only_tac && memcmp(id.digits, "16777215", TAC_DIGITS) > 0;
        census.checked += imei_has_check_digit(&id) || slice_contains(cell, SLICE("imei"));
    }
    return census;
}

/* Higher is surer; 0 is not an IMEI column. An IMSI, a long phone number or a time in microseconds has the
 * length of an IMEI, and a column named TAC is often the tracking area code. */
static int rate_imei(const layout *shape, const sample *first_rows, int column) {
    if (column_is_named(shape, column, other_number_names))
        return 0;
    imei_census census = count_imeis(first_rows, column);
    size_t valid = census.full + census.tacs;
    bool allocated = 2 * census.allocated > valid, checked = 2 * census.checked > valid;
    if (column_is_named(shape, column, imei_names))
        return census.full + census.rounded ? 7 + (allocated || checked || census.rounded)
               : census.tacs                ? 3
                                            : 1;
    if (2 * (valid + census.rounded) <= census.filled)
        return 0;
    /* Made-up IMEIs show neither sign, but beside nothing except an agent they can be little else. */
    bool made_up = !shape->named && shape->width <= 2 && 2 * census.no_other > valid;
    if (census.full > census.tacs)
        return allocated && checked ? 6 : allocated ? 5 : checked && valid > 3 ? 4 : made_up;
    if (census.rounded > valid)
        return 1;
    bool named_tac = column_is_named(shape, column, "*tac *typeallocation");
    return allocated ? 2 + named_tac : named_tac && census.no_area ? 2 : 0;
}

int find_doubtful_imei_column(const layout *shape, const sample *first_rows, bool only_whole) {
    int chosen = NO_COLUMN;
    size_t best = 0;
    for (int column = 0; column < (int)shape->width; column++) {
        imei_census census = count_imeis(first_rows, column);
        size_t rating = 2 * census.full + (only_whole ? 0 : census.tacs);
        if (rating > best && !column_is_named(shape, column, other_number_names)) {
            best = rating;
            chosen = column;
        }
    }
    return chosen;
}

const char agent_names[] = "*useragent ua agent httpua uastring browser";

bool looks_like_agent(slice cell) {
    if (slice_contains(cell, SLICE("://")) && !slice_contains(cell, SLICE(" ")))
        return false;
    if (slice_starts(cell, SLICE("/")) || slice_starts(cell, SLICE("HTTP/")) ||
        slice_contains(cell, SLICE(" HTTP/1.")))
        return false;
    for (size_t index = 1; index + 2 < cell.size; index++) {
        const char *at = cell.data + index;
        if (at[0] == '/' && g_ascii_isalnum(at[-1]) && g_ascii_isdigit(at[1]) &&
            !g_ascii_isdigit(cell.data[0]) && (at[2] == '.' || slice_contains(cell, SLICE(" "))))
            return true;
        if (at[0] == ';' && slice_contains(cell, SLICE("(")))
            return true;
    }
    return false;
}

static int rate_agent(const layout *shape, const sample *first_rows, int column) {
    if (column_is_named(shape, column,
                        "*secchua *referer *referrer *url uri *csuri *cookie *contenttype server via"))
        return 0;
    size_t filled = 0, agents = 0, words = 0;
    for (size_t row = 0; row < first_rows->count; row++) {
        slice cell = slice_trim(sample_cell(first_rows, row, column));
        filled += cell.size > 1;
        words += cell.size && !is_digits(cell);
        agents += looks_like_agent(cell);
    }
    bool named = column_is_named(shape, column, agent_names);
    if (named)
        return 4 * agents > filled ? 5 : words || !filled ? 3 : 0;
    return 2 * agents > filled ? 2 : 10 * agents > filled;
}

typedef int column_rater(const layout *shape, const sample *first_rows, int column);

/* Two columns such as imei and imeisv are as good as each other if they never give different TACs. */
static bool same_tacs(const sample *first_rows, int left, int right) {
    for (size_t row = 0; row < first_rows->count; row++) {
        imei one, other;
        if (!imei_parse(sample_cell(first_rows, row, left), 0, &one) !=
            !imei_parse(sample_cell(first_rows, row, right), 0, &other))
            return false;
        if (!imei_parse(sample_cell(first_rows, row, left), 0, &one) &&
            !slice_equal(imei_tac(&one), imei_tac(&other)))
            return false;
    }
    return true;
}

static bool choose_column(const layout *shape, const sample *first_rows, column_rater *rate, const char *flag,
                          const char *what, int *chosen, tacit_error **error) {
    int best = 0;
    g_autoptr(GString) rivals = g_string_new(NULL);
    *chosen = NO_COLUMN;
    for (int column = 0; column < (int)shape->width; column++) {
        int rating = rate(shape, first_rows, column);
        if (rating > best) {
            best = rating;
            *chosen = column;
            g_string_truncate(rivals, 0);
        } else if (best && rating == best && rivals->len < 400 &&
                   !(rate == rate_imei && same_tacs(first_rows, *chosen, column))) {
            g_autofree char *label = layout_label(shape, column);
            g_string_append_printf(rivals, " or %s", label);
        }
    }
    if (!rivals->len)
        return true;
    g_autofree char *label = layout_label(shape, *chosen);
    return fail(error, "the %s could be in %s%s; say which with --%s, as in --%s %d", what, label,
                rivals->str, flag, flag, *chosen + 1);
}

bool find_imei_column(const layout *shape, const sample *first_rows, int *column, tacit_error **error) {
    return choose_column(shape, first_rows, rate_imei, "imei", "IMEI", column, error);
}

bool find_agent_column(const layout *shape, const sample *first_rows, int *column, tacit_error **error) {
    return choose_column(shape, first_rows, rate_agent, "agent", "User-Agent", column, error);
}

bool holds_times(const sample *first_rows, int column, bool named) {
    const time_span plausible = plausible_times();
    time_reader reader = {0};
    size_t times = 0, count = MIN(first_rows->count, 32);
    for (size_t row = 0; row < count; row++) {
        int64_t time = time_read(&reader, sample_cell(first_rows, row, column));
        times += named ? time != NO_TIME : span_holds(plausible, time);
    }
    return 2 * times > count;
}

int find_time_column(const layout *shape, const sample *first_rows) {
    static const char *const patterns[] = {"time ts timestamp datetime", "*time *date start msec startutc"};
    for (size_t index = 0; index < G_N_ELEMENTS(patterns); index++)
        for (int column = 0; column < (int)shape->width; column++)
            if (column_is_named(shape, column, patterns[index]) &&
                (!first_rows->count || holds_times(first_rows, column, !index)))
                return column;
    for (int column = 0; !shape->named && column < (int)shape->width; column++)
        if (holds_times(first_rows, column, false))
            return column;
    return NO_COLUMN;
}

int find_unread_time_column(const layout *shape) {
    return layout_find(shape,
                       "time ts timestamp datetime event_time start_time event_timestamp time_local date");
}

/* How many of the first rows' dates can be read with the time of day in `clock`, or with noon. */
static size_t count_with_clock(const sample *first_rows, int dates, int clock) {
    time_reader reader = {0};
    size_t count = 0;
    for (size_t row = 0; row < first_rows->count; row++)
        count += time_read_parts(&reader, sample_cell(first_rows, row, dates),
                                 clock == NO_COLUMN ? SLICE("12:00") : sample_cell(first_rows, row, clock)) !=
                 NO_TIME;
    return count;
}

bool holds_bare_dates(const sample *first_rows, int column) {
    return 2 * count_with_clock(first_rows, column, NO_COLUMN) > first_rows->count;
}

int find_clock_column(const layout *shape, const sample *first_rows, int dates) {
    /* Any other column of hours and minutes may be a duration. */
    for (int column = 0; column < (int)shape->width; column++)
        if ((column_is_named(shape, column, "time timeofday") ||
             (column == dates + 1 && !column_is_named(shape, column, "*duration *elapsed"))) &&
            2 * count_with_clock(first_rows, dates, column) > first_rows->count)
            return column;
    return NO_COLUMN;
}

int find_hint_column(const layout *shape) {
    for (int column = 0; column < (int)shape->width; column++)
        if (column_is_named(shape, column, "*secchuamodel"))
            return column;
    return NO_COLUMN;
}
