/* A position is a line "files/2 IGNORED_UNTIL", then a line of hexadecimal numbers for each bookmark.
 * "files/1" had no tails. */
#include "ingest/source/files/bookmarks.h"

#include "base/error.h"

#include <inttypes.h>
#include <xxhash.h>

#define KIND "files/"
#define PREFIX KIND "2 "
#define OLD_PREFIX KIND "1 "

typedef struct change {
    uint64_t id;
    char *line; /* NULL when the bookmark is forgotten */
} change;

static void free_change(void *address) {
    g_free(((change *)address)->line);
    g_free(address);
}

static change *change_of(const bookmark *mark) {
    change *made = g_new(change, 1);
    made->id = mark->id;
    made->line = g_strdup_printf("%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64
                                 " %" PRIx64 " %" PRIx64 "\n",
                                 mark->origin, mark->stem, mark->fingerprint, mark->fingerprint_size,
                                 mark->offset, mark->count, mark->stamp, mark->tail);
    return made;
}

static bool take_number(slice *line, uint64_t *number) {
    slice word = slice_take(line, ' ');
    g_autofree char *text = g_strndup(word.data, word.size);
    return g_ascii_string_to_unsigned(text, 16, 0, UINT64_MAX, number, NULL);
}

static bool read_bookmark(bookmarks *self, slice line, bool has_tail) {
    bookmark *mark = bookmarks_add(self);
    uint64_t *const fields[] = {&mark->origin, &mark->stem,  &mark->fingerprint, &mark->fingerprint_size,
                                &mark->offset, &mark->count, &mark->stamp};
    for (size_t index = 0; index < G_N_ELEMENTS(fields); index++)
        if (!take_number(&line, fields[index]))
            return false;
    if (has_tail && !take_number(&line, &mark->tail))
        return false;
    g_hash_table_add(self->saved, change_of(mark));
    return !line.size && mark->offset < INT64_MAX / 2;
}

bool bookmarks_load(bookmarks *self, const char *position, bool journals, tacit_error **error) {
    *self = (bookmarks){.all = g_ptr_array_new_with_free_func(g_free),
                        .resumed = position && g_str_has_prefix(position, KIND),
                        .journals = journals,
                        .saved = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_change, NULL)};
    pthread_mutex_init(&self->lock, NULL);
    if (!position || !self->resumed)
        return true;
    slice rest = slice_of(position), first = slice_take(&rest, '\n');
    uint64_t ignored_until = 0;
    bool has_tails = slice_starts(first, SLICE(PREFIX)),
         ok = has_tails || slice_starts(first, SLICE(OLD_PREFIX));
    if (ok)
        first = slice_from(first, strlen(PREFIX));
    for (ok = ok && take_number(&first, &ignored_until); ok && rest.size;)
        ok = read_bookmark(self, slice_take(&rest, '\n'), has_tails);
    self->ignored_until = (int64_t)ignored_until;
    return ok || fail(error, "the saved position is damaged, or comes from a newer tacit");
}

void bookmarks_free(bookmarks *self) {
    g_ptr_array_unref(self->all);
    g_hash_table_unref(self->saved);
    g_queue_clear_full(&self->journal, free_change);
    pthread_mutex_destroy(&self->lock);
}

bookmark *bookmarks_add(bookmarks *self) {
    bookmark *mark = g_new(bookmark, 1);
    *mark = (bookmark){.id = self->next_id++, .last_listed = g_get_monotonic_time()};
    g_ptr_array_add(self->all, mark);
    return mark;
}

bool bookmark_fits(const bookmark *self, slice start) {
    return start.size >= self->fingerprint_size &&
           XXH3_64bits(start.data, self->fingerprint_size) == self->fingerprint;
}

void bookmark_take_fingerprint(bookmark *self, slice start) {
    self->fingerprint_size = start.size;
    self->fingerprint = XXH3_64bits(start.data, start.size);
}

typedef enum { UNRELATED, GONE_OR_ROTATED, SAME_STEM, SAME_FILE } relation;

/* A file goes on from a bookmark only if it may have come from the bookmark's own. */
static relation relation_of(const bookmark *mark, const bookmark_query *query) {
    if (mark->origin == query->origin)
        return SAME_FILE;
    if (mark->origin && mark->stem == query->file->stem)
        return SAME_STEM;
    if (query->file->is_rotated)
        return GONE_OR_ROTATED;
    /* Without a tail, a start that is all header tells nothing. */
    bool can_tell = mark->tail || memchr(query->start.data, '\n', query->start.size);
    return mark->origin && !mark->is_present && can_tell ? GONE_OR_ROTATED : UNRELATED;
}

static void detach(bookmarks *self, bookmark *mark) {
    mark->origin = mark->stamp = 0;
    mark->is_present = false;
    bookmarks_note(self, mark);
}

static int by_offset(const void *left, const void *right) {
    uint64_t first = (*(bookmark *const *)left)->offset, second = (*(bookmark *const *)right)->offset;
    return (first > second) - (first < second);
}

static GPtrArray *starting_alike(bookmarks *self, const bookmark_query *query, bookmark **own) {
    GPtrArray *alike = g_ptr_array_new();
    for (guint index = 0; index < self->all->len; index++) {
        bookmark *mark = self->all->pdata[index];
        relation kin = relation_of(mark, query);
        if (kin == SAME_FILE)
            *own = mark;
        if (kin != UNRELATED && bookmark_fits(mark, query->start))
            g_ptr_array_add(alike, mark);
    }
    g_ptr_array_sort(alike, by_offset);
    return alike;
}

bool bookmarks_find(bookmarks *self, const bookmark_query *query, bookmark **found, bool *must_wait,
                    tacit_error **error) {
    bookmark *own = NULL, *best = NULL, *longer = NULL;
    g_autoptr(GPtrArray) alike = starting_alike(self, query, &own);
    *must_wait = own && query->may_be_refilled && query->start.size < own->fingerprint_size;
    for (guint index = 0; index < alike->len; index++) {
        bookmark *mark = alike->pdata[index];
        relation kin = relation_of(mark, query);
        content_match match;
        if (!query->compare(query->context, mark, &match, error))
            return false;
        if (match == CONTENT_SAME && (!best || kin >= relation_of(best, query)))
            best = mark;
        if (match != CONTENT_SHORTER)
            continue;
        *must_wait = *must_wait || (query->may_be_refilled && kin >= SAME_STEM);
        /* A rotation's copy may still be on its way, and lacks what was written while it was made. */
        if (query->file->is_rotated && (kin == SAME_STEM || (kin != SAME_FILE && !mark->has_rotated)))
            longer = mark;
    }
    if (best && query->file->is_rotated)
        best->has_rotated = true;
    *found = best ? best : longer;
    if (own && own != *found && !*must_wait)
        detach(self, own);
    return true;
}

static void add_change(bookmarks *self, change *added) {
    pthread_mutex_lock(&self->lock);
    g_queue_push_tail(&self->journal, added);
    self->noted++;
    pthread_mutex_unlock(&self->lock);
}

void bookmarks_note(bookmarks *self, const bookmark *changed) {
    if (self->journals)
        add_change(self, change_of(changed));
}

void bookmarks_forget(bookmarks *self, gint64 before) {
    guint kept = 0;
    for (guint index = 0; index < self->all->len; index++) {
        bookmark *mark = g_steal_pointer(&self->all->pdata[index]);
        if (mark->last_listed >= before) {
            self->all->pdata[kept++] = mark;
            continue;
        }
        if (self->journals)
            add_change(self, g_memdup2(&(change){mark->id, NULL}, sizeof(change)));
        g_free(mark);
    }
    g_ptr_array_set_size(self->all, (int)kept);
}

static int by_id(const void *left, const void *right) {
    return (((const change *)left)->id > ((const change *)right)->id) -
           (((const change *)left)->id < ((const change *)right)->id);
}

char *bookmarks_position(bookmarks *self, uint64_t noted) {
    pthread_mutex_lock(&self->lock);
    for (change *next; self->applied < noted && (next = g_queue_pop_head(&self->journal)); self->applied++) {
        if (next->line) {
            g_hash_table_add(self->saved, next);
        } else {
            g_hash_table_remove(self->saved, next);
            g_free(next);
        }
    }
    pthread_mutex_unlock(&self->lock);
    GString *text = g_string_new(NULL);
    g_string_printf(text, PREFIX "%" PRIx64 "\n", (uint64_t)self->ignored_until);
    g_autoptr(GList) changes = g_list_sort(g_hash_table_get_keys(self->saved), by_id);
    for (const GList *link = changes; link; link = link->next)
        g_string_append(text, ((const change *)link->data)->line);
    return g_string_free(text, FALSE);
}
