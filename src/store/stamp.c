#include "store/stamp.h"

#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* An empty log, such as a reader makes, is as none. */
static file_stamp stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status) || !status.st_size)
        return (file_stamp){0};
    return (file_stamp){status.st_dev, status.st_ino, (uint64_t)status.st_size,
                        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec};
}

repository_stamp repository_stamp_take(const char *path) {
    g_autofree char *real = realpath(path, NULL), *log = real ? g_strconcat(real, "-wal", NULL) : NULL;
    repository_stamp taken = {0};
    if (real) {
        /* Commits move from the log to the file, so in this order none slips between the two. */
        taken.log = stamp_of(log);
        taken.file = stamp_of(real);
    }
    return taken;
}

bool repository_stamp_is_current(const repository_stamp *taken, const char *path) {
    repository_stamp now = repository_stamp_take(path);
    return !memcmp(taken, &now, sizeof now);
}

void repository_stamp_renew(const char *log) {
    /* The system's own stamps come from a coarser clock, but only a file's owner may choose one. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    if (utimensat(AT_FDCWD, log, times, 0))
        utimensat(AT_FDCWD, log, NULL, 0);
}
