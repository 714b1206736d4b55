/* Lookups and tables, through the public API alone. */
#include "check.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <tacit/arrow.h>
#include <tacit/tacit.h>

typedef struct fixture {
    char *folder, *db, *log;
    tacit_options *options;
    tacit_devices *devices;
} fixture;

static int learn_six_handsets(void **state) {
    fixture *self = *state = g_new0(fixture, 1);
    self->folder = g_dir_make_tmp("tacit-XXXXXX", NULL);
    self->db = g_build_filename(self->folder, "devices.db", NULL);
    self->log = g_build_filename(self->folder, "day.tsv", NULL);
    g_autoptr(GString) text = g_string_new("imei\tuser_agent\n");
    for (int serial = 0; serial < 6; serial++)
        g_string_append_printf(text, "01234501%06d\tDalvik/2.1.0 (Linux; U; Android 14; QX-200 Build/A)\n",
                               serial * 7);
    g_string_append(text, "none\tcurl\n");
    assert_true(g_file_set_contents(self->log, text->str, -1, NULL));
    assert_true(tacit_options_set(self->options = tacit_options_new(), "db", self->db, NULL));
    tacit_table_free(tacit_learn((const char *const *)&self->log, 1, self->options, NULL));
    return !(self->devices = tacit_devices_open(self->options, NULL));
}

static int remove_files(void **state) {
    fixture *self = *state;
    tacit_devices_free(self->devices);
    tacit_options_free(self->options);
    g_autoptr(GDir) folder = g_dir_open(self->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(self->folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(self->folder);
    g_free(self->folder);
    g_free(self->db);
    g_free(self->log);
    g_free(self);
    return 0;
}

static void a_bad_entry_fails_alone_and_is_never_a_command(void **state) {
    const fixture *self = *state;
    const char *entries[] = {"01234501000007 and more", "-", NULL, "0123\0004501", "99000001", "1234501"};
    const size_t sizes[] = {14, 1, 0, 9, 8, 7};
    const tacit_outcome outcomes[] = {TACIT_FOUND,     TACIT_MALFORMED, TACIT_MALFORMED,
                                      TACIT_MALFORMED, TACIT_UNKNOWN,   TACIT_FOUND};
    tacit_device found[G_N_ELEMENTS(entries)];
    tacit_devices_lookup_many(self->devices, entries, sizes, G_N_ELEMENTS(entries), found);
    for (size_t index = 0; index < G_N_ELEMENTS(entries); index++) {
        assert_int_equal(found[index].outcome, outcomes[index]);
        assert_int_equal(found[index].problem != NULL, outcomes[index] == TACIT_MALFORMED);
    }
    assert_string_equal(tacit_devices_get(self->devices, &found[4], "tac").text, "99000001");
    assert_string_equal(tacit_devices_get(self->devices, &found[4], "status").text, "unknown");
    assert_int_equal(tacit_devices_get(self->devices, &found[1], "status").type, TACIT_NULL);
}

static void a_record_has_the_typed_values_of_the_table(void **state) {
    const fixture *self = *state;
    assert_true(tacit_options_set(self->options, "add", "all", NULL));
    tacit_table *table = tacit_lookup(NULL, 0, self->options, NULL);
    tacit_device found = tacit_devices_lookup(self->devices, "01234501", 8);
    size_t field = 0;
    for (const char *name; (name = tacit_devices_field_name(self->devices, field)); field++) {
        tacit_value one = tacit_devices_get(self->devices, &found, name),
                    other = tacit_table_get(table, 0, name);
        assert_string_equal(name, tacit_table_column_name(table, field));
        assert_int_equal(tacit_devices_field_type(self->devices, field),
                         tacit_table_column_type(table, field));
        assert_string_equal(one.text, other.text);
        assert_true(one.type == other.type && one.integer == other.integer && one.real == other.real);
    }
    assert_int_equal(field, tacit_table_columns(table));
    assert_int_equal(tacit_table_get(table, 0, "records").integer, 6);
    tacit_value confidence = tacit_table_get(table, 0, "confidence");
    assert_true(confidence.type == TACIT_REAL && confidence.real == g_ascii_strtod(confidence.text, NULL));
    assert_int_equal(tacit_table_get(table, 0, "colour").type, TACIT_NULL);
    assert_int_equal(tacit_table_get(table, 1, "tac").type, TACIT_NULL);
    tacit_table_free(table);
}

static void a_snapshot_goes_stale_only_by_a_change(void **state) {
    const fixture *self = *state;
    tacit_table_free(tacit_lookup(NULL, 0, self->options, NULL));
    assert_false(tacit_devices_are_stale(self->devices));
    assert_true(tacit_set("01234501", "K9", self->options, NULL));
    assert_true(tacit_devices_are_stale(self->devices));
    assert_string_equal(tacit_devices_find(self->devices, "01234501")[1], "QX-200");
}

static slice text_at(const struct ArrowArray *column, size_t row) {
    const int32_t *offsets = (const int32_t *)column->buffers[1] + column->offset + row;
    return (slice){(const char *)column->buffers[2] + offsets[0], (size_t)(offsets[1] - offsets[0])};
}

static void a_table_streams_with_its_types_and_outlives_the_stream(void **state) {
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    struct ArrowArray batch, end;
    tacit_table_export(tacit_lookup(NULL, 0, ((fixture *)*state)->options, NULL), &stream);
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    assert_int_equal(stream.get_next(&stream, &end), 0);
    stream.release(&stream);
    assert_null(end.release);
    g_autoptr(GString) formats = g_string_new(NULL);
    for (int64_t column = 0; column < schema.n_children; column++)
        g_string_append(formats, schema.children[column]->format);
    assert_string_equal(formats->str, "uuuuuggll");
    assert_slice(text_at(batch.children[0], 0), "01234501");
    assert_int_equal(*(const int64_t *)batch.children[8]->buffers[1], 6);
    batch.release(&batch);
    schema.release(&schema);
}

static bool enrich_log(const fixture *self, struct ArrowArrayStream *out, tacit_error **error) {
    struct ArrowArrayStream log;
    assert_true(tacit_arrow_read((const char *const *)&self->log, 1, NULL, &log, NULL));
    bool ok = tacit_enrich_arrow(self->devices, &log, self->options, out, error);
    assert_null(log.release);
    return ok;
}

static void an_enriched_column_can_be_moved_out_of_its_batch(void **state) {
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    assert_true(enrich_log(*state, &stream, NULL));
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    stream.release(&stream);
    assert_true(batch.length == 7 && batch.n_children == 6);
    assert_slice(text_at(batch.children[2], 5), "QX-200");
    assert_slice(text_at(batch.children[2], 6), "");
    struct ArrowArray agents = *batch.children[1];
    batch.children[1]->release = NULL;
    batch.release(&batch);
    assert_slice(text_at(&agents, 6), "curl");
    agents.release(&agents);
}

static bool discard(void *context G_GNUC_UNUSED, const char *data G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                    tacit_error **error G_GNUC_UNUSED) {
    return true;
}

static void assert_fails(bool ok, tacit_error **error, tacit_error_code code) {
    assert_false(ok);
    assert_int_equal(tacit_error_get_code(*error), code);
    tacit_error_free(g_steal_pointer(error));
}

static void every_job_can_be_cancelled_and_then_run(void **state) {
    const fixture *self = *state;
    const char *const *log = (const char *const *)&self->log;
    tacit_options *options = self->options;
    tacit_error *error = NULL;
    struct ArrowArrayStream stream;
    assert_true(tacit_options_set(options, "by", "model", NULL));
    assert_true(enrich_log(self, &stream, NULL));
    tacit_options_cancel(options);
    assert_int_equal(stream.get_next(&stream, &(struct ArrowArray){0}), ECANCELED);
    stream.release(&stream);
    assert_fails(tacit_devices_open(options, &error), &error, TACIT_ERROR_CANCELLED);
    assert_fails(tacit_lookup(NULL, 0, options, &error), &error, TACIT_ERROR_CANCELLED);
    assert_fails(tacit_changes(options, &error), &error, TACIT_ERROR_CANCELLED);
    assert_fails(tacit_catalog(*log, options, &error), &error, TACIT_ERROR_CANCELLED);
    assert_fails(tacit_audit(*log, options, &error), &error, TACIT_ERROR_CANCELLED);
    assert_fails(tacit_set("01234501", "K9", options, &error), &error, TACIT_ERROR_CANCELLED);
    assert_fails(tacit_report(options, discard, NULL, &error), &error, TACIT_ERROR_CANCELLED);
    assert_fails(tacit_usage(self->devices, log, 1, options, &error), &error, TACIT_ERROR_CANCELLED);
    assert_fails(tacit_enrich(self->devices, log, 1, options, discard, NULL, &error), &error,
                 TACIT_ERROR_CANCELLED);
    tacit_options_resume(options);
    assert_true(tacit_report(options, discard, NULL, NULL));
    assert_true(tacit_options_set(options, "add", "colour", NULL));
    assert_fails(enrich_log(self, &stream, &error), &error, TACIT_ERROR_USAGE);
}

#define WITH_FILES(test) cmocka_unit_test_setup_teardown(test, learn_six_handsets, remove_files)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FILES(a_bad_entry_fails_alone_and_is_never_a_command),
        WITH_FILES(a_record_has_the_typed_values_of_the_table),
        WITH_FILES(a_snapshot_goes_stale_only_by_a_change),
        WITH_FILES(a_table_streams_with_its_types_and_outlives_the_stream),
        WITH_FILES(an_enriched_column_can_be_moved_out_of_its_batch),
        WITH_FILES(every_job_can_be_cancelled_and_then_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
