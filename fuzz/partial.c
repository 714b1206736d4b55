/* Partial results: whatever parses must be written back as a line that parses to the same again.
 * Lines of K-means also go through a pass. */
#include "jobs/partial/assign.h"

static bool keep(void *context, const char *data, size_t size, tacit_error **error G_GNUC_UNUSED) {
    buffer_add(context, (slice){data, size});
    return true;
}

static void rewrite(const partial_line *line, buffer *out) {
    line_writer writer = {.write = keep, .context = out};
    if (!line_write(&writer, line, NULL) || !line_writer_flush(&writer, NULL))
        abort();
    line_writer_free(&writer);
    out->size--;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    line_parser first = {0}, second = {0};
    buffer sums = {0};
    line_writer out = {.write = keep, .context = &sums};
    assignment *pass = assignment_new((compute){.threads = 1}, &out);
    bool assigning = true;
    for (slice rest = {(const char *)data, size}; rest.size;) {
        if (!line_parse(&first, slice_take_line(&rest), NULL))
            continue;
        assigning = assigning && assignment_take(pass, &first.line, NULL);
        buffer once = {0}, twice = {0};
        rewrite(&first.line, &once);
        if (!line_parse(&second, buffer_text(&once), NULL))
            abort();
        rewrite(&second.line, &twice);
        if (!slice_equal(buffer_text(&once), buffer_text(&twice)))
            abort();
        line_merge(&first.line, &second.line, NULL);
        buffer_free(&once);
        buffer_free(&twice);
    }
    if (assigning)
        assignment_finish(pass, NULL);
    assignment_free(pass);
    line_writer_free(&out);
    buffer_free(&sums);
    line_parser_free(&first);
    line_parser_free(&second);
    return 0;
}
