/* Which files have changed since they were read, from one listing to the next. */
#pragma once

#include "ingest/source/files/bookmarks.h"

typedef enum {
    FILE_DUE,
    FILE_UNSETTLED, /* due again when it has settled */
    FILE_DONE,
} file_state;

/* A file as it is now: a change makes it another. */
typedef struct file_version {
    listed_file file;
    uint64_t origin;
    file_state state;
    bookmark *mark; /* NULL until it is known */
    gint64 noticed;
    uint64_t listing; /* the number of the last one that had it */
} file_version;

/* The caller sets the fields above the gap and zeroes the rest. */
typedef struct file_changes {
    listing *files;
    bookmarks *marks;
    double settle;

    GHashTable *versions; /* by stamp */
    GQueue due;           /* versions, valid until the next file_changes_list */
    uint64_t due_bytes, listings;
    bool any_unsettled, is_empty;
    gint64 listed_at, next_at; /* `next_at`: when another listing is worth its cost */
} file_changes;

bool file_changes_list(file_changes *self, tacit_error **error);
/* Drops the bookmarks of files that are long gone. For when every due file has been looked at. */
void file_changes_forget(file_changes *self);
/* Whether a file other than this one is due or has changed. It leaves the versions as they are. */
bool file_changes_has_other(file_changes *self, const file_version *version);
/* NULL when none is due. */
file_version *file_changes_next(file_changes *self);
/* Seconds since the file last changed. */
double file_version_age(const file_version *self);
/* Ties the bookmark to this file, unless the one that it has is still there. */
void file_version_claim(file_version *self, bookmark *mark);
void file_changes_free(file_changes *self);
