/* The splitter of JSON Lines against json-c, on seeded lines that mostly share a shape, and on damaged ones.
 */
#include "unit/check.h"

#include "base/options.h"
#include "ingest/text/json/tree.h"

#define ANY(chance, list) (list)[g_rand_int_range(chance, 0, G_N_ELEMENTS(list))]

static void add_scalar(GString *line, GRand *chance) {
    static const char *const plain[] = {"0",    "7",   "1767225600", "351234011234564", "-12",
                                        "1.50", "2e5", "true",       "false",           "null"};
    static const char *const odd[] = {
        "007",   "-0", "1.",   "18446744073709551616", "-9223372036854775809", "NaN", "'a'", "TRUE", "[]",
        "[[1]]", "{}", "[1,2]"};
    static const char *const pieces[] = {
        "a", "Dalvik/2.1.0 (Linux; U; Android 14)", " ", ",", ":", "{", "}", "]", "é", "\t"};
    static const char *const escapes[] = {"\\\"",           "\\\\",    "\\/",   "\\n",   "\\u00e9", "\\u0000",
                                          "\\ud83d\\ude00", "\\ud83d", "\\x22", "\\xE6", "\\q",     "\\u12"};
    int kind = g_rand_int_range(chance, 0, 100);
    if (kind < 35) {
        g_string_append(line, kind < 2 ? ANY(chance, odd) : ANY(chance, plain));
        return;
    }
    g_string_append_c(line, '"');
    for (int left = g_rand_int_range(chance, 0, 6); left; left--)
        g_string_append(line, g_rand_int_range(chance, 0, 30) ? ANY(chance, pieces) : ANY(chance, escapes));
    g_string_append_c(line, '"');
}

/* `form` decides the keys and the nesting, and `chance` the values. */
static void add_object(GString *line, GRand *form, GRand *chance, int depth) {
    static const char *const keys[] = {
        "a",         "b", "a.b", "imei", "user_agent", "http", "a_rather_long_key_of_over_thirty_two_bytes",
        "k\\u0065y", ""};
    const char *space = g_rand_boolean(form) ? " " : "";
    g_string_append_c(line, '{');
    for (int left = g_rand_int_range(form, 1, 6); left; left--) {
        g_string_append_printf(line, "\"%s\":%s", ANY(form, keys), space);
        int kind = g_rand_int_range(form, 0, 8);
        g_string_append(line, kind < 2 ? "[" : "");
        if (depth < 3 && (kind == 1 || kind == 2))
            add_object(line, form, chance, depth + 1);
        else
            add_scalar(line, chance);
        g_string_append_printf(line, "%s%s%s", kind < 2 ? "]" : "", left > 1 ? "," : "",
                               left > 1 ? space : "");
    }
    g_string_append_c(line, '}');
}

static GString *random_lines(GRand *chance, guint32 first_form) {
    GString *text = g_string_new(NULL);
    g_autoptr(GRand) form = g_rand_new();
    for (int row = 0; row < 200; row++) {
        size_t start = text->len;
        g_rand_set_seed(form,
                        first_form +
                            (g_rand_int_range(chance, 0, 4) ? 0 : (guint32)g_rand_int_range(chance, 0, 20)));
        add_object(text, form, chance, 0);
        if (!g_rand_int_range(chance, 0, 8))
            text->str[g_rand_int_range(chance, (int)start, (int)text->len)] =
                "\"\\{}[],: 1x\n"[g_rand_int_range(chance, 0, 13)];
        g_string_append(text, row % 7 ? "\n" : row % 3 ? "\r\n" : ",\n");
    }
    return text;
}

/* Returns the number of rows. */
static size_t compare_with_json_c(const layout *shape, slice text) {
    json_tokener *tokener = json_tokener_new();
    rows *batch = rows_new(), *careful = rows_new();
    size_t row = 0, total = 0;
    rows_start(batch, shape, text, 0);
    for (uint64_t number = 1; text.size; number++) {
        slice line = slice_take_line(&text);
        json_object *object = json_parse_line(tokener, line);
        if (!object)
            continue;
        for (; row == batch->count; row = 0)
            assert_true(rows_next(batch));
        rows_start(careful, shape, SLICE(""), 0);
        json_fill_cells(object, careful);
        json_object_put(object);
        assert_int_equal(batch->lines[row], number);
        assert_true(slice_equal(batch->texts[row], line));
        for (size_t cell = 0; cell < batch->width; cell++)
            assert_true(slice_equal(rows_cells(batch, row)[cell], careful->cells[cell]));
        row++;
        total++;
    }
    assert_int_equal(row, batch->count);
    while (rows_next(batch))
        assert_int_equal(batch->count, 0);
    rows_free(batch);
    rows_free(careful);
    json_tokener_free(tokener);
    return total;
}

TEST(cells_are_those_of_json_c) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    tacit_options *options = tacit_options_new();
    size_t total = 0;
    for (guint32 round = 0; round < 300; round++) {
        tacit_options_set(options, "simd", round % 3 ? round % 3 == 1 ? "auto" : "avx2" : "portable", NULL);
        g_autoptr(GString) text = random_lines(chance, 100 * round);
        slice all = {text->str, text->len};
        layout *shape = layout_describe(&json_lines_format, all, options, NULL);
        int chosen[] = {0, g_rand_int_range(chance, 0, (int)shape->width), g_rand_int_range(chance, 0, 2)};
        if (round % 4)
            layout_select(shape, chosen, round % 4);
        total += compare_with_json_c(shape, all);
        layout_free(shape);
    }
    assert_true(total > 40000);
    tacit_options_free(options);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cells_are_those_of_json_c)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
