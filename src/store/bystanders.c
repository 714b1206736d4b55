#include "store/bystanders.h"

#include <fcntl.h>
#include <glib.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

/* As in SQLite's own hook. */
enum { PAGES_A_CHECKPOINT = 1000 };

bool is_bystander(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    return faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) || faccessat(AT_FDCWD, path, W_OK, AT_EACCESS);
}

/* The second lock is on a byte of the folder, numbered by the file: closing a descriptor of the file itself
 * would drop every lock that SQLite holds on it in this process. */
static int open_folder(const char *path, short type, struct flock *byte) {
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat status;
    if (stat(path, &status))
        return -1;
    *byte = (struct flock){.l_type = type, .l_start = (off_t)(status.st_ino % INT32_MAX), .l_len = 1};
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int bystander_lock(sqlite3 *database, const char *path, int *descriptor) {
    /* SQLite's own shared lock stops the copying, and the removal of the log, as a connection closes. */
    sqlite3_file *file;
    int code = sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (code || (code = file->pMethods->xLock(file, SQLITE_LOCK_SHARED)))
        return code;
    struct flock byte;
    if ((*descriptor = open_folder(path, F_RDLCK, &byte)) >= 0)
        fcntl(*descriptor, F_OFD_SETLK, &byte);
    return SQLITE_OK;
}

static bool has_bytes(const char *path, const char *suffix) {
    g_autofree char *beside = g_strconcat(path, suffix, NULL);
    struct stat status;
    return !stat(beside, &status) && status.st_size > 0;
}

bool has_log(const char *path) {
    return has_bytes(path, "-wal") || has_bytes(path, "-journal");
}

static bool has_bystander(const char *path) {
    struct flock byte;
    int folder = open_folder(path, F_WRLCK, &byte);
    if (folder < 0)
        return false;
    bool is_locked = !fcntl(folder, F_OFD_GETLK, &byte) && byte.l_type != F_UNLCK;
    close(folder);
    return is_locked;
}

static int after_commit(void *context G_GNUC_UNUSED, sqlite3 *database, const char *name, int pages) {
    if (pages >= PAGES_A_CHECKPOINT && !has_bystander(sqlite3_db_filename(database, name)))
        sqlite3_wal_checkpoint(database, name);
    return SQLITE_OK;
}

void spare_bystanders(sqlite3 *database) {
    sqlite3_wal_hook(database, after_commit, NULL);
}
