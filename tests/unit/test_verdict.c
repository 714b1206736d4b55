#include "check.h"
#include "jobs/catalog/verdict.h"

static const struct {
    const char *model, *brand, *family, *listed_brand, *listed_name;
    verdict_kind kind;
} cases[] = {
    {"SM-Z910B", "Samsung", "", "Samsung Korea", "SM-Z910B/DS", VERDICT_AGREES},
    {"SM-Z910B", "", "", "", "Samsung Galaxy Z91 (SM-Z910B)", VERDICT_AGREES},
    {"GT-Z9100", "Samsung", "", "Samsung", "z9100", VERDICT_AGREES},
    {"Zeta Note 4", "", "", "Zeta", "NOTE 4 Dual SIM 64GB", VERDICT_AGREES},
    {"QX-200", "Qorex", "", "Some Factory Ltd", "QX200", VERDICT_AGREES},
    {"QX-300", "Qorex", "", "Qorex", "Qorex Otter One", VERDICT_AGREES},
    {"Nokia9900i Melody", "Nokia", "", "Nokia", "9900i", VERDICT_AGREES},
    {"Otter One", "", "", "", "QX-300", VERDICT_AGREES},

    {"SM-Z910B", "Samsung", "", "Samsung", "SM-Z910U", VERDICT_DISAGREES},
    {"SM-Z910B", "Samsung", "", "Nokia", "Lumen 9", VERDICT_DISAGREES},
    {"SM-Z910B", "Samsung", "", "", "Nokia Lumen 9", VERDICT_DISAGREES},
    {"Zeta Note 4", "", "", "Zeta", "Note 4 Pro", VERDICT_DISAGREES},
    {"Zeta 4+", "", "", "Zeta", "4", VERDICT_DISAGREES},
    {"X1", "Nokia", "", "LG", "X1", VERDICT_DISAGREES},
    {"QX-300", "Qorex", "", "Qorex", "Otter Two", VERDICT_DISAGREES},
    {"iPhone14,2", "Apple", "iPhone", "Apple", "iPhone14,5", VERDICT_DISAGREES},
    {"", "", "iPhone", "Samsung", "Galaxy Z91", VERDICT_DISAGREES},

    {"SM-Z910B", "Samsung", "", "Samsung", "Galaxy Z91 Ultra", VERDICT_UNVERIFIED},
    {"CPH9999", "", "", "Guangdong OPPO Mobile", "A54", VERDICT_UNVERIFIED},
    {"TA-9999", "Nokia", "", "Nokia", "3310", VERDICT_UNVERIFIED},
    {"TA-9999", "Nokia", "", "HMD Global Oy", "3310", VERDICT_UNVERIFIED},
    {"2299117TG", "Xiaomi", "", "Redmi", "Note 11", VERDICT_UNVERIFIED},
    {"iPhone14,2", "Apple", "iPhone", "Apple Inc", "iPhone 13 Pro", VERDICT_UNVERIFIED},
    {"iPhone14,2", "Apple", "iPhone", "Apple", "iPhone 14", VERDICT_UNVERIFIED},
    {"iPhone14,2", "Apple", "iPhone", "Apple", "A2638", VERDICT_UNVERIFIED},
    {"", "", "Android", "Samsung", "Galaxy Z91", VERDICT_UNVERIFIED},

    {"QX-200", "", "", "Qorex", "", VERDICT_MISSING},
};

TEST(a_listing_is_judged_by_what_can_be_known) {
    synonyms known = {0};
    assert_true(synonyms_add(&known, SLICE("Qorex"), SLICE("QX-300"), SLICE("Otter One")));
    int wrong = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        slice name = slice_of(cases[index].listed_name);
        listed_device listed = {slice_of(cases[index].listed_brand), &name, 1};
        verdict judged = judge_listing(&known, slice_of(cases[index].model), slice_of(cases[index].brand),
                                       slice_of(cases[index].family), &listed);
        if (judged.kind != cases[index].kind && ++wrong)
            print_error("%s against %s: %s\n", cases[index].model, name.data, judged.reason);
    }
    synonyms_free(&known);
    assert_int_equal(wrong, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_listing_is_judged_by_what_can_be_known)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
