/* sort_words against qsort, on seeded random words. */
#include "unit/check.h"

#include "base/sort.h"

#include <stdlib.h>

static int ascending(const void *left, const void *right) {
    uint64_t one = *(const uint64_t *)left, other = *(const uint64_t *)right;
    return (one > other) - (one < other);
}

TEST(words_come_out_as_from_qsort) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(5);
    for (size_t count = 0; count < 200; count++) {
        uint64_t words[200], spare[200], wanted[200];
        for (size_t index = 0; index < count; index++)
            wanted[index] = words[index] =
                (uint64_t)g_rand_int_range(chance, 0, 4) << 62 | g_rand_int(chance) % 50;
        qsort(wanted, count, sizeof *wanted, ascending);
        assert_memory_equal(sort_words(words, spare, count), wanted, count * sizeof *wanted);
    }
}

TEST(floats_sort_greatest_first) {
    assert_true(greatest_first(2.5F, 9) < greatest_first(0.1F, 0));
    assert_true(greatest_first(0.1F, 9) < greatest_first(0, 0));
    assert_true(greatest_first(-0.0F, 1) < greatest_first(0, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(words_come_out_as_from_qsort),
                                       cmocka_unit_test(floats_sort_greatest_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
