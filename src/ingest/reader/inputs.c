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

static inputs inputs_new(const tacit_options *options) {
    return (inputs){.options = options,
                    .packets = capture_new(options),
                    .readings = g_ptr_array_new_with_free_func(g_free)};
}

bool inputs_open_typed(inputs *self, typed_source *given, const tacit_options *options, tacit_error **error) {
    *self = inputs_new(options);
    self->given = given;
    self->count = 1;
    return sessions_load(options, &self->sessions, error);
}

bool inputs_open(inputs *self, const char *const *arguments, size_t count, const tacit_options *options,
                 tacit_error **error) {
    *self = inputs_new(options);
    self->interface = option_text(options, "interface");
    if (!count && !self->interface)
        return fail_misuse(error, "no input: name files or folders, or - for standard input");
    if (!path_list_expand(&self->files, arguments, count, options, error))
        return false;
    self->count = self->files.paths->len + (self->interface != NULL);
    return sessions_load(options, &self->sessions, error);
}

const char *inputs_name(const inputs *self, size_t index) {
    if (!self->files.paths)
        return "the table";
    return index < self->files.paths->len ? source_name(self->files.paths->pdata[index]) : self->interface;
}

const char *inputs_file(const inputs *self, size_t index, struct stat *status) {
    const char *path =
        self->files.paths && index < self->files.paths->len ? self->files.paths->pdata[index] : "-";
    return strcmp(path, "-") != 0 && !stat(path, status) && S_ISREG(status->st_mode) ? path : NULL;
}

void inputs_rewind(inputs *self) {
    capture_free(self->packets);
    self->packets = capture_new(self->options);
}

bool inputs_content(inputs *self, size_t index, input_content *opened, tacit_error **error) {
    *opened = (input_content){.typed = g_steal_pointer(&self->given)};
    if (opened->typed)
        return true;
    if (index == self->files.paths->len)
        opened->typed = capture_open_interface(self->packets, self->interface, error);
    else
        content_open(opened, source_open_file(self->files.paths->pdata[index], error),
                     (content_request){inputs_name(self, index), self->packets}, error);
    self->has_captures |= capture_owns(opened->typed);
    return opened->text || opened->typed;
}

bool inputs_finish(inputs *self, tacit_error **error) {
    return capture_finish(self->packets, error);
}

void inputs_add_totals(inputs *self, const inputs *more) {
    self->count += more->count;
    self->rows += more->rows;
    read_counts_add(&self->counts, &more->counts, 0);
    for (guint index = 0; index < more->readings->len; index++)
        if (!g_ptr_array_find_with_equal_func(self->readings, more->readings->pdata[index], g_str_equal,
                                              NULL))
            g_ptr_array_add(self->readings, g_strdup(more->readings->pdata[index]));
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char *inputs_summary(const inputs *self) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%" PRIu64 " row%s", self->rows, plural(self->rows));
    if (self->count > 1)
        g_string_append_printf(text, " from %zu files", self->count);
    g_string_append_printf(text, " (%" PRIu64 " skipped",
                           skips_total(&self->counts.skipped) + self->skipped_by_mappers);
    g_ptr_array_sort(self->readings, by_text);
    for (guint index = 0; index < MIN(self->readings->len, SHOWN_READINGS); index++)
        g_string_append_printf(text, "; %s%s", index ? "or " : "", (char *)self->readings->pdata[index]);
    g_string_append(text, self->readings->len > SHOWN_READINGS ? "; and more)" : ")");
    return g_string_free(text, FALSE);
}

void inputs_close(inputs *self) {
    path_list_free(&self->files);
    typed_source_close(self->given);
    capture_free(self->packets);
    session_table_free(self->sessions);
    g_ptr_array_unref(self->readings);
}
