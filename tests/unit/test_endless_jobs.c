/* Stopping and cancelling the jobs that never end by themselves, through the public API. */
#include "check.h"

#include <glib/gstdio.h>
#include <tacit/serve.h>
#include <tacit/watch.h>

typedef struct workplace {
    char *folder, *db, *log;
    tacit_options *options;
    void (*interrupt)(tacit_options *options);
} workplace;

static bool on_stage(void *context, const char *data G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                     tacit_error **error G_GNUC_UNUSED) {
    const workplace *self = context;
    self->interrupt(self->options);
    return true;
}

static void on_message(void *context, tacit_message_kind kind G_GNUC_UNUSED, const char *text) {
    if (g_str_has_prefix(text, "listening on http://127.0.0.1:"))
        on_stage(context, NULL, 0, NULL);
}

static void add_row(const workplace *self) {
    FILE *log = fopen(self->log, "ae");
    fputs("351234011234564\tDalvik/2.1.0 (Linux; U; Android 14; QX-200 Build/AB1)\n", log);
    fclose(log);
}

/* The error's code, or 0. */
static int run(workplace *self, bool serves, void (*interrupt)(tacit_options *options)) {
    tacit_error *error = NULL;
    self->interrupt = interrupt;
    tacit_options_resume(self->options);
    bool ok = serves ? tacit_serve(self->options, &error)
                     : tacit_watch(self->folder, self->options, on_stage, self, &error);
    int code = ok ? 0 : (int)tacit_error_get_code(error);
    tacit_error_free(error);
    return code;
}

TEST(a_stop_succeeds_and_a_cancel_fails) {
    workplace place = {.folder = g_dir_make_tmp(NULL, NULL), .options = tacit_options_new()};
    place.db = g_build_filename(place.folder, "models.db", NULL);
    place.log = g_build_filename(place.folder, "log", NULL);
    assert_true(tacit_options_set(place.options, "db", place.db, NULL));
    assert_true(tacit_options_set(place.options, "latency", "50ms", NULL));
    tacit_options_on_message(place.options, on_message, &place);
    add_row(&place);
    assert_int_equal(run(&place, false, tacit_options_cancel), TACIT_ERROR_CANCELLED);
    add_row(&place);
    assert_int_equal(run(&place, false, tacit_options_request_stop), 0);

    assert_true(tacit_options_set(place.options, "listen", "127.0.0.1:0", NULL));
    assert_int_equal(run(&place, true, tacit_options_cancel), TACIT_ERROR_CANCELLED);
    assert_int_equal(run(&place, true, tacit_options_request_stop), 0);

    tacit_options_free(place.options);
    assert_int_equal(g_remove(place.db) || g_remove(place.log) || g_remove(place.folder), 0);
    g_free(place.db);
    g_free(place.log);
    g_free(place.folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_stop_succeeds_and_a_cancel_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
