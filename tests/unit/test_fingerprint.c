/* Fingerprints tell a log's copies and starts. */
#include "check.h"

#include "base/fingerprint.h"

static fingerprinter *in_steps(slice text, size_t step, const known_starts *starts) {
    fingerprinter *made = fingerprinter_new(starts);
    for (size_t done = 0; done < text.size; done += step)
        fingerprinter_add(made, (slice){text.data + done, MIN(step, text.size - done)});
    return made;
}

TEST(a_fingerprint_knows_its_start) {
    g_autofree char *text = g_strnfill(90000, 'x');
    fingerprinter *start = in_steps((slice){text, 50000}, 777, NULL),
                  *tiny = in_steps((slice){text, 99}, 7, NULL);
    const fingerprint *shorter = fingerprinter_result(start);
    known_starts starts = {0};
    known_starts_add(&starts, shorter->marks, shorter->size);
    known_starts_add(&starts, (const unsigned char *)"ab", 2000);
    known_starts_sort(&starts);
    fingerprinter *whole = in_steps(slice_of(text), 4096, &starts),
                  *unwarned = in_steps(slice_of(text), 4096, NULL);
    text[49999] = 'y';
    fingerprinter *other = in_steps(slice_of(text), 90000, &starts);
    assert_int_equal(fingerprinter_starts_with(whole, shorter), STARTS_SURELY);
    assert_int_equal(fingerprinter_starts_with(unwarned, shorter), STARTS_ALIKE);
    assert_int_equal(fingerprinter_starts_with(unwarned, fingerprinter_result(tiny)), STARTS_SURELY);
    assert_int_equal(fingerprinter_starts_with(other, shorter), STARTS_OTHERWISE);
    assert_int_equal(fingerprinter_starts_with(start, fingerprinter_result(whole)), STARTS_OTHERWISE);
    fingerprinter *all[] = {start, tiny, whole, unwarned, other};
    for (size_t index = 0; index < G_N_ELEMENTS(all); index++)
        fingerprinter_free(all[index]);
    known_starts_free(&starts);
}

TEST(line_endings_count_only_for_version_1) {
    g_autoptr(GString) feeds = g_string_new(NULL), returns = g_string_new(NULL);
    for (int line = 0; line < 9000; line++) {
        g_string_append_printf(feeds, "row %d\n", line);
        g_string_append_printf(returns, line > 6000 ? "row %d\n" : "row %d\r\n", line);
    }
    for (size_t step = 1; step < 100000; step *= 13) {
        fingerprinter *text = in_steps(slice_of(returns->str), step, &(known_starts){.with_returns = true});
        digest without = digest_of(slice_of(feeds->str)), with = digest_of(slice_of(returns->str));
        assert_true(digest_equal(&fingerprinter_result(text)->whole, &without));
        assert_true(digest_equal(&fingerprinter_result(fingerprinter_with_returns(text))->whole, &with));
        fingerprinter_free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fingerprint_knows_its_start),
                                       cmocka_unit_test(line_endings_count_only_for_version_1)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
