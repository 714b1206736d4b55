/* Times as logs spell them. */
#include "unit/check.h"

#include "base/timestamp.h"

#define LATE 1769903998000000 /* 2026-01-31T23:59:58Z */

static void expect(time_reader *reader, const char *text, int64_t wanted) {
    int64_t found = time_read(reader, slice_of(text)), afresh = time_read(&(time_reader){0}, slice_of(text));
    if (found != wanted || afresh != wanted || time_read(reader, slice_of(text)) != wanted)
        assert_string_equal(text, "a time that is read rightly");
}

TEST(every_unambiguous_spelling) {
    static const char *const same[] = {"Jan 31 2026 23:59:58 UTC",
                                       "Sat, 31 Jan 2026 23:59:58 GMT",
                                       "Sat Jan 31 23:59:58 2026",
                                       "20260131T235958Z",
                                       "20260131 23:59:58",
                                       "2026-01-31t23:59:58z",
                                       "20260131235958",
                                       "Sat Jan 31 23:59:58 UTC 2026",
                                       "Saturday, 31-Jan-26 23:59:58 GMT",
                                       "Sun Feb  1 00:59:58 CET 2026",
                                       "Feb  1 2026 00:59:58 CET",
                                       "January 31st, 2026 11:59:58 PM",
                                       "31/01/2026 23:59:58",
                                       "1/31/2026 11:59:58 pm",
                                       "01.02.2026 00:59:58 +01",
                                       "31/Jan/2026:18:59:58 -0500",
                                       "[31/Jan/2026:23:59:58 +0000]",
                                       "2026-02-01 05:29:58 +0530 IST",
                                       "2026-02-01T00:59:58+01:00[Europe/Paris]",
                                       "Sun Feb 01 2026 00:59:58 GMT+0100 (Central European Time)",
                                       "31-JAN-2026 11.59.58.000000 PM",
                                       "2026-01-31-23-59-58",
                                       "2026/01/31 23:59:58,000",
                                       "20260131235958Z",
                                       "20260201005958+0100",
                                       "20260131_235958",
                                       "2026-031T23:59:58Z",
                                       "2026-W05-6T23:59:58Z",
                                       "1769903998",
                                       "1769903998000",
                                       "1769903998000000",
                                       "1769903998000000000",
                                       "1.769903998E9",
                                       "2026-01-31 23:59:58.000000000"};
    time_reader reader = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(same); index++)
        expect(&reader, same[index], LATE);
}

TEST(compact_digits_are_a_date) {
    time_reader reader = {0};
    expect(&reader, "20260131235958123", LATE + 123000);
    expect(&reader, "20260131235958123456", LATE + 123456);
    expect(&reader, "20260131235958.5", LATE + 500000);
    expect(&reader, "202601312359", LATE - 58 * G_TIME_SPAN_SECOND);
    expect(&reader, "2026013123", LATE + 2 * G_TIME_SPAN_SECOND - G_TIME_SPAN_HOUR);
    expect(&reader, "20260131", LATE + 2 * G_TIME_SPAN_SECOND - G_TIME_SPAN_DAY);
}

TEST(doubtful_spellings_are_not_read) {
    static const char *const none[] = {"01/02/2026 12:00:00",
                                       "26-01-31 23:59:58",
                                       "31-Jan-26 23:59:58",
                                       "Jan 31 23:59:58",
                                       "2026-01-31 23:59:58 IST",
                                       "2026-02-30 12:00:00",
                                       "2026-01-31 25:00:00",
                                       "2026-01-31 13:00:00 PM",
                                       "23:59:58",
                                       "1.77E+09",
                                       "soon"};
    time_reader reader = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(none); index++)
        expect(&reader, none[index], NO_TIME);
}

TEST(what_glib_writes_is_read_back) {
    static const char *const patterns[] = {
        "%Y-%m-%dT%H:%M:%S%:z", "%a, %d %b %Y %T %z",         "%d/%b/%Y:%T %z", "%Y%m%dT%H%M%S%z",
        "%a %b %e %T %z %Y",    "%B %-d, %Y %-I:%M:%S %p %z", "%d.%m.%Y %T %z", "%s"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(4);
    time_reader reader = {0};
    for (size_t round = 0; round < 4000; round++) {
        int64_t second = g_rand_int_range(chance, 1000000000, 1999999999);
        g_autoptr(GTimeZone) zone = g_time_zone_new_offset(1800 * g_rand_int_range(chance, -20, 24));
        g_autoptr(GDateTime) universal = g_date_time_new_from_unix_utc(second);
        g_autoptr(GDateTime) local = g_date_time_to_timezone(universal, zone);
        g_autofree char *text = g_date_time_format(local, patterns[round % G_N_ELEMENTS(patterns)]);
        g_auto(GStrv) parts = g_strsplit(text, "\u2007", 0); /* GLib pads with a figure space */
        g_autofree char *plain = g_strjoinv(" ", parts);
        expect(&reader, plain, second * G_USEC_PER_SEC);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_unambiguous_spelling), cmocka_unit_test(compact_digits_are_a_date),
        cmocka_unit_test(doubtful_spellings_are_not_read), cmocka_unit_test(what_glib_writes_is_read_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
