/* How far each file has been read: the position of a spool folder or a followed file.
 * A bookmark stays with a file's content when that is renamed, copied by a rotation, or compressed. */
#pragma once

#include "base/slice.h"
#include "ingest/source/files/listing.h"

#include <pthread.h>

enum { FINGERPRINT_BYTES = 4096 };

typedef struct bookmark {
    /* What is saved. */
    uint64_t id;
    uint64_t origin, stem;                  /* of the file that holds the content; 0 after it was emptied */
    uint64_t fingerprint, fingerprint_size; /* of its first bytes, decompressed */
    uint64_t offset; /* bytes of text, of Parquet or, once a capture has ended, of packets */
    uint64_t count;  /* lines, rows or packets */
    uint64_t stamp;  /* of the file as it was when read to its end, or 0 */
    uint64_t tail;   /* a hash of the bytes just before `offset`; 0 for a capture, and in version 1 */

    bool is_present;  /* the last listing had the file at `origin` */
    bool is_decoded;  /* a capture that this run has been through, so that it knows the sessions */
    bool has_rotated; /* a rotated file is known to hold the content */
    gint64 last_listed;
} bookmark;

typedef struct bookmarks {
    GPtrArray *all;
    int64_t ignored_until; /* rotated files that are no newer were there before the job */
    bool resumed;
    uint64_t next_id;

    /* The feed runs ahead of what is saved, so changes wait in a journal. */
    bool journals;
    pthread_mutex_t lock;
    GQueue journal;
    uint64_t noted, applied;
    GHashTable *saved;
} bookmarks;

/* `position` may be NULL, or another kind of feed's. Free them whether or not this succeeds. */
bool bookmarks_load(bookmarks *self, const char *position, bool journals, tacit_error **error);
void bookmarks_free(bookmarks *self);

typedef enum { CONTENT_OTHER, CONTENT_SAME, CONTENT_SHORTER } content_match;

/* A file whose bookmark is sought. */
typedef struct bookmark_query {
    const listed_file *file;
    uint64_t origin;
    slice start;
    bool may_be_refilled; /* it may be in the middle of being written again */
    /* Compares the file with a bookmark's tail. The bookmarks come in the order of their offsets. */
    bool (*compare)(void *context, const bookmark *mark, content_match *match, tacit_error **error);
    void *context;
} bookmark_query;

/* Stores the bookmark of the file's content, or NULL. With `must_wait`, it is too early to tell. */
bool bookmarks_find(bookmarks *self, const bookmark_query *query, bookmark **found, bool *must_wait,
                    tacit_error **error);
bookmark *bookmarks_add(bookmarks *self);
bool bookmark_fits(const bookmark *self, slice start);
void bookmark_take_fingerprint(bookmark *self, slice start);

/* Records a change, which every later position includes. */
void bookmarks_note(bookmarks *self, const bookmark *changed);
/* Frees the bookmarks whose files have not been listed since then. */
void bookmarks_forget(bookmarks *self, gint64 before);
/* The position after so many changes were noted. It may run on another thread. Free it with g_free. */
char *bookmarks_position(bookmarks *self, uint64_t noted);
