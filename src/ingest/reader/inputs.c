#include "ingest/reader/inputs.h"

#include "base/error.h"
#include "base/options.h"

#include <inttypes.h>

enum { SHOWN_READINGS = 3 };

bool sessions_load(const tacit_options *options, session_table **sessions, tacit_error **error) {
    const char *path = option_text(options, "sessions");
    if (!path)
        return true;
    path_list files;
    if (path_list_expand(&files, &path, 1, options, error))
        *sessions =
            session_table_load((const char *const *)files.paths->pdata, files.paths->len, options, error);
    path_list_free(&files);
    return *sessions != NULL;
}

bool inputs_open(inputs *self, const char *const *arguments, size_t count, const tacit_options *options,
                 tacit_error **error) {
    *self = (inputs){.options = options,
                     .interface = option_text(options, "interface"),
                     .readings = g_ptr_array_new_with_free_func(g_free)};
    if (!count && !self->interface)
        return fail_misuse(error, "no input: name files or folders, or - for standard input");
    if (!path_list_expand(&self->files, arguments, count, options, error))
        return false;
    self->count = self->files.paths->len + (self->interface != NULL);
    return sessions_load(options, &self->sessions, error);
}

const char *inputs_name(const inputs *self, size_t index) {
    return index < self->files.paths->len ? source_name(self->files.paths->pdata[index]) : self->interface;
}

source *inputs_text(inputs *self, size_t index, bool *is_capture, tacit_error **error) {
    bool live = index == self->files.paths->len;
    source *bytes =
        live ? NULL : source_decompress(source_open_file(self->files.paths->pdata[index], error), error);
    slice start;
    if (!live && !(bytes && source_peek(bytes, 4, &start, error))) {
        source_close(bytes);
        return NULL;
    }
    *is_capture = live || capture_matches(start);
    if (!*is_capture)
        return source_as_utf8(bytes, error);
    if (!self->packets)
        self->packets = capture_new(self->options);
    return live ? capture_open_interface(self->packets, self->interface, error)
                : capture_open(self->packets, bytes, inputs_name(self, index), error);
}

bool inputs_finish(inputs *self, tacit_error **error) {
    return !self->packets || capture_finish(self->packets, error);
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char *inputs_summary(const inputs *self) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%" PRIu64 " row%s", self->rows, plural(self->rows));
    if (self->count > 1)
        g_string_append_printf(text, " from %zu files", self->count);
    g_string_append_printf(text, " (%" PRIu64 " skipped", self->skipped);
    g_ptr_array_sort(self->readings, by_text);
    for (guint index = 0; index < MIN(self->readings->len, SHOWN_READINGS); index++)
        g_string_append_printf(text, "; %s%s", index ? "or " : "", (char *)self->readings->pdata[index]);
    g_string_append(text, self->readings->len > SHOWN_READINGS ? "; and more)" : ")");
    return g_string_free(text, FALSE);
}

void inputs_close(inputs *self) {
    path_list_free(&self->files);
    capture_free(self->packets);
    session_table_free(self->sessions);
    g_ptr_array_unref(self->readings);
}
