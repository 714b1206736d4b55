#include "unit/check.h"

#include "recognize/learned/brands.h"
#include "recognize/learned/names.h"

static bool match(const char *left, const char *right, const char *brand) {
    bool forth = names_match(slice_of(left), slice_of(right), slice_of(brand));
    assert_int_equal(forth, names_match(slice_of(right), slice_of(left), slice_of(brand)));
    return forth;
}

TEST(keys_ignore_case_and_punctuation_in_any_script) {
    static const char *const cases[][2] = {
        {"Zeta%20Note_4-X", "zetanote4x"}, {"Zeta 4+", "zeta4+"}, {"zeta z (5)", "zetaz5"},
        {"ЗЕТА—Плюс 7", "зетаплюс7"},      {"星辰 ５", "星辰5"},  {"a\xff\xc3", "a"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        buffer key = {0};
        name_key(slice_of(cases[index][0]), &key);
        assert_slice(buffer_text(&key), cases[index][1]);
        buffer_free(&key);
    }
}

TEST(a_leading_brand_makes_no_difference) {
    assert_true(match("SAMSUNG SM-T332", "sm t332", ""));
    assert_true(match("NokiaE66", "E66", "Nokia Corporation"));
    assert_true(match("MOT-V3", "Motorola V3", ""));
    assert_true(match("Qorex QX-200", "QX200", "Qorex"));
    assert_true(match("moto g", "Motorola moto g", "Motorola"));
    buffer key = {0};
    name_bare_key(SLICE("Qorex_QX-200"), SLICE("QOREX"), &key);
    assert_slice(buffer_text(&key), "qx200");
    buffer_free(&key);
}

TEST(other_models_differ) {
    assert_false(match("Zeta 4+", "Zeta 4", ""));
    assert_false(match("Zeta Note 4", "Note 4", ""));
    assert_false(match("Nokia X1", "LG X1", ""));
    assert_false(match("Nokia X1", "X1", "Qorex"));
    assert_false(match("moto g", "og", ""));
    assert_false(match("星辰 5", "月光 5", ""));
    assert_false(match("", "-", ""));
}

TEST(every_known_brand_is_found) {
    for (size_t index = 0; index < known_brand_count; index++)
        assert_ptr_equal(brand_leading(slice_of(known_brands[index].key)), &known_brands[index]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_ignore_case_and_punctuation_in_any_script),
        cmocka_unit_test(a_leading_brand_makes_no_difference),
        cmocka_unit_test(other_models_differ),
        cmocka_unit_test(every_known_brand_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
