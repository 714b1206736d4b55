#include "store/contents.h"

#include "base/error.h"
#include "model/scrub.h"
#include "store/counts.h"
#include "store/sightings.h"
#include "store/sql.h"

#define CONTENT_COLUMNS                                                                                      \
    "id, records, digest, size, marks, is_cut, substr(name, -40) || ', loaded on ' ||"                       \
    " date(loaded / 1000000, 'unixepoch'), name, loaded"

typedef struct content {
    int64_t id;
    uint64_t records;
    fingerprint print;
    char label[sizeof((content_outcome){0}.other)];
} content;

static void read_content(sqlite3_stmt *row, content *out) {
    *out = (content){.id = sqlite3_column_int64(row, 0), .records = (uint64_t)sqlite3_column_int64(row, 1)};
    slice whole = sql_bytes(row, 2), marks = sql_bytes(row, 4);
    memcpy(out->print.whole.bytes, whole.data, MIN(whole.size, DIGEST_BYTES));
    out->print.size = (uint64_t)sqlite3_column_int64(row, 3);
    out->print.mark_bytes = MIN(marks.size, sizeof out->print.marks);
    memcpy(out->print.marks, marks.data, out->print.mark_bytes);
    out->print.is_cut = sqlite3_column_int(row, 5);
    slice label = sql_bytes(row, 6);
    memcpy(out->label, label.data, MIN(label.size, sizeof out->label - 1));
}

static bool take_content(void *out, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    read_content(row, out);
    return true;
}

static sql_value as_digest(const fingerprint *print) {
    return as_blob((slice){(const char *)print->whole.bytes, DIGEST_BYTES});
}

static bool take_size(void *sizes, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    uint64_t size = (uint64_t)sqlite3_column_int64(row, 0);
    g_array_append_val(sizes, size);
    return true;
}

fingerprinter *contents_new_fingerprinter(repository *self, tacit_error **error) {
    g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    if ((repository_exists(self) || repository_in_transaction(self)) &&
        !sql_each(self, "SELECT DISTINCT size FROM contents WHERE size > 0 ORDER BY size", NULL, take_size,
                  sizes, error))
        return NULL;
    return fingerprinter_new((const uint64_t *)(void *)sizes->data, sizes->len);
}

bool contents_find(repository *self, const fingerprint *print, uint64_t records, content_outcome *outcome,
                   tacit_error **error) {
    content found = {0};
    bool ok = sql_each(self, "SELECT " CONTENT_COLUMNS " FROM contents WHERE digest = ? AND records >= ?",
                       VALUES(as_digest(print), as_integer((int64_t)records)), take_content, &found, error);
    *outcome = (content_outcome){.fate = found.id ? CONTENT_KNOWN : CONTENT_NEW};
    g_strlcpy(outcome->other, found.label, sizeof outcome->other);
    return ok;
}

static bool insert(repository *self, slice name, int64_t time, const fingerprint *print, int64_t *id,
                   tacit_error **error) {
    return sql_integer(
        self, "INSERT INTO contents VALUES (NULL, ?, ?, 0, ?, ?, ?, ?) RETURNING id",
        VALUES(as_text(name), as_integer(time), as_digest(print), as_integer((int64_t)print->size),
               as_blob((slice){(const char *)print->marks, print->mark_bytes}), as_integer(print->is_cut)),
        id, error);
}

bool contents_insert(repository *self, const char *name, const fingerprint *print, int64_t *id,
                     tacit_error **error) {
    /* A trace of one subscriber is often named after the IMSI. */
    g_autofree char *shown = g_filename_display_basename(name);
    buffer masked = {0};
    mask_ids(slice_of(shown), &masked);
    bool ok = insert(self, buffer_text(&masked), g_get_real_time(), print, id, error);
    buffer_free(&masked);
    return ok;
}

bool contents_count(repository *self, int64_t id, uint64_t records, tacit_error **error) {
    return sql_run(self, "UPDATE contents SET records = records + ? WHERE id = ?",
                   VALUES(as_integer((int64_t)records), as_integer(id)), error);
}

static bool add_excess(void *excess, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    *(uint64_t *)excess += counts_excess(sql_bytes(row, 0), sql_bytes(row, 1));
    return true;
}

/* A line that was cut may have read as another agent than it does when whole. */
static bool holds(repository *self, const content *whole, const content *part, bool *held,
                  tacit_error **error) {
    uint64_t excess = 0;
    bool ok =
        sql_each(self,
                 "SELECT part.counts, whole.counts FROM content_counts AS part LEFT JOIN content_counts AS"
                 " whole ON whole.content = ? AND whole.key = part.key WHERE part.content = ?",
                 VALUES(as_integer(whole->id), as_integer(part->id)), add_excess, &excess, error);
    *held = excess <= (part->print.is_cut && part->print.size < whole->print.size);
    return ok;
}

typedef struct comparison {
    repository *in;
    content added;
    const fingerprinter *noted;
    GArray *shorter; /* contents that the added one holds */
    content longer;  /* one that holds it; its id is 0 when none does */
} comparison;

static bool compare(void *context, sqlite3_stmt *row, tacit_error **error) {
    comparison *self = context;
    content old;
    read_content(row, &old);
    const content *added = &self->added;
    /* The same content has more records when a stream went on, or more of its rows could be joined. */
    bool same = !memcmp(&old.print.whole, &added->print.whole, DIGEST_BYTES), is_shorter = false,
         is_longer = false;
    if (same ? added->records > old.records : fingerprint_starts(&added->print, self->noted, &old.print)) {
        if (!holds(self->in, added, &old, &is_shorter, error))
            return false;
    } else if (fingerprint_starts(&old.print, NULL, &added->print) &&
               !holds(self->in, &old, added, &is_longer, error)) {
        return false;
    }
    if (is_shorter)
        g_array_append_val(self->shorter, old);
    else if (is_longer || same)
        self->longer = old;
    return true;
}

static bool remove_content(repository *self, int64_t id, tacit_error **error) {
    return sightings_subtract(self, id, error) &&
           sql_run(self, "DELETE FROM content_counts WHERE content = ?", VALUES(as_integer(id)), error) &&
           sql_run(self, "DELETE FROM contents WHERE id = ?", VALUES(as_integer(id)), error);
}

bool contents_settle(repository *self, int64_t id, const fingerprinter *noted, content_outcome *outcome,
                     tacit_error **error) {
    g_autoptr(GArray) shorter = g_array_new(FALSE, FALSE, sizeof(content));
    comparison found = {.in = self, .noted = noted, .shorter = shorter};
    if (!sql_each(self, "SELECT " CONTENT_COLUMNS " FROM contents WHERE id = ?", VALUES(as_integer(id)),
                  take_content, &found.added, error) ||
        !sql_each(self,
                  "SELECT " CONTENT_COLUMNS " FROM contents WHERE id <> ?1 AND id IN"
                  " (SELECT id FROM contents WHERE digest = ?2 UNION SELECT id FROM contents"
                  " WHERE size > 0 AND hex(substr(marks, 1, 2)) IN ('', hex(?3)))",
                  VALUES(as_integer(id), as_digest(&found.added.print),
                         as_blob((slice){(const char *)found.added.print.marks, 2})),
                  compare, &found, error))
        return false;
    if (found.longer.id) {
        *outcome = (content_outcome){.fate = CONTENT_KNOWN};
        g_strlcpy(outcome->other, found.longer.label, sizeof outcome->other);
        return remove_content(self, id, error);
    }
    *outcome =
        (content_outcome){.fate = shorter->len ? CONTENT_GROWN : CONTENT_NEW, .records = found.added.records};
    for (guint index = 0; index < shorter->len; index++) {
        const content *old = &g_array_index(shorter, content, index);
        outcome->records -= MIN(outcome->records, old->records);
        g_strlcpy(outcome->other, old->label, sizeof outcome->other);
        if (!remove_content(self, old->id, error))
            return false;
    }
    return true;
}

typedef struct merger {
    repository *into, *from;
    content_listener *listen;
    void *context;
    int64_t id; /* of the copy that is being made */
} merger;

static bool copy_counts(void *context, sqlite3_stmt *row, tacit_error **error) {
    merger *self = context;
    return sql_run(self->into, "INSERT INTO content_counts VALUES (?, ?, ?)",
                   VALUES(as_integer(self->id), as_text(sql_bytes(row, 0)), as_blob(sql_bytes(row, 1))),
                   error);
}

static bool copy_content(void *context, sqlite3_stmt *row, tacit_error **error) {
    merger *self = context;
    content copied;
    read_content(row, &copied);
    content_outcome outcome;
    if (!insert(self->into, sql_bytes(row, 7), sqlite3_column_int64(row, 8), &copied.print, &self->id,
                error) ||
        !contents_count(self->into, self->id, copied.records, error) ||
        !sql_each(self->from, "SELECT key, counts FROM content_counts WHERE content = ?",
                  VALUES(as_integer(copied.id)), copy_counts, self, error) ||
        !contents_settle(self->into, self->id, NULL, &outcome, error))
        return false;
    self->listen(self->context, (const char *)sqlite3_column_text(row, 7), &outcome);
    return true;
}

bool contents_merge(repository *self, repository *other, content_listener *listen, void *context,
                    tacit_error **error) {
    merger state = {self, other, listen, context, 0};
    return sql_each(other, "SELECT " CONTENT_COLUMNS " FROM contents ORDER BY id", NULL, copy_content, &state,
                    error);
}
