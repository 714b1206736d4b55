/* tacit_cluster_arrow, as a program calls it. */
#include "check.h"

#include "model/arrow_builder.h"

#include <glib/gstdio.h>
#include <json.h>
#include <math.h>
#include <tacit/stream.h>
#include <unistd.h>

/* Rows alternate between two groups, and every tenth has a null. */
typedef struct table {
    size_t rows, batch_rows, given;
    bool has_lists;
    tacit_options *cancelled_midway; /* or NULL */
    arrow_builder builder;
    float items[4000];
} table;

static void release_nothing(struct ArrowArray *array) {
    array->release = NULL;
}

static void release_no_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    static struct ArrowSchema item = {.format = "f", .name = "item"}, *items = &item;
    table *self = stream->private_data;
    if (!self->has_lists) {
        arrow_export_schema(&self->builder, out);
        return 0;
    }
    arrow_struct_schema(out, 1);
    *out->children[0] = (struct ArrowSchema){.format = "+w:2",
                                             .name = "vector",
                                             .n_children = 1,
                                             .children = &items,
                                             .release = release_no_schema};
    return 0;
}

static void export_lists(table *self, struct ArrowArray *out) {
    static const void *no_nulls[1], *values[2];
    static struct ArrowArray item, *items = &item;
    for (size_t index = 0; index < 2 * self->rows; index++)
        self->items[index] = index == 18 ? NAN : (float)(index / 2 % 2 * 10 + index % 2);
    values[1] = self->items;
    item = (struct ArrowArray){.length = 2 * (int64_t)self->rows, .n_buffers = 2, .buffers = values};
    arrow_struct_array(out, 1, self->given = self->rows);
    *out->children[0] = (struct ArrowArray){.length = (int64_t)self->rows,
                                            .n_buffers = 1,
                                            .buffers = no_nulls,
                                            .n_children = 1,
                                            .children = &items,
                                            .release = release_nothing};
}

static void add_row(arrow_builder *builder, int64_t row) {
    arrow_add_integer(builder, row);
    arrow_add_integer(builder, row * G_USEC_PER_SEC);
    arrow_add_real(builder, (double)(row % 2 * 10) + 0.5);
    if (row % 10 == 9) {
        arrow_add_null(builder);
        arrow_add_null(builder);
        return;
    }
    arrow_add_integer(builder, row % 2 * 20);
    arrow_add_text(builder, row % 2 ? SLICE("river\nflood") : SLICE("forest fire"));
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    table *self = stream->private_data;
    out->release = NULL;
    if (self->cancelled_midway && self->given >= self->rows / 2)
        tacit_options_cancel(self->cancelled_midway);
    if (self->given == self->rows)
        return 0;
    if (self->has_lists) {
        export_lists(self, out);
        return 0;
    }
    for (size_t end = MIN(self->rows, self->given + self->batch_rows); self->given < end;)
        add_row(&self->builder, (int64_t)self->given++);
    return !arrow_export_rows(&self->builder, out, NULL);
}

static void release_table(struct ArrowArrayStream *stream) {
    arrow_builder_free(&((table *)stream->private_data)->builder);
    stream->release = NULL;
}

static bool keep_stage(void *stages, const char *data, size_t size, tacit_error **error G_GNUC_UNUSED) {
    g_autofree char *text = g_strndup(data, size);
    return !json_object_array_add(stages, json_tokener_parse(text));
}

/* From words such as "clusters=2 text=note". */
static tacit_options *options_of(const char *words) {
    tacit_options *options = tacit_options_new();
    g_auto(GStrv) parts = g_strsplit_set(words, " =", 0);
    for (char **name = parts; *name; name += 2)
        assert_true(tacit_options_set(options, name[0], name[1], NULL));
    return options;
}

static json_object *run(table rows, tacit_table_kind kind, tacit_options *options, tacit_error **error) {
    static const char *const names[] = {"id", "time", "x", "y", "note"};
    static const arrow_type types[] = {ARROW_INTEGER, ARROW_TIME, ARROW_REAL, ARROW_INTEGER, ARROW_TEXT};
    for (size_t column = 0; column < G_N_ELEMENTS(names); column++)
        arrow_add_column(&rows.builder, names[column], types[column]);
    struct ArrowArrayStream stream = {get_schema, get_next, NULL, release_table, &rows};
    json_object *stages = json_object_new_array();
    assert_true(tacit_cluster_arrow(&stream, kind, options, keep_stage, stages, error) == !error);
    assert_null(stream.release);
    tacit_options_free(options);
    return stages;
}

static const char *last(json_object *stages, const char *path) {
    json_object *found = NULL;
    json_pointer_getf(stages, &found, "/%zu/%s", json_object_array_length(stages) - 1, path);
    return json_object_to_json_string_ext(found, JSON_C_TO_STRING_PLAIN);
}

static void assert_pair(json_object *stages, const char *member, const char *one, const char *other) {
    g_autofree char *first = g_strconcat("clusters/0/", member, NULL);
    g_autofree char *second = g_strconcat("clusters/1/", member, NULL);
    bool in_order = !strcmp(last(stages, first), one);
    assert_string_equal(last(stages, first), in_order ? one : other);
    assert_string_equal(last(stages, second), in_order ? other : one);
}

static char *temporary_file(void) {
    char *path;
    close(g_file_open_tmp(NULL, &path, NULL));
    return path;
}

TEST(numbers_come_from_their_columns_and_nulls_are_skipped) {
    for (tacit_table_kind kind = TACIT_TABLE_WHOLE; kind <= TACIT_TABLE_LIVE; kind++) {
        g_autofree char *path = temporary_file(), *labels = NULL;
        tacit_options *options = options_of("clusters=2 metric=euclidean");
        tacit_options_set(options, "labels", path, NULL);
        json_object *stages = run((table){.rows = 20, .batch_rows = 7}, kind, options, NULL);
        assert_string_equal(last(stages, "columns"), "[\"x\",\"y\"]");
        assert_string_equal(last(stages, "skipped"), "2");
        assert_int_equal(!strcmp(last(stages, "rate"), "null"), kind == TACIT_TABLE_WHOLE);
        assert_pair(stages, "centroid", "[0.5,0]", "[10.5,20]");
        assert_true(g_file_get_contents(path, &labels, NULL, NULL));
        g_auto(GStrv) lines = g_strsplit(labels, "\n", 0);
        assert_int_equal(g_strv_length(lines), 21);
        for (size_t row = 0; row < 20; row++)
            assert_string_equal(lines[row], row % 10 == 9 ? "-1" : lines[row % 2]);
        json_object_put(stages);
        g_unlink(path);
    }
}

TEST(a_list_is_a_point) {
    json_object *stages = run((table){.rows = 2000, .has_lists = true}, TACIT_TABLE_WHOLE,
                              options_of("clusters=2 metric=euclidean"), NULL);
    assert_pair(stages, "centroid", "[0,1]", "[10,11]");
    assert_pair(stages, "size", "1000", "999");
    json_object_put(stages);
}

TEST(texts_may_span_lines) {
    json_object *stages = run((table){.rows = 100, .batch_rows = 100}, TACIT_TABLE_WHOLE,
                              options_of("clusters=2 text=note"), NULL);
    assert_pair(stages, "terms", "[\"forest\",\"fire\"]", "[\"river\",\"flood\"]");
    assert_pair(stages, "size", "50", "40");
    json_object_put(stages);
}

TEST(a_whole_table_gives_the_same_stages_however_it_is_cut) {
    for (size_t batch_rows = 1; batch_rows <= 1000; batch_rows *= 10) {
        json_object *stages = run((table){.rows = 1000, .batch_rows = batch_rows}, TACIT_TABLE_WHOLE,
                                  options_of("clusters=2 metric=euclidean window=400"), NULL);
        assert_int_equal(json_object_array_length(stages), 6);
        assert_string_equal(last(stages, "points"), "900");
        json_object_put(stages);
    }
}

TEST(a_table_is_replayed_by_its_times) {
    json_object *stages =
        run((table){.rows = 100, .batch_rows = 64}, TACIT_TABLE_WHOLE,
            options_of("clusters=2 metric=euclidean clock=virtual pass-overhead=0 latency=25"), NULL);
    assert_in_range(json_object_array_length(stages), 8, 11);
    assert_string_equal(last(stages, "points"), "90");
    json_object_put(stages);
}

TEST(a_longer_table_goes_on_from_the_checkpoint) {
    g_autofree char *path = temporary_file();
    for (size_t rows = 1000; rows <= 2000; rows += 1000) {
        tacit_options *options = options_of("clusters=2 metric=euclidean");
        tacit_options_set(options, "checkpoint", path, NULL);
        json_object *stages = run((table){.rows = rows, .batch_rows = 300}, TACIT_TABLE_WHOLE, options, NULL);
        assert_string_equal(last(stages, "added"), "900");
        assert_string_equal(last(stages, "window"), rows == 1000 ? "900" : "1800");
        json_object_put(stages);
    }
    g_unlink(path);
}

TEST(it_can_be_cancelled) {
    tacit_options *options = options_of("clusters=2");
    tacit_error *error = NULL;
    json_object_put(run((table){.rows = 1000, .batch_rows = 10, .cancelled_midway = options},
                        TACIT_TABLE_LIVE, options, &error));
    assert_int_equal(tacit_error_get_code(error), TACIT_ERROR_CANCELLED);
    tacit_error_free(error);
}

TEST(a_wrong_call_still_takes_the_stream) {
    tacit_error *error = NULL;
    json_object_put(run((table){.rows = 10, .batch_rows = 10}, TACIT_TABLE_WHOLE, NULL, &error));
    assert_int_equal(tacit_error_get_code(error), TACIT_ERROR_USAGE);
    tacit_error_free(error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_come_from_their_columns_and_nulls_are_skipped),
        cmocka_unit_test(a_list_is_a_point),
        cmocka_unit_test(texts_may_span_lines),
        cmocka_unit_test(a_whole_table_gives_the_same_stages_however_it_is_cut),
        cmocka_unit_test(a_table_is_replayed_by_its_times),
        cmocka_unit_test(a_longer_table_goes_on_from_the_checkpoint),
        cmocka_unit_test(it_can_be_cancelled),
        cmocka_unit_test(a_wrong_call_still_takes_the_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
