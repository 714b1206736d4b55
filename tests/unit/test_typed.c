#include "check.h"
#include "one_column.h"

#include <math.h>

#define VALUES(rows, ...)                                                                                    \
    ((struct ArrowArray){.length = (rows),                                                                   \
                         .null_count = -1,                                                                   \
                         .n_buffers = G_N_ELEMENTS(((const void *[]){__VA_ARGS__})),                         \
                         .buffers = (const void *[]){__VA_ARGS__}})
#define TYPE(text) ((struct ArrowSchema){.format = (text)})

static void assert_prints(struct ArrowSchema field, struct ArrowArray values, const char *expected) {
    typed_rows some = {batch_of_column(&field, &values, NULL), 0, (size_t)values.length};
    assert_non_null(some.batch);
    buffer printed = {0};
    typed_print_rows(some, &printed);
    assert_slice(buffer_text(&printed), expected);
    buffer_free(&printed);
    typed_rows_release(&some);
}

static const uint8_t second_is_null = 0xFD;

TEST(texts_in_each_layout) {
    assert_prints(TYPE("u"), VALUES(3, &second_is_null, (int32_t[]){0, 2, 3, 6}, "abxc\td"), "ab\n\nc d\n");
    assert_prints(TYPE("U"), VALUES(2, NULL, (int64_t[]){1, 1, 3}, "xab"), "\nab\n");
    assert_prints(TYPE("w:2"), VALUES(2, NULL, "abcd"), "ab\ncd\n");
    static const char views[] = "\x05\0\0\0short\0\0\0\0\0\0\0\x0D\0\0\0past\0\0\0\0\x02\0\0\0";
    assert_prints(TYPE("vu"), VALUES(2, NULL, views, "..past a dozen!", (int64_t[]){15}),
                  "short\npast a dozen!\n");
}

TEST(a_slice_moves_the_values_and_the_nulls) {
    struct ArrowArray values = VALUES(2, &second_is_null, (int16_t[]){1, 2, -3});
    values.offset = 1;
    assert_prints(TYPE("s"), values, "\n-3\n");
}

TEST(an_index_outside_its_dictionary_is_a_null) {
    struct ArrowSchema field = {.format = "c", .dictionary = &TYPE("u")};
    struct ArrowArray indices = VALUES(5, &second_is_null, (int8_t[]){1, 0, 0, 2, -1});
    indices.dictionary = &VALUES(2, NULL, (int32_t[]){0, 1, 2}, "ab");
    assert_prints(field, indices, "b\n\na\n\n\n");
}

TEST(numbers_keep_every_digit) {
    assert_prints(TYPE("L"), VALUES(1, NULL, (uint64_t[]){UINT64_MAX}), "18446744073709551615\n");
    assert_prints(TYPE("l"), VALUES(2, NULL, (int64_t[]){INT64_MIN, 0}), "-9223372036854775808\n0\n");
    assert_prints(TYPE("d:9,3,32"), VALUES(3, NULL, (int32_t[]){7000, -50, 0}), "7\n-0.05\n0\n");
    assert_prints(TYPE("g"), VALUES(3, NULL, (double[]){351234011234564.0, NAN, 0.1}),
                  "351234011234564\n\n0.1\n");
    /* A float has lost most of an IMEI, and must not pass for one. */
    assert_prints(TYPE("f"), VALUES(1, NULL, (float[]){351234011234564.0F}), "3.51234e+14\n");
}

TEST(times_in_each_unit) {
    assert_prints(TYPE("tss:"), VALUES(1, NULL, (int64_t[]){1767225600}), "2026-01-01T00:00:00.000000Z\n");
    assert_prints(TYPE("tsn:Asia/Tokyo"), VALUES(1, NULL, (int64_t[]){1767225600000001999}),
                  "2026-01-01T00:00:00.000001Z\n");
    assert_prints(TYPE("tdD"), VALUES(1, NULL, (int32_t[]){20454}), "2026-01-01\n");
    assert_prints(TYPE("tss:"), VALUES(1, NULL, (int64_t[]){INT64_MAX}), "\n");
}

TEST(a_batch_without_its_buffers_is_refused) {
    tacit_error *error = NULL;
    assert_null(batch_of_column(&TYPE("u"), &VALUES(1, NULL), &error));
    assert_string_equal(tacit_error_message(error), "an Arrow batch does not match its schema");
    tacit_error_free(error);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(texts_in_each_layout),
                                       cmocka_unit_test(a_slice_moves_the_values_and_the_nulls),
                                       cmocka_unit_test(an_index_outside_its_dictionary_is_a_null),
                                       cmocka_unit_test(numbers_keep_every_digit),
                                       cmocka_unit_test(times_in_each_unit),
                                       cmocka_unit_test(a_batch_without_its_buffers_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
