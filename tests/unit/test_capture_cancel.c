/* A job that reads packets can be cancelled, even while its pipe is silent. */
#include "check.h"

#include <tacit/capture.h>
#include <unistd.h>

static void *cancel_soon(void *options) {
    g_usleep(20 * G_TIME_SPAN_MILLISECOND);
    tacit_options_cancel(options);
    return NULL;
}

typedef struct job {
    tacit_options *options;
    GThread *canceller;
} job;

/* The header is written before the first packet is awaited. */
static bool take_header(void *context, const char *data G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                        tacit_error **error G_GNUC_UNUSED) {
    job *self = context;
    self->canceller = g_thread_new("canceller", cancel_soon, self->options);
    return true;
}

TEST(a_silent_pipe_does_not_outlast_its_job) {
    if (!TACIT_PCAP)
        skip();
    static const char header[24] = "\xD4\xC3\xB2\xA1\2\0\4\0\0\0\0\0\0\0\0\0\0\0\4\0\1\0\0";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], header, sizeof header), sizeof header);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[0]);
    job self = {tacit_options_new(), NULL};
    tacit_error *error = NULL;
    assert_false(tacit_extract((const char *[]){path}, 1, 0, self.options, take_header, &self, &error));
    assert_int_equal(tacit_error_get_code(error), TACIT_ERROR_CANCELLED);
    g_thread_join(self.canceller);
    tacit_error_free(error);
    tacit_options_free(self.options);
    close(ends[0]);
    close(ends[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_silent_pipe_does_not_outlast_its_job)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
