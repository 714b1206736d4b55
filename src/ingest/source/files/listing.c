#include "ingest/source/files/listing.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/source/own_files.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* How long a followed file is still read after it was deleted or moved to another folder. */
static const gint64 LINGER = 60 * G_TIME_SPAN_SECOND;

struct listing {
    char *folder;
    char *live; /* the followed file's name, or NULL for a spool */
    const tacit_options *options;
    int current, previous; /* the followed file's last two generations, held open; or -1 */
    gint64 rotated_at;
};

listing *listing_new(const char *path, const tacit_options *options) {
    listing *self = g_new(listing, 1);
    bool follows = !g_file_test(path, G_FILE_TEST_IS_DIR);
    *self = (listing){follows ? g_path_get_dirname(path) : g_strdup(path),
                      follows ? g_path_get_basename(path) : NULL,
                      options,
                      -1,
                      -1,
                      0};
    return self;
}

static void let_go(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

void listing_free(listing *self) {
    if (!self)
        return;
    let_go(&self->current);
    let_go(&self->previous);
    g_free(self->folder);
    g_free(self->live);
    g_free(self);
}

/* File systems give a deleted file's inode number to the next, and may change device numbers at boot. */
uint64_t file_origin(int descriptor, const char *path) {
    struct statx status = {0};
    if (statx(descriptor, path, AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status))
        return 0;
    uint64_t words[] = {status.stx_ino, (uint64_t)status.stx_btime.tv_sec, status.stx_btime.tv_nsec};
    return XXH3_64bits(words, status.stx_mask & STATX_BTIME ? sizeof words : sizeof *words);
}

slice without_compression(const char *name) {
    size_t suffix = g_str_has_suffix(name, ".gz") ? 3 : g_str_has_suffix(name, ".zst") ? 4 : 0;
    return (slice){name, strlen(name) - suffix};
}

static bool is_rotation_mark(slice mark) {
    return slice_equal(mark, SLICE(".old")) ||
           (mark.size > 1 && strchr(".-_", mark.data[0]) && g_ascii_isdigit(mark.data[1]) &&
            strspn(mark.data, "0123456789.-_:TZ") >= mark.size);
}

bool is_rotated_name(const char *name, const char *live) {
    slice rotated = without_compression(name), whole = slice_of(live);
    if (!strcmp(name, live) || rotated.size < whole.size)
        return false;
    size_t added = rotated.size - whole.size;
    for (size_t cut = 1; cut <= whole.size; cut++)
        if ((cut == whole.size || live[cut] == '.') && !strncmp(name, live, cut) &&
            slice_equal(slice_from(rotated, cut + added), slice_from(whole, cut)) &&
            (!added || is_rotation_mark((slice){name + cut, added})))
            return true;
    return false;
}

/* Hidden, or named as copying programs name what is not complete yet. */
static bool is_passed_over(const char *name) {
    static const char *const endings[] = {".tmp",        ".temp",      ".part",    ".partial", ".filepart",
                                          ".crdownload", "._copying_", ".writing", ".lock",    "~"};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t index = 0; index < G_N_ELEMENTS(endings); index++)
        if (g_str_has_suffix(lower, endings[index]))
            return true;
    return name[0] == '.' || name[0] == '_';
}

static bool same_file(const struct stat *left, const struct stat *right) {
    return left->st_ino == right->st_ino && left->st_dev == right->st_dev;
}

static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static void add_file(GArray *files, const char *path, const char *name, const struct stat *status,
                     bool rotated) {
    slice stem = without_compression(name);
    int64_t words[] = {(int64_t)status->st_ino, status->st_size, nanoseconds(status->st_mtim),
                       nanoseconds(status->st_ctim)};
    listed_file file = {.path = g_strdup(path),
                        .stamp = XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(words, sizeof words)),
                        .stem = XXH3_64bits(stem.data, stem.size),
                        .size = (uint64_t)status->st_size,
                        .modified = nanoseconds(status->st_mtim),
                        .is_rotated = rotated};
    g_array_append_val(files, file);
}

static int in_natural_order(const FTSENT **left, const FTSENT **right) {
    return strverscmp((*left)->fts_name, (*right)->fts_name);
}

static bool list_spool(const listing *self, GArray *files, tacit_error **error) {
    g_autoptr(GArray) own = own_files_list(self->options);
    FTS *walk = fts_open((char *[]){self->folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, in_natural_order);
    bool ok = walk || fail_memory(error);
    for (FTSENT *each; ok && (each = fts_read(walk));) {
        bool is_lost = each->fts_info == FTS_DNR || each->fts_info == FTS_NS || each->fts_info == FTS_ERR;
        if (each->fts_level && (is_passed_over(each->fts_name) || !strcmp(each->fts_name, "lost+found")))
            fts_set(walk, each, FTS_SKIP);
        else if (is_lost && (!each->fts_level || each->fts_errno != ENOENT))
            ok = fail(error, "%s: cannot list: %s", each->fts_path, g_strerror(each->fts_errno));
        else if (each->fts_info == FTS_F && each->fts_level && !file_is_among(own, each->fts_statp)) {
            const char *below = each->fts_path + strlen(self->folder);
            add_file(files, each->fts_path, below + strspn(below, "/"), each->fts_statp, false);
        }
    }
    if (walk)
        fts_close(walk);
    return ok;
}

static int oldest_first(const void *left_address, const void *right_address) {
    const listed_file *left = left_address, *right = right_address;
    if (left->is_rotated != right->is_rotated)
        return right->is_rotated - left->is_rotated;
    return left->modified != right->modified ? (left->modified > right->modified ? 1 : -1)
                                             : strverscmp(right->path, left->path);
}

/* A writer may go on with a file that has left the folder, which only our descriptor can then reach. */
static void hold_generations(listing *self, const char *path, const struct stat *live, const GArray *listed,
                             GArray *files) {
    struct stat held;
    if (self->current >= 0 && !(live && !fstat(self->current, &held) && same_file(&held, live))) {
        let_go(&self->previous);
        self->previous = self->current;
        self->current = -1;
        self->rotated_at = g_get_monotonic_time();
    }
    if (live && self->current < 0)
        self->current = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (self->previous < 0 || fstat(self->previous, &held) || file_is_among(listed, &held))
        return;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", self->previous);
    add_file(files, link, "", &held, true);
}

static bool list_generations(listing *self, GArray *files, tacit_error **error) {
    g_autoptr(GError) problem = NULL;
    g_autoptr(GDir) folder = g_dir_open(self->folder, 0, &problem);
    if (!folder)
        return fail(error, "%s", problem->message);
    if (g_get_monotonic_time() - self->rotated_at > LINGER)
        let_go(&self->previous);
    g_autoptr(GArray) listed = own_files_list(self->options);
    g_autofree char *live_path = g_build_filename(self->folder, self->live, NULL);
    struct stat live, status;
    bool exists = !stat(live_path, &live) && S_ISREG(live.st_mode);
    if (exists) {
        add_file(files, live_path, self->live, &live, false);
        g_array_append_val(listed, live);
    }
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path =
            is_rotated_name(name, self->live) ? g_build_filename(self->folder, name, NULL) : NULL;
        if (path && !stat(path, &status) && S_ISREG(status.st_mode) && !file_is_among(listed, &status)) {
            add_file(files, path, name, &status, true);
            g_array_append_val(listed, status);
        }
    }
    hold_generations(self, live_path, exists ? &live : NULL, listed, files);
    g_array_sort(files, oldest_first);
    return true;
}

static void clear_file(void *address) {
    g_free(((listed_file *)address)->path);
}

GArray *listing_take(listing *self, tacit_error **error) {
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(listed_file));
    g_array_set_clear_func(files, clear_file);
    return (self->live ? list_generations(self, files, error) : list_spool(self, files, error))
               ? g_steal_pointer(&files)
               : NULL;
}
