#include "store/loads.h"

#include "store/legacy.h"
#include "store/sql.h"

static bool insert_fingerprints(repository *self, int64_t id, const load_draft *draft, tacit_error **error) {
    for (guint index = 0; index < draft->fingerprinters->len; index++) {
        fingerprinter *text = draft->fingerprinters->pdata[index];
        const fingerprint *print = fingerprinter_result(text);
        digest storage;
        if (!sql_run(self, "INSERT INTO fingerprints VALUES (?, ?, ?, ?, ?, ?)",
                     VALUES(as_integer(id), as_blob(digest_bytes(&print->whole)),
                            as_integer((int64_t)print->size),
                            as_blob((slice){(const char *)print->marks, print->mark_bytes}),
                            as_integer(print->is_cut),
                            print->size ? as_blob(overlaps_start_of(text, &storage)) : as_null()),
                     error))
            return false;
    }
    return true;
}

static bool insert_evidence(repository *self, int64_t id, const load_draft *draft, tacit_error **error) {
    if (draft->is_deferred)
        return true;
    if (draft->holder)
        return legacy_copy(self, id, draft->holder, draft->facts.id, error) &&
               parts_copy(self, id, draft->holder, draft->facts.id, error);
    return draft->seen ? parts_add(self, id, draft->seen, error)
                       : parts_add_packed(self, id, &draft->packed, error);
}

bool loads_insert(repository *self, const load_draft *draft, int64_t *id, tacit_error **error) {
    const load *facts = &draft->facts;
    if (!sql_run(self,
                 "INSERT INTO load_list VALUES (NULL, ?, ?, ?, ?, ?,"
                 " coalesce(?, (SELECT value FROM settings WHERE name = 'origin'), 0), ?, ?, ?, ?, ?, ?)",
                 VALUES(as_string(draft->name), as_integer(facts->loaded),
                        as_integer((int64_t)facts->records), as_time(facts->first_seen),
                        as_time(facts->last_seen), draft->holder ? as_integer(facts->origin) : as_null(),
                        as_integer((int64_t)facts->reading), as_integer((int64_t)facts->summary),
                        as_integer(facts->is_named), as_integer(facts->is_table),
                        as_integer(facts->is_legacy), as_integer((int64_t)facts->lacked_bytes)),
                 error))
        return false;
    *id = sqlite3_last_insert_rowid(self->database);
    return insert_fingerprints(self, *id, draft, error) && insert_evidence(self, *id, draft, error);
}

static bool delete_fingerprints(repository *self, int64_t id, tacit_error **error) {
    return sql_run(self, "DELETE FROM fingerprints WHERE load = ?", VALUES(as_integer(id)), error);
}

bool loads_extend(repository *self, int64_t *id, const load_draft *more, tacit_error **error) {
    const load *facts = &more->facts;
    if (!sql_run(self,
                 "UPDATE load_list SET loaded = ?2, records = records + ?3, summary = iif(?3, 0, summary),"
                 " first_seen = coalesce(min(first_seen, ?4), first_seen, ?4),"
                 " last_seen = coalesce(max(last_seen, ?5), last_seen, ?5) WHERE id = ?1",
                 VALUES(as_integer(*id), as_integer(facts->loaded), as_integer((int64_t)facts->records),
                        as_time(facts->first_seen), as_time(facts->last_seen)),
                 error))
        return false;
    if (!sqlite3_changes(self->database)) {
        *id = 0;
        return true;
    }
    return (!more->fingerprinters->len ||
            (delete_fingerprints(self, *id, error) && insert_fingerprints(self, *id, more, error))) &&
           (!facts->records || (insert_evidence(self, *id, more, error) && parts_join(self, *id, error)));
}

static bool tidy_legacy(repository *self, tacit_error **error) {
    return legacy_tidy(self, error) && parts_forget_sum(self, error);
}

bool loads_remove(repository *self, const GArray *removed, tacit_error **error) {
    bool has_legacy = false;
    for (guint index = 0; index < removed->len; index++) {
        const load *each = &g_array_index(removed, load, index);
        has_legacy |= each->is_legacy;
        if (!legacy_subtract(self, self, each->id, error) || !parts_remove(self, each->id, error) ||
            !delete_fingerprints(self, each->id, error) ||
            !sql_run(self, "DELETE FROM read_files WHERE load = ?", VALUES(as_integer(each->id)), error) ||
            !sql_run(self, "DELETE FROM load_list WHERE id = ?", VALUES(as_integer(each->id)), error))
            return false;
    }
    return !has_legacy || tidy_legacy(self, error);
}

static load_outcome outcome_of(const load_draft *draft, const overlaps *found) {
    load_outcome outcome = {.records = draft->facts.records};
    const load *other = &found->doubtful;
    if (found->holder.id) {
        other = &found->holder;
        outcome = (load_outcome){.fate = LOAD_KNOWN, .id = other->id};
        outcome.lacks_name = other->is_named && !other->is_legacy && !draft->facts.is_named && !draft->holder;
    } else if (found->superseded) {
        other = &g_array_index(found->superseded, load, 0);
        outcome.fate = found->is_growth ? LOAD_GROWN : LOAD_REPLACED;
        outcome.has_removed = true;
        for (guint index = 0; index < found->superseded->len; index++)
            outcome.records -= MIN(outcome.records, other[index].records);
    } else {
        outcome.overlaps = other->id != 0;
    }
    outcome.other_is_legacy = other->is_legacy;
    memcpy(outcome.other, other->label, sizeof outcome.other);
    return outcome;
}

bool loads_add(repository *self, const load_draft *draft, load_outcome *outcome, tacit_error **error) {
    overlaps found = {0};
    bool ok = overlaps_find(self, draft, &found, error);
    *outcome = outcome_of(draft, &found);
    ok = ok && (found.holder.id || ((!found.superseded || loads_remove(self, found.superseded, error)) &&
                                    loads_insert(self, draft, &outcome->id, error)));
    overlaps_free(&found);
    return ok;
}

bool loads_settle(repository *self, int64_t id, fingerprinter *text, load_outcome *outcome,
                  tacit_error **error) {
    load_draft *stored = load_draft_of(self, id, error);
    if (!stored)
        return false;
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_ptr_array_add(texts, text);
    load_draft draft = *stored;
    draft.fingerprinters = texts;
    overlaps found = {0};
    bool ok = overlaps_find(self, &draft, &found, error);
    *outcome = outcome_of(&draft, &found);
    if (found.holder.id) {
        overlaps_free(&found);
        found.superseded = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(load)), stored->facts);
        outcome->has_removed = true;
    } else {
        outcome->id = id;
    }
    ok = ok && (!found.superseded || loads_remove(self, found.superseded, error));
    overlaps_free(&found);
    load_draft_free(stored);
    return ok;
}

static bool append_load(void *found, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    load each = load_of_row(row);
    g_array_append_val((GArray *)found, each);
    return true;
}

static bool take_load(void *out, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    *(load *)out = load_of_row(row);
    return true;
}

#define LOADS_WHERE(condition) "SELECT " LOAD_COLUMNS " FROM load_list WHERE " condition

typedef struct merger {
    repository *into, *from;
    load_listener *listen;
    void *context;
} merger;

static bool merge_load(void *context, sqlite3_stmt *row, tacit_error **error) {
    const merger *self = context;
    load_draft *draft = load_draft_of(self->from, sqlite3_column_int64(row, 0), error);
    load_outcome outcome;
    bool ok = draft && loads_add(self->into, draft, &outcome, error) &&
              (outcome.fate != LOAD_KNOWN || legacy_subtract(self->into, self->from, draft->facts.id, error));
    if (ok)
        self->listen(self->context, draft->name, &outcome);
    load_draft_free(draft);
    return ok;
}

static bool copy_retired(void *into, sqlite3_stmt *row, tacit_error **error) {
    g_autoptr(GString) sql = g_string_new("INSERT OR IGNORE INTO retired VALUES (?");
    for (int column = 1; column < sqlite3_column_count(row); column++)
        g_string_append(sql, ", ?");
    sqlite3_stmt *insert = sql_prepare(into, g_string_append_c(sql, ')')->str, error);
    for (int column = 0; insert && column < sqlite3_column_count(row); column++)
        sqlite3_bind_value(insert, column + 1, sqlite3_column_value(row, column));
    return sql_run_prepared(into, insert, NULL, error);
}

static bool has_legacy_loads(repository *self, bool *has_any, tacit_error **error) {
    int64_t count;
    bool ok =
        sql_integer(self, "SELECT EXISTS (SELECT 1 FROM load_list WHERE is_legacy)", NULL, &count, error);
    *has_any = count;
    return ok;
}

bool loads_merge(repository *self, repository *other, load_listener *listen, void *context,
                 tacit_error **error) {
    bool has_legacy;
    return has_legacy_loads(other, &has_legacy, error) && (!has_legacy || legacy_merge(self, other, error)) &&
           sql_each(other, "SELECT id FROM load_list ORDER BY id", NULL, merge_load,
                    &(merger){self, other, listen, context}, error) &&
           (!has_legacy || tidy_legacy(self, error)) &&
           sql_each(other, "SELECT * FROM retired", NULL, copy_retired, self, error);
}

static bool find_as_shown(repository *self, const char *name, GArray *found, tacit_error **error) {
    load_draft *shown = load_draft_new(name);
    bool ok = sql_each(self, LOADS_WHERE("name = ? AND (is_legacy OR NOT is_named OR name = ?)"),
                       VALUES(as_string(shown->name), as_string(name)), append_load, found, error);
    load_draft_free(shown);
    return ok;
}

bool loads_find(repository *self, const char *name, GArray *found, tacit_error **error) {
    fingerprinter *named = fingerprinter_of_name(slice_of(name));
    digest of_name = fingerprinter_result(named)->whole;
    fingerprinter_free(named);
    g_autofree char *file = g_filename_display_basename(name);
    guint before = found->len;
    return sql_each(self, LOADS_WHERE("id IN (SELECT load FROM fingerprints WHERE digest = ?)"),
                    VALUES(as_blob(digest_bytes(&of_name))), append_load, found, error) &&
           (found->len > before || sql_each(self, LOADS_WHERE("'#' || id = ?"), VALUES(as_string(name)),
                                            append_load, found, error)) &&
           (found->len > before || find_as_shown(self, name, found, error)) &&
           (found->len > before ||
            sql_each(self,
                     LOADS_WHERE(
                         "NOT is_named AND instr(name, '/') AND substr(?, -length(name) - 1) = '/' || name"),
                     VALUES(as_string(name)), append_load, found, error)) &&
           (found->len > before || find_as_shown(self, file, found, error));
}

/* No row of a load from version 1 is later than the last of any of its keys. */
bool loads_find_older(repository *self, int64_t time, GArray *found, tacit_error **error) {
    return sql_each(
        self,
        LOADS_WHERE("coalesce((SELECT max(max(old.last_seen), coalesce(load_list.last_seen, 0))"
                    " FROM content_counts JOIN legacy_devices AS old USING (key) WHERE content = id),"
                    " last_seen, loaded) < ?"),
        VALUES(as_integer(time)), append_load, found, error);
}

bool loads_find_old_watch(repository *self, const char *path, char label[LOAD_LABEL_SIZE],
                          tacit_error **error) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL), *parent = g_path_get_dirname(absolute),
                    *file = g_path_get_basename(absolute), *folder = g_path_get_basename(parent);
    load found = {0};
    bool ok = sql_each(self, LOADS_WHERE("is_legacy AND is_named AND name IN (?, ?) LIMIT 1"),
                       VALUES(as_string(file), as_string(folder)), take_load, &found, error);
    memcpy(label, found.label, LOAD_LABEL_SIZE);
    return ok;
}

bool loads_are_any(repository *self, bool *are_any, tacit_error **error) {
    int64_t count;
    bool ok = sql_integer(self, "SELECT EXISTS (SELECT 1 FROM load_list)", NULL, &count, error);
    *are_any = count;
    return ok;
}

static bool take_start(void *starts, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    known_starts_add(starts, (const unsigned char *)sql_bytes(row, 0).data,
                     (uint64_t)sqlite3_column_int64(row, 1));
    return true;
}

bool loads_read_starts(repository *self, known_starts *into, tacit_error **error) {
    bool ok = has_legacy_loads(self, &into->with_returns, error) &&
              sql_each(self, "SELECT start, size FROM fingerprints WHERE length(CAST(start AS BLOB)) = ?",
                       VALUES(as_integer(MARK_BYTES)), take_start, into, error);
    known_starts_sort(into);
    return ok;
}

#define TIME_TEXT(column) "strftime('%Y-%m-%dT%H:%M:%SZ', " column " / 1000000, 'unixepoch')"

tacit_table *loads_table(repository *self, tacit_error **error) {
    return sql_table(self, "name time #records first_seen last_seen #id #version",
                     "SELECT name, " TIME_TEXT("loaded") ", records, " TIME_TEXT("first_seen") ", " TIME_TEXT(
                         "last_seen") ", id, 2 - is_legacy FROM load_list ORDER BY id",
                     NULL, error);
}

bool loads_find_file(repository *self, const digest *file, load *found, tacit_error **error) {
    found->id = 0;
    return sql_each(self, LOADS_WHERE("id = (SELECT load FROM read_files WHERE digest = ?)"),
                    VALUES(as_blob(digest_bytes(file))), take_load, found, error);
}

bool loads_note_file(repository *self, const digest *file, int64_t id, tacit_error **error) {
    return sql_run(self, "REPLACE INTO read_files SELECT ?, id FROM load_list WHERE id = ?",
                   VALUES(as_blob(digest_bytes(file)), as_integer(id)), error);
}

bool loads_retire_answers(repository *self, tacit_error **error) {
    return sql_run(self, "REPLACE INTO retired SELECT * FROM learned", NULL, error);
}

bool loads_release_answers(repository *self, tacit_error **error) {
    return sql_run(self, "DELETE FROM retired WHERE key IN (SELECT key FROM devices WHERE records)", NULL,
                   error);
}

bool loads_free_space(repository *self, tacit_error **error) {
    return sql_script(self, "PRAGMA incremental_vacuum", error);
}
