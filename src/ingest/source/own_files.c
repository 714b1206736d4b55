#include "ingest/source/own_files.h"

#include "base/options.h"

#include <unistd.h>

GArray *own_files_list(const tacit_options *options) {
    static const char *const names[] = {"db", "checkpoint", "labels", "save-model", "report"};
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    GArray *own = g_array_new(FALSE, FALSE, sizeof(struct stat));
    struct stat status;
    for (size_t index = 0; index < G_N_ELEMENTS(names) * G_N_ELEMENTS(endings); index++) {
        g_autofree char *path = g_strconcat(option_text(options, names[index / G_N_ELEMENTS(endings)]),
                                            endings[index % G_N_ELEMENTS(endings)], NULL);
        if (path && !stat(path, &status))
            g_array_append_val(own, status);
    }
    for (int output = STDOUT_FILENO; output <= STDERR_FILENO; output++)
        if (!fstat(output, &status))
            g_array_append_val(own, status);
    return own;
}

bool file_is_among(const GArray *files, const struct stat *status) {
    for (guint index = 0; index < files->len; index++) {
        const struct stat *each = &g_array_index(files, struct stat, index);
        if (each->st_ino == status->st_ino && each->st_dev == status->st_dev)
            return true;
    }
    return false;
}
