#include "ingest/reader/paths.h"

#include "base/error.h"
#include "ingest/source/own_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct walk {
    path_list *list;
    bool sizes_known;
    const GArray *own;
} walk;

/* The folders above a path, so that a link back to one is not followed. */
typedef struct ancestor {
    const struct stat *status;
    const struct ancestor *parent;
} ancestor;

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.' && entry->d_name[0] != '_';
}

static bool add_path(walk *self, const char *path, const ancestor *parent, tacit_error **error) {
    struct stat status;
    bool standard_input = !strcmp(path, "-");
    if (standard_input ? fstat(STDIN_FILENO, &status) : stat(path, &status)) {
        if (!parent)
            return fail_as(error, error_code_of(errno), "%s: cannot open: %s", path, g_strerror(errno));
        /* A broken link in a folder fails in its turn, as any bad file does. */
        status = (struct stat){.st_mode = S_IFREG};
    }
    if (standard_input || !S_ISDIR(status.st_mode)) {
        if (parent && (!S_ISREG(status.st_mode) || (self->own && file_is_among(self->own, &status))))
            return true;
        g_ptr_array_add(self->list->paths, g_strdup(path));
        self->list->bytes += (uint64_t)status.st_size;
        self->sizes_known = self->sizes_known && S_ISREG(status.st_mode);
        return true;
    }
    for (const ancestor *above = parent; above; above = above->parent)
        if (above->status->st_dev == status.st_dev && above->status->st_ino == status.st_ino)
            return true;
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0)
        return fail_as(error, error_code_of(errno), "%s: cannot list: %s", path, g_strerror(errno));
    guint before = self->list->paths->len;
    bool ok = true;
    for (int index = 0; index < count; index++) {
        g_autofree char *child = g_build_filename(path, entries[index]->d_name, NULL);
        ok = ok && add_path(self, child, &(ancestor){&status, parent}, error);
        free(entries[index]);
    }
    free((void *)entries);
    return ok &&
           (parent || self->list->paths->len > before || fail(error, "%s: the folder has no files", path));
}

bool path_list_expand(path_list *self, const char *const *arguments, size_t count,
                      const tacit_options *options, tacit_error **error) {
    *self = (path_list){.paths = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) own = options ? own_files_list(options) : NULL;
    walk state = {self, true, own};
    for (size_t index = 0; index < count; index++)
        if (!add_path(&state, arguments[index], NULL, error))
            return false;
    if (!state.sizes_known)
        self->bytes = 0;
    return true;
}

void path_list_free(path_list *self) {
    if (self->paths)
        g_ptr_array_unref(self->paths);
    *self = (path_list){0};
}

char *path_partition(const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_auto(GStrv) folders = g_strsplit(absolute, "/", 0);
    GString *partition = g_string_new(NULL);
    for (char **folder = folders; folder[0] && folder[1]; folder++)
        if (**folder != '=' && strchr(*folder, '='))
            g_string_append_printf(partition, "%s/", *folder);
    return g_string_free(partition, FALSE);
}
