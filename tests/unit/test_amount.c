#include "check.h"
#include "jobs/usage/amount.h"

static void assert_reads(const char *text, char decimal_mark, const char *expected) {
    amount value;
    char written[AMOUNT_TEXT_SIZE];
    assert_string_equal(amount_read(slice_of(text), decimal_mark, &value) ? amount_write(value, written)
                                                                          : "refused",
                        expected);
}

TEST(numbers_read_back_exactly) {
    assert_reads("9007199254740993", '.', "9007199254740993");
    assert_reads(" -0.250 ", '.', "-0.25");
    assert_reads("+1,234,567.5", '.', "1234567.5");
    assert_reads("1.234,5", ',', "1234.5");
    assert_reads("1\xC2\xA0"
                 "234",
                 ',', "1234");
    assert_reads("1.5E+6", '.', "1500000");
    assert_reads("15e-10", '.', "0.000000002");
    assert_reads("0.3333333333333333333333333333333333333333333", '.', "0.333333333");
    assert_reads("NULL", '.', "0");
}

TEST(other_text_is_refused) {
    static const char *const texts[] = {"1,5", "0,125", "1234,567", "12 kB", ".",     "e5",
                                        "1e",  "1e19",  "1e9999",   "nan",   "1.2.3", "--1"};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        assert_reads(texts[index], '.', "refused");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_read_back_exactly),
                                       cmocka_unit_test(other_text_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
