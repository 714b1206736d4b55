/* Agents, times and digits, one value at a time. */
#include "unit/check.h"

#include "base/digits.h"
#include "base/timestamp.h"
#include "model/scrub.h"

static void check_scrubbed(const char *agent, const char *expected) {
    buffer out = {0};
    scrub_agent(slice_of(agent), &out);
    assert_slice(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(ids_are_masked) {
    check_scrubbed("App/1 IMEI/351234011234564;x", "App/1 IMEI/...;x");
    check_scrubbed("App/1 35-123401-123456-4", "App/1 ...");
    check_scrubbed("App/1 rid/deadbeefdeadbeef x", "App/1 rid/... x");
    check_scrubbed("App/1 uuid-123e4567-e89b-12d3-a456-426614174000)", "App/1 uuid-...)");
    check_scrubbed("Bot/1 (jo.0123456789abcdef@example.org)", "Bot/1 (...)");
    check_scrubbed("App/1 (64:ff9b::10.45.3.77; ::ffff:10.45.3.77)", "App/1 (...; :...)");
    check_scrubbed("App/1 +44 7700 900123; 192.0.2.1; fe80::1a2b", "App/1 +...; ...; ...");
}

TEST(names_and_versions_are_no_ids) {
    static const char *const kept[] = {"2201117TG Build/TP1A.220624.014",    "iPhone14,2",
                                       "rv:1.9.1.6 Gecko/20100101",          "M2012K11AG; 1080x2400",
                                       "Slate 8\" \xE6\x89\x8B\xE6\x9C\xBA", "App@2x"};
    for (size_t index = 0; index < G_N_ELEMENTS(kept); index++)
        check_scrubbed(kept[index], kept[index]);
}

TEST(agents_are_tidied) {
    check_scrubbed(" Chrome/141.0.7390.5 Mobile/15.1 ", "Chrome/141 Mobile/15.1");
    check_scrubbed("a\tb\x1B[0m\xFF", "a b [0m\xEF\xBF\xBD");
}

TEST(long_hex_is_found_at_any_place) {
    for (int start = 0; start < 20; start++)
        for (int size = 12; size < 17; size++) {
            g_autofree char *agent = g_strdup_printf("%*s%.*sx%.*s", start, "", size, "0aB1cD2eF3456789",
                                                     size, "ffffffffffffffff"),
                            *masked = g_strdup_printf("%*s...x...", start, "");
            buffer scratch = {0};
            assert_slice(mask_long_hex(slice_of(agent), &scratch), size < 14 ? agent : masked);
            buffer_free(&scratch);
        }
}

TEST(eight_bytes_are_judged_as_each_one_is) {
    for (int byte = 0; byte < 256; byte++)
        for (int place = 0; place < 8; place++) {
            char text[] = "09182736";
            text[place] = (char)byte;
            assert_int_equal(are_eight_digits(text), g_ascii_isdigit(byte));
            assert_int_equal(are_eight_hex_digits(text), g_ascii_isxdigit(byte));
        }
    assert_int_equal(eight_digits_value("09182736"), 9182736);
}

TEST(times_in_every_spelling) {
    static const char *const same[] = {
        "1769900398",          "1769900398000",        "1769900398.0",
        "1769900398000000000", "2026-01-31T22:59:58Z", "2026-01-31 23:59:58+01:00",
        "2026/01/31 22:59:58", "20260131225958",       "[31/Jan/2026:17:59:58 -0500]"};
    time_reader reader = {0};
    for (size_t index = 0; index < G_N_ELEMENTS(same); index++)
        assert_int_equal(time_read(&reader, slice_of(same[index])), 1769900398000000);
    static const char *const none[] = {"", "01/02/2026 10:00", "2026-02-30", "soon", "17699003x8"};
    for (size_t index = 0; index < G_N_ELEMENTS(none); index++)
        assert_true(time_read(&reader, slice_of(none[index])) == NO_TIME);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ids_are_masked),
                                       cmocka_unit_test(names_and_versions_are_no_ids),
                                       cmocka_unit_test(agents_are_tidied),
                                       cmocka_unit_test(long_hex_is_found_at_any_place),
                                       cmocka_unit_test(eight_bytes_are_judged_as_each_one_is),
                                       cmocka_unit_test(times_in_every_spelling)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
