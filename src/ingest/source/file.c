/* Files, pipes and standard input. */
#include "base/error.h"
#include "ingest/source/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

typedef struct file_source {
    source base;
    int descriptor;
} file_source;

static ssize_t read_file(source *base, char *into, size_t capacity, tacit_error **error) {
    ssize_t size = TEMP_FAILURE_RETRY(read(((file_source *)base)->descriptor, into, capacity));
    if (size < 0)
        fail(error, "cannot read: %s", g_strerror(errno));
    return size;
}

static bool is_silent(source *base, int milliseconds) {
    return poll(&(struct pollfd){((file_source *)base)->descriptor, POLLIN, 0}, 1, milliseconds) <= 0;
}

static void close_file(source *base) {
    close(((file_source *)base)->descriptor);
}

source *source_open_file(const char *path, tacit_error **error) {
    static const source_kind kind = {read_file, close_file};
    int descriptor =
        strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        fail_as(error, error_code_of(errno), "cannot open: %s", g_strerror(errno));
        return NULL;
    }
    file_source *self = source_new(&kind, sizeof *self, NULL);
    self->descriptor = descriptor;
    struct stat status;
    if (!fstat(descriptor, &status) && S_ISREG(status.st_mode) && status.st_size &&
        !lseek(descriptor, 0, SEEK_CUR))
        self->base.descriptor = descriptor;
    else /* A wide pipe wakes its writer less often. Other descriptors ignore this. */
        (void)fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    self->base.is_silent = self->base.descriptor < 0 ? is_silent : NULL;
    return &self->base;
}
