/* The learner and the repository's errors, as a program meets them. */
#include "check.h"

#include "store/stamp.h"

#include <glib/gstdio.h>
#include <sqlite3.h>
#include <tacit/tacit.h>

enum { ROWS = 120000, TACS = 7 };

typedef struct fixture {
    char *folder, *log, *db;
    tacit_options *options;
    tacit_record *records;
    GStringChunk *texts;
    GString *warnings;
} fixture;

static tacit_text keep(fixture *self, char *text) {
    tacit_text kept = {g_string_chunk_insert(self->texts, text), strlen(text)};
    g_free(text);
    return kept;
}

static void note(void *warnings, tacit_message_kind kind, const char *text) {
    if (kind == TACIT_WARNING)
        g_string_append(warnings, text);
}

static int set_up(void **state) {
    fixture *self = *state = g_new(fixture, 1);
    char *folder = g_dir_make_tmp("tacit-XXXXXX", NULL);
    *self = (fixture){folder,
                      g_build_filename(folder, "log.tsv", NULL),
                      g_build_filename(folder, "devices.db", NULL),
                      tacit_options_new(),
                      g_new0(tacit_record, ROWS),
                      g_string_chunk_new(1 << 20),
                      g_string_new(NULL)};
    tacit_options_on_message(self->options, note, self->warnings);
    g_autoptr(GString) log = g_string_new("imei\tuser_agent\ttime\n");
    for (int row = 0; row < ROWS; row++) {
        tacit_record *each = &self->records[row];
        each->imei = keep(self, g_strdup_printf("3512340%d%06d", row % TACS, row % 997));
        each->user_agent = keep(
            self, g_strdup_printf("Dalvik/2.1.0 (Linux; U; Android 14; QX-%d00 Build/AB1)", 1 + row % TACS));
        each->time = (1767225600LL + row) * G_USEC_PER_SEC;
        g_string_append_printf(log, "%s\t%s\t%d\n", each->imei.data, each->user_agent.data, 1767225600 + row);
    }
    return !g_file_set_contents_full(self->log, log->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static int tear_down(void **state) {
    fixture *self = *state;
    g_remove(self->log);
    g_remove(self->db);
    int left = g_rmdir(self->folder);
    g_free(self->folder);
    g_free(self->log);
    g_free(self->db);
    tacit_options_free(self->options);
    g_free(self->records);
    g_string_chunk_free(self->texts);
    g_string_free(self->warnings, TRUE);
    g_free(self);
    return left;
}

static bool append(void *text, const char *data, size_t size, tacit_error **error G_GNUC_UNUSED) {
    g_string_append_len(text, data, (gssize)size);
    return true;
}

static char *text_of(tacit_table *table) {
    GString *text = g_string_new(NULL);
    assert_non_null(table);
    assert_true(tacit_table_write(table, NULL, append, text, NULL));
    tacit_table_free(table);
    return g_string_free(text, FALSE);
}

static char *finish(tacit_learner *learner) {
    char *text = text_of(tacit_learner_finish(learner, NULL));
    tacit_learner_free(learner);
    return text;
}

static char *learn_records(const fixture *self, size_t first, size_t end) {
    tacit_learner *learner = tacit_learner_new(self->options, NULL);
    for (size_t row = first; row < end; row += 999)
        assert_true(tacit_learner_add_records(learner, self->records + row, MIN(999, end - row), NULL));
    return finish(learner);
}

static char *learn_table(const fixture *self, int times) {
    tacit_learner *learner = tacit_learner_new(self->options, NULL);
    while (times--) {
        struct ArrowArrayStream table;
        assert_true(tacit_arrow_read((const char *[]){self->log}, 1, NULL, &table, NULL));
        assert_true(tacit_learner_add_arrow(learner, &table, NULL));
        assert_null(table.release);
    }
    return finish(learner);
}

static char *learn_log(const fixture *self) {
    return text_of(tacit_learn((const char *[]){self->log}, 1, self->options, NULL));
}

static void assert_answers(char *found, const char *expected) {
    assert_string_equal(found, expected);
    g_free(found);
}

static void assert_fails_as(bool ok, tacit_error **error, tacit_error_code code) {
    assert_false(ok);
    assert_int_equal(tacit_error_get_code(*error), code);
    tacit_error_free(g_steal_pointer(error));
}

TEST(every_way_in_gives_the_answers_of_the_log) {
    fixture *self = *state;
    g_autofree char *expected = learn_log(self);
    assert_non_null(strstr(expected, "35123403\tQX-400"));
    assert_answers(learn_records(self, 0, ROWS), expected);
    assert_answers(learn_table(self, 1), expected);
    assert_string_equal(self->warnings->str, "");
    assert_answers(learn_table(self, 2), expected);
}

TEST(a_repository_counts_the_same_rows_once) {
    fixture *self = *state;
    g_autofree char *expected = learn_log(self);
    tacit_options_set(self->options, "db", self->db, NULL);
    assert_answers(learn_table(self, 2), expected);
    assert_answers(learn_table(self, 1), expected);
    assert_answers(learn_records(self, 0, ROWS), expected);
    assert_answers(learn_log(self), expected);
    assert_non_null(strstr(self->warnings->str, "already loaded"));
}

TEST(a_name_replaces_and_a_stamp_tells_it) {
    fixture *self = *state;
    g_autofree char *first = learn_records(self, 0, 50), *second = learn_records(self, 50, 200);
    tacit_options_set(self->options, "db", self->db, NULL);
    tacit_options_set(self->options, "load-id", "monday", NULL);
    assert_answers(learn_records(self, 0, 50), first);
    repository_stamp stamp = repository_stamp_take(self->db);
    assert_true(repository_stamp_is_current(&stamp, self->db));
    assert_answers(learn_records(self, 50, 200), second);
    assert_false(repository_stamp_is_current(&stamp, self->db));
    tacit_table *loads = tacit_loads(NULL, 0, self->options, NULL);
    assert_int_equal(tacit_table_rows(loads), 1);
    assert_int_equal(tacit_table_get(loads, 0, "records").integer, 150);
    tacit_table_free(loads);
}

TEST(a_bad_record_is_skipped_alone) {
    fixture *self = *state;
    g_autofree char *expected = learn_records(self, 1, ROWS - 1);
    self->records[0] = (tacit_record){0};
    self->records[ROWS - 1].imei = (tacit_text){"35\t\0\n-", 6};
    assert_answers(learn_records(self, 0, ROWS), expected);
    assert_non_null(strstr(self->warnings->str, "first at row 120000"));
}

TEST(a_failure_ends_the_learner_and_leaves_no_file) {
    fixture *self = *state;
    tacit_error *error = NULL;
    tacit_options_set(self->options, "db", self->db, NULL);
    tacit_learner *learner = tacit_learner_new(self->options, NULL);
    assert_true(tacit_learner_add_paths(learner, (const char *[]){self->log}, 1, NULL));
    tacit_options_cancel(self->options);
    assert_fails_as(tacit_learner_add_records(learner, self->records, 1, &error), &error,
                    TACIT_ERROR_CANCELLED);
    tacit_options_resume(self->options);
    assert_fails_as(tacit_learner_finish(learner, &error), &error, TACIT_ERROR_USAGE);
    tacit_learner_free(learner);

    learner = tacit_learner_new(self->options, NULL);
    assert_fails_as(tacit_learner_finish(learner, &error), &error, TACIT_ERROR_USAGE);
    tacit_learner_free(learner);
    assert_false(g_file_test(self->db, G_FILE_TEST_EXISTS));
}

TEST(codes_tell_what_is_wrong_with_a_file) {
    fixture *self = *state;
    tacit_error *error = NULL;
    tacit_options_set(self->options, "db", self->log, NULL);
    assert_fails_as(tacit_learner_new(self->options, &error), &error, TACIT_ERROR_FOREIGN);
    tacit_options_set(self->options, "db", self->db, NULL);
    tacit_options_set(self->options, "wait", "10ms", NULL);
    assert_fails_as(tacit_loads(NULL, 0, self->options, &error), &error, TACIT_ERROR_MISSING);
    g_free(learn_records(self, 0, 50));

    sqlite3 *other;
    sqlite3_open(self->db, &other);
    sqlite3_exec(other, "BEGIN IMMEDIATE", NULL, NULL, NULL);
    assert_fails_as(tacit_merge(NULL, 0, self->options, &error), &error, TACIT_ERROR_BUSY);
    sqlite3_exec(other, "UPDATE chunks SET bytes = substr(bytes, 1, 40); COMMIT", NULL, NULL, NULL);
    assert_fails_as(tacit_learn((const char *[]){self->log}, 1, self->options, &error), &error,
                    TACIT_ERROR_DAMAGED);
    sqlite3_exec(other, "PRAGMA user_version = 99", NULL, NULL, NULL);
    sqlite3_close(other);
    assert_fails_as(tacit_loads(NULL, 0, self->options, &error), &error, TACIT_ERROR_NEWER);
}

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {WITH_FIXTURE(every_way_in_gives_the_answers_of_the_log),
                                       WITH_FIXTURE(a_repository_counts_the_same_rows_once),
                                       WITH_FIXTURE(a_name_replaces_and_a_stamp_tells_it),
                                       WITH_FIXTURE(a_bad_record_is_skipped_alone),
                                       WITH_FIXTURE(a_failure_ends_the_learner_and_leaves_no_file),
                                       WITH_FIXTURE(codes_tell_what_is_wrong_with_a_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
