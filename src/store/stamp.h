/* Tells whether a repository has changed, with a few system calls and without opening it. Any thread may. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct file_stamp {
    uint64_t device, inode, size, modified;
} file_stamp;

typedef struct repository_stamp {
    file_stamp file, log;
} repository_stamp;

/* Take it before reading. Every later commit gives another stamp, as does replacing or removing the file, or
 * pointing a symbolic link elsewhere. So may a writer that closes, though the answers stay. */
repository_stamp repository_stamp_take(const char *path);
bool repository_stamp_is_current(const repository_stamp *taken, const char *path);

/* For a writer, with the name of its log: a commit is visible only some time after the log's last write. */
void repository_stamp_renew(const char *log);
