#include "report/page_file.h"

#include "base/error.h"
#include "base/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where a link leads, so that the link stays. The file need not exist. */
static char *real_name(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return g_canonicalize_filename(real ? real : path, NULL);
}

static bool is_stream(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool page_file_check(const char *path, const char *source, const tacit_options *options,
                     tacit_error **error) {
    static const char *const files[] = {"db",   "checkpoint", "labels",   "save-model", "model",
                                        "init", "topics",     "sessions", "stop-words"};
    if (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail_misuse(error, "the report needs a file's name, such as report.html, not '%s'", path);
    g_autofree char *own = real_name(path), *folder = g_path_get_dirname(own);
    for (size_t index = 0; index <= G_N_ELEMENTS(files); index++) {
        const char *other = index ? option_text(options, files[index - 1]) : source;
        g_autofree char *name = other ? real_name(other) : NULL;
        if (!g_strcmp0(own, name))
            return fail_misuse(
                error, "%s: the report would overwrite a file that this job uses; name another", path);
    }
    return is_stream(path) || !access(folder, W_OK | X_OK) ||
           fail(error, "%s: cannot write the report: %s", path, g_strerror(errno));
}

/* A device or a pipe must not be replaced by a file. */
static bool write_through(const char *path, slice page, tacit_error **error) {
    FILE *stream = fopen(path, "we");
    bool written = stream && fwrite(page.data, 1, page.size, stream) == page.size;
    return (stream && !fclose(stream) && written) ||
           fail(error, "%s: cannot write the report: %s", path, g_strerror(errno));
}

bool page_file_save(const char *path, slice page, tacit_error **error) {
    if (is_stream(path))
        return write_through(path, page, error);
    g_autofree char *name = real_name(path);
    g_autoptr(GError) problem = NULL;
    /* A page that was kept private stays so. */
    struct stat old;
    int mode = stat(name, &old) ? 0666 : (int)(old.st_mode & 0777);
    return g_file_set_contents_full(name, page.data, (gssize)page.size, G_FILE_SET_CONTENTS_CONSISTENT, mode,
                                    &problem) ||
           fail(error, "%s: cannot write the report: %s", path, problem->message);
}
