#include "ingest/source/files/file_changes.h"

#include <fcntl.h>

static const gint64 SHORTEST_PAUSE = 50 * G_TIME_SPAN_MILLISECOND;
/* A bookmark outlives its file by this long, in case the content turns up under another name. */
static const gint64 BOOKMARK_LIFETIME = 120 * G_TIME_SPAN_SECOND;
enum { PAUSES_PER_LISTING = 10 };

static void free_version(void *address) {
    g_free(((file_version *)address)->file.path);
    g_free(address);
}

/* Our own clock serves where the file's is ahead of it. */
double file_version_age(const file_version *self) {
    gint64 by_date = g_get_real_time() - self->file.modified / 1000,
           by_sight = g_get_monotonic_time() - self->noticed;
    return (double)MAX(by_date, by_sight) / G_USEC_PER_SEC;
}

void file_version_claim(file_version *self, bookmark *mark) {
    self->mark = mark;
    mark->last_listed = g_get_monotonic_time();
    if (mark->is_present && mark->origin != self->origin)
        return;
    mark->origin = self->origin;
    mark->stem = self->file.stem;
    mark->is_present = true;
}

static file_version *version_of(file_changes *self, listed_file *file) {
    file_version *version = g_hash_table_lookup(self->versions, &file->stamp);
    if (!version) {
        version = g_new(file_version, 1);
        *version = (file_version){
            *file, file_origin(AT_FDCWD, file->path), FILE_DUE, NULL, g_get_monotonic_time(), 0};
        file->path = NULL;
        g_hash_table_insert(self->versions, &version->file.stamp, version);
    }
    version->listing = self->listings;
    return version;
}

static gboolean is_gone(void *stamp, void *version, void *self) {
    (void)stamp;
    return ((file_version *)version)->listing != ((file_changes *)self)->listings;
}

/* Follows renames, and spares the files that an earlier run read to their end. */
static void find_marked_files(file_changes *self, GHashTable *by_origin, gint64 now) {
    for (guint index = 0; index < self->marks->all->len; index++) {
        bookmark *mark = self->marks->all->pdata[index];
        file_version *holder = g_hash_table_lookup(by_origin, &mark->origin);
        if ((mark->is_present = holder != NULL)) {
            mark->last_listed = now;
            mark->stem = holder->file.stem;
        }
        if (holder && holder->file.stamp == mark->stamp && !holder->mark) {
            holder->state = FILE_DONE;
            holder->mark = mark;
        }
    }
}

static void pause_after(file_changes *self, gint64 began) {
    gint64 now = g_get_monotonic_time();
    self->next_at = now + MAX(SHORTEST_PAUSE, PAUSES_PER_LISTING * (now - began));
}

bool file_changes_list(file_changes *self, tacit_error **error) {
    gint64 began = g_get_monotonic_time();
    g_autoptr(GArray) files = listing_take(self->files, error);
    if (!files)
        return false;
    if (!self->versions)
        self->versions = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_version);
    bool starts = !self->listings++ && !self->marks->resumed;
    g_autoptr(GHashTable) by_origin = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) listed = g_ptr_array_sized_new(files->len);
    for (guint index = 0; index < files->len; index++) {
        file_version *version = version_of(self, &g_array_index(files, listed_file, index));
        g_ptr_array_add(listed, version);
        if (version->origin)
            g_hash_table_insert(by_origin, &version->origin, version);
        if (version->mark)
            version->mark->last_listed = began;
        if (starts && version->file.is_rotated)
            self->marks->ignored_until = MAX(self->marks->ignored_until, version->file.modified);
    }
    g_hash_table_foreach_remove(self->versions, is_gone, self);
    find_marked_files(self, by_origin, began);

    g_queue_clear(&self->due);
    self->due_bytes = 0;
    self->any_unsettled = false;
    for (guint index = 0; index < listed->len; index++) {
        file_version *version = listed->pdata[index];
        bool waits = version->state == FILE_UNSETTLED && file_version_age(version) < self->settle;
        self->any_unsettled = self->any_unsettled || waits;
        if (version->state != FILE_DONE && !waits) {
            g_queue_push_tail(&self->due, version);
            self->due_bytes += version->file.size;
        }
    }
    self->listed_at = began;
    self->is_empty = !files->len;
    pause_after(self, began);
    return true;
}

/* An empty folder may be a mount point whose files come back. */
void file_changes_forget(file_changes *self) {
    if (!self->is_empty && !self->any_unsettled)
        bookmarks_forget(self->marks, self->listed_at - BOOKMARK_LIFETIME);
}

bool file_changes_has_other(file_changes *self, const file_version *version) {
    gint64 began = g_get_monotonic_time();
    if (self->due.length || began < self->next_at)
        return self->due.length;
    g_autoptr(GArray) files = listing_take(self->files, NULL);
    for (guint index = 0; files && index < files->len; index++) {
        const listed_file *file = &g_array_index(files, listed_file, index);
        const file_version *known = g_hash_table_lookup(self->versions, &file->stamp);
        if (!(known && known->state == FILE_DONE) && file->size &&
            file_origin(AT_FDCWD, file->path) != version->origin)
            return true;
    }
    pause_after(self, began);
    return !files;
}

file_version *file_changes_next(file_changes *self) {
    file_version *next = g_queue_pop_head(&self->due);
    if (next)
        self->due_bytes -= next->file.size;
    return next;
}

void file_changes_free(file_changes *self) {
    listing_free(self->files);
    g_queue_clear(&self->due);
    if (self->versions)
        g_hash_table_unref(self->versions);
}
