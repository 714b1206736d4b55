/* The splitter against libcsv, and its kernels against each other, on seeded random text. */
#include "unit/check.h"

#include "base/options.h"
#include "ingest/text/marks.h"

#include <csv.h>

enum { COLUMNS = 5 };

static void add_random(GString *text, GRand *chance, const char *alphabet, int most) {
    for (int left = g_rand_int_range(chance, 0, most); left; left--)
        g_string_append_c(text, alphabet[g_rand_int_range(chance, 0, (int)strlen(alphabet))]);
}

TEST(kernels_find_the_same_marks) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autofree marks *portable = g_new(marks, 1), *vector = g_new(marks, 1);
    static const char *const alphabets[] = {",\n", "ab,\n\"", "abcdefghijklmnopqrstuvwxyz\xAC\x8A,,\n\\",
                                            ","};
    for (int round = 0; round < 400; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        add_random(text, chance, alphabets[round % 4], round < 300 ? 300 : 20000);
        slice all = {text->str, text->len};
        mark_rule rule = (mark_rule)(round % 3);
        marks_find(portable, all, rule, ',', BATCH_ROWS, SIMD_PORTABLE);
        for (size_t line = 0; line < portable->line_count; line++)
            assert_int_equal(text->str[portable->places[portable->line_ends[line + 1]]], '\n');
        for (simd_level level = SIMD_AVX2; level <= simd_supported(); level++) {
            marks_find(vector, all, rule, ',', BATCH_ROWS, level);
            assert_int_equal(vector->line_count, portable->line_count);
            assert_int_equal(vector->has_quote, portable->has_quote);
            assert_memory_equal(vector->line_ends, portable->line_ends,
                                (portable->line_count + 1) * sizeof(uint32_t));
            assert_memory_equal(vector->places, portable->places,
                                (portable->line_ends[portable->line_count] + 1) * sizeof(uint32_t));
        }
    }
}

static GString *random_table(GRand *chance, char delimiter) {
    GString *text = g_string_new("one,two,three,four,five\n");
    g_strdelimit(text->str, ",", delimiter);
    for (int row = 0; row < 700; row++)
        for (int column = 0; column < COLUMNS; column++) {
            g_autoptr(GString) cell = g_string_new(column ? "" : "7");
            bool quoted = !g_rand_int_range(chance, 0, row < 350 ? 12 : 2);
            /* With tabs or pipes, a line of the right width is a row, so that a stray quote swallows nothing.
             */
            add_random(cell, chance, !quoted ? "abc/." : delimiter == '|' ? "ab ,;|\"" : "ab ,;|\"\n", 40);
            g_string_replace(cell, "\"", "\"\"", 0);
            g_string_append_printf(text, quoted ? "\"%sx\"" : "%s", cell->str);
            g_string_append(text, column + 1 < COLUMNS ? (char[]){delimiter, 0} : row % 5 ? "\n" : "\r\n");
        }
    return text;
}

static void take_cell(void *data, size_t size, void *cells) {
    g_ptr_array_add(cells, g_strndup(size ? data : "", size));
}

static void compare_with_libcsv(const GString *text, char delimiter, const char *simd) {
    g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    csv_set_delim(&parser, (unsigned char)delimiter);
    assert_int_equal(csv_parse(&parser, text->str, text->len, take_cell, NULL, expected), text->len);
    csv_free(&parser);

    tacit_options *options = tacit_options_new();
    tacit_options_set(options, "simd", simd, NULL);
    slice all = {text->str, text->len};
    layout *shape = layout_detect(all, options, NULL);
    assert_int_equal(shape->delimiter, delimiter);
    rows *batch = rows_new();
    rows_start(batch, shape, slice_from(all, shape->body), 1);
    guint next = COLUMNS;
    while (rows_next(batch))
        for (size_t cell = 0; cell < batch->count * COLUMNS; cell++)
            assert_slice(batch->cells[cell], expected->pdata[next++]);
    assert_int_equal(next, expected->len);
    rows_free(batch);
    layout_free(shape);
    tacit_options_free(options);
}

TEST(cells_are_those_of_libcsv) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (int round = 0; round < 18; round++) {
        char delimiter = ",;|"[round % 3];
        g_autoptr(GString) text = random_table(chance, delimiter);
        compare_with_libcsv(text, delimiter, round % 2 ? "auto" : "portable");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_find_the_same_marks),
                                       cmocka_unit_test(cells_are_those_of_libcsv)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
