#include "store/overlaps.h"

#include "store/sql.h"

/* One mark agrees by chance once in 65,536. */
enum { MARKS_TO_DOUBT = 2 };

/* Logs of one source may all open alike, so only the latest are tried. */
#define LOADS_WITH(column)                                                                                   \
    "SELECT " LOAD_COLUMNS ", " FINGERPRINT_COLUMNS " FROM fingerprints JOIN load_list ON id = load"         \
    " WHERE " column " = ? ORDER BY fingerprints.rowid DESC LIMIT 100"

typedef struct search {
    repository *store;
    const load_draft *draft;
    overlaps *found;
    fingerprinter *text; /* the one that is being compared */
} search;

static bool is_superseded(const overlaps *self, int64_t id) {
    for (guint index = 0; self->superseded && index < self->superseded->len; index++)
        if (g_array_index(self->superseded, load, index).id == id)
            return true;
    return false;
}

static void supersede(overlaps *self, const load *old, bool is_growth) {
    if (is_superseded(self, old->id))
        return;
    if (!self->superseded) {
        self->superseded = g_array_new(FALSE, FALSE, sizeof *old);
        self->is_growth = is_growth;
    }
    g_array_append_val(self->superseded, *old);
}

static bool is_itself(const search *self, const load *old) {
    return self->draft->holder == self->store && self->draft->facts.id == old->id;
}

static bool is_merging(const search *self) {
    return self->draft->holder && self->draft->holder != self->store;
}

static bool has_same_evidence(const load *one, const load *other) {
    return one->summary && one->summary == other->summary;
}

static bool has_other_columns(const load *one, const load *other) {
    return one->reading && other->reading && one->reading != other->reading;
}

/* Two loads of one file. It has more records when a stream went on, or more of its rows could be joined. */
static bool is_better_reading(const load *added, const load *old) {
    if (has_same_evidence(added, old))
        return false;
    if (added->lacked_bytes != old->lacked_bytes)
        return added->lacked_bytes < old->lacked_bytes;
    if (has_other_columns(added, old) || (added->records == old->records && added->summary && old->summary))
        return added->loaded >= old->loaded;
    return added->records > old->records;
}

static void compare_names(search *self, const load *old) {
    const load *added = &self->draft->facts;
    bool is_old_format = old->is_legacy || added->is_legacy, stays;
    if (has_same_evidence(added, old) || (is_old_format && added->records == old->records)) {
        stays = true;
    } else if (is_merging(self) && added->origin != old->origin) {
        /* Two sites may well call their own Mondays the same. */
        self->found->doubtful = *old;
        return;
    } else {
        stays =
            is_merging(self) && (is_old_format ? added->records < old->records : added->loaded < old->loaded);
    }
    if (stays)
        self->found->holder = *old;
    else
        supersede(self->found, old, false);
}

static bool has_handsets_of(const device *whole, const device *part) {
    for (handset_code code = handset_set_next(&part->handsets, 0); code != NO_HANDSET;
         code = handset_set_next(&part->handsets, code + 1U))
        if (!handset_set_has(&whole->handsets, code))
            return false;
    return true;
}

/* The records of `part` that `whole` cannot hold. */
static bool count_excess(evidence *whole, evidence *part, bool has_handsets, uint64_t *excess,
                         tacit_error **error) {
    size_t whole_count, part_count;
    const device *held = evidence_devices(whole, &whole_count, error),
                 *needed = held ? evidence_devices(part, &part_count, error) : NULL;
    if (!needed)
        return false;
    const device *end = held + whole_count;
    for (const device *each = needed; each < needed + part_count; each++) {
        while (held < end && slice_compare(held->key, each->key) < 0)
            held++;
        if (held == end || !slice_equal(held->key, each->key))
            *excess += each->records;
        else
            *excess += MAX(each->records - MIN(each->records, held->records),
                           has_handsets && !has_handsets_of(held, each));
    }
    return true;
}

/* For what follows the last mark. A line that was cut may read as another than it does when whole. */
static bool holds(const search *self, const load_draft *whole, const load_draft *part, bool part_is_cut,
                  bool *held, tacit_error **error) {
    evidence *larger = parts_new_evidence(self->store), *smaller = parts_new_evidence(self->store);
    uint64_t excess = 0;
    bool ok = load_draft_read(whole, larger, error) && load_draft_read(part, smaller, error) &&
              count_excess(larger, smaller, !whole->facts.is_legacy, &excess, error);
    evidence_free(larger);
    evidence_free(smaller);
    *held = excess <= part_is_cut;
    return ok;
}

static bool seems_start_of(const fingerprint *shorter, const fingerprint *longer) {
    return shorter->mark_bytes && shorter->size < longer->size &&
           fingerprint_common_marks(shorter, longer) == shorter->mark_bytes / MARK_BYTES;
}

static bool take_same_text(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    search *self = context;
    const load old = load_of_row(row), *added = &self->draft->facts;
    if (is_itself(self, &old))
        return true;
    if (added->is_named && old.is_named && self->text == self->draft->fingerprinters->pdata[0])
        compare_names(self, &old);
    else if (added->is_named && old.is_named)
        self->found->doubtful = old;
    else if (!old.is_named && (added->is_named || is_better_reading(added, &old)))
        supersede(self->found, &old, false);
    else
        self->found->holder = old;
    return true;
}

static bool take_same_start(void *context, sqlite3_stmt *row, tacit_error **error) {
    search *self = context;
    load_draft old = {.facts = load_of_row(row), .holder = self->store};
    fingerprint theirs;
    fingerprint_of_row(row, LOAD_WIDTH, &theirs);
    const fingerprint *ours = fingerprinter_result(self->text);
    if (is_itself(self, &old.facts) || digest_equal(&ours->whole, &theirs.whole))
        return true;
    uint64_t lacked = self->draft->facts.lacked_bytes;
    /* One ends before the other's rows begin, so they share none. */
    if (theirs.size <= lacked || ours->size <= old.facts.lacked_bytes)
        return true;
    /* A named load goes only by its name, and none goes for a load that lacks some of its rows. */
    bool may_go = !old.facts.is_named && lacked <= old.facts.lacked_bytes;
    start_match match = fingerprinter_starts_with(self->text, &theirs);
    bool has_grown = match == STARTS_SURELY && may_go, is_earlier = false;
    if (match == STARTS_ALIKE && may_go && !holds(self, self->draft, &old, theirs.is_cut, &has_grown, error))
        return false;
    if (seems_start_of(ours, &theirs) && !self->draft->facts.is_named &&
        !holds(self, &old, self->draft, ours->is_cut, &is_earlier, error))
        return false;
    if (has_grown)
        supersede(self->found, &old.facts, !has_other_columns(&self->draft->facts, &old.facts));
    else if (is_earlier)
        self->found->holder = old.facts;
    else if (match == STARTS_SURELY || fingerprint_common_marks(ours, &theirs) >= MARKS_TO_DOUBT)
        self->found->doubtful = old.facts;
    return true;
}

static bool try_start(search *self, slice start, tacit_error **error) {
    return sql_each(self->store, LOADS_WITH("start"), VALUES(as_blob(start)), take_same_start, self, error);
}

slice overlaps_start_of(fingerprinter *text, digest *storage) {
    const fingerprint *print = fingerprinter_result(text);
    if (print->mark_bytes)
        return (slice){(const char *)print->marks, MARK_BYTES};
    slice opening = fingerprinter_opening(text);
    const char *feed = memrchr(opening.data, '\n', opening.size);
    if (print->is_cut && !feed)
        return SLICE("");
    *storage = print->is_cut ? digest_of(slice_between(opening.data, feed + 1)) : print->whole;
    return digest_bytes(storage);
}

static bool compare_text(search *self, fingerprinter *text, tacit_error **error) {
    self->text = text;
    const fingerprint *print = fingerprinter_result(text);
    if (!sql_each(self->store, LOADS_WITH("digest"), VALUES(as_blob(digest_bytes(&print->whole))),
                  take_same_text, self, error) ||
        (print->mark_bytes && !try_start(self, (slice){(const char *)print->marks, MARK_BYTES}, error)))
        return false;
    /* A start without a mark ends in or after one of the first lines. */
    slice opening = fingerprinter_opening(text);
    for (const char *feed = opening.data; (feed = memchr(feed, '\n', (size_t)(slice_end(opening) - feed)));) {
        digest lines = digest_of(slice_between(opening.data, ++feed));
        if (!try_start(self, digest_bytes(&lines), error))
            return false;
    }
    return !opening.size || try_start(self, SLICE(""), error);
}

/* The folders NAME=VALUE in the name of a table's file. */
static slice partition_of(const load *facts, slice name) {
    const char *slash =
        facts->is_table && !facts->is_named && name.size ? memrchr(name.data, '/', name.size) : NULL;
    return slash && memchr(name.data, '=', (size_t)(slash - name.data)) ? slice_between(name.data, slash)
                                                                        : SLICE("");
}

/* For a row that has the name after LOAD_COLUMNS. */
static bool is_other_partition(const search *self, const load *old, sqlite3_stmt *row) {
    slice ours = partition_of(&self->draft->facts, slice_of(self->draft->name)),
          theirs = partition_of(old, sql_bytes(row, LOAD_WIDTH));
    return ours.size && theirs.size && !slice_equal(ours, theirs);
}

/* Two texts that differ may be other rows that only look alike in the columns that are read. */
static bool take_same_evidence(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    search *self = context;
    const load old = load_of_row(row), *added = &self->draft->facts;
    bool is_apart = is_other_partition(self, &old, row);
    if (is_itself(self, &old) || (is_apart && added->first_seen == NO_TIME))
        return true;
    if (is_apart || (added->is_named && old.is_named) || !(added->is_table || old.is_table))
        self->found->doubtful = old;
    else if (added->is_named)
        supersede(self->found, &old, false);
    else
        self->found->holder = old;
    return true;
}

/* A table has no text to show that it is another load's rows, read from other columns. The same handsets,
 * records and times suggest it, but are too little to drop either. */
static bool take_same_extent(void *context, sqlite3_stmt *row, tacit_error **error) {
    search *self = context;
    const load_draft old = {.facts = load_of_row(row), .holder = self->store};
    if (self->found->holder.id || self->found->doubtful.id || is_itself(self, &old.facts) ||
        is_superseded(self->found, old.facts.id) || is_other_partition(self, &old.facts, row))
        return true;
    bool is_held;
    if (!holds(self, self->draft, &old, false, &is_held, error))
        return false;
    if (is_held)
        self->found->doubtful = old.facts;
    return true;
}

static bool compare_evidence(search *self, tacit_error **error) {
    const load *added = &self->draft->facts;
    return sql_each(self->store,
                    "SELECT " LOAD_COLUMNS ", name FROM load_list WHERE summary AND summary = ? LIMIT 100",
                    VALUES(as_integer((int64_t)added->summary)), take_same_evidence, self, error) &&
           (added->is_legacy || !added->records ||
            sql_each(self->store,
                     "SELECT " LOAD_COLUMNS ", name FROM load_list WHERE records = ? AND first_seen IS ?"
                     " AND last_seen IS ? AND reading <> ? AND (is_table OR ?) AND NOT is_legacy ORDER BY id "
                     "DESC LIMIT 4",
                     VALUES(as_integer((int64_t)added->records), as_time(added->first_seen),
                            as_time(added->last_seen), as_integer((int64_t)added->reading),
                            as_integer(added->is_table)),
                     take_same_extent, self, error));
}

bool overlaps_find(repository *store, const load_draft *draft, overlaps *out, tacit_error **error) {
    search state = {store, draft, out, NULL};
    for (guint index = 0; index < draft->fingerprinters->len; index++)
        for (fingerprinter *text = draft->fingerprinters->pdata[index]; text;
             text = fingerprinter_with_returns(text))
            if (!compare_text(&state, text, error))
                return false;
    if (!compare_evidence(&state, error))
        return false;
    if (is_superseded(out, out->holder.id))
        out->holder.id = 0;
    if (out->holder.id || is_superseded(out, out->doubtful.id))
        out->doubtful.id = 0;
    return true;
}

void overlaps_free(overlaps *self) {
    g_clear_pointer(&self->superseded, g_array_unref);
}

static bool take_load(void *out, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    load *loaded = out;
    if (!loaded->id || loaded->is_named)
        *loaded = load_of_row(row);
    return true;
}

typedef struct start_search {
    const fingerprint *start;
    start_fate *fate;
} start_search;

static bool take_longer(void *context, sqlite3_stmt *row, tacit_error **error G_GNUC_UNUSED) {
    const start_search *self = context;
    fingerprint theirs;
    fingerprint_of_row(row, LOAD_WIDTH, &theirs);
    if (seems_start_of(self->start, &theirs))
        *self->fate = START_IN_LONGER;
    return true;
}

bool overlaps_find_start(repository *store, const fingerprint *start, start_fate *fate, load *loaded,
                         tacit_error **error) {
    loaded->id = 0;
    if (!sql_each(store, LOADS_WITH("digest"), VALUES(as_blob(digest_bytes(&start->whole))), take_load,
                  loaded, error))
        return false;
    *fate = loaded->id ? START_LOADED : START_ABSENT;
    return loaded->id || !start->mark_bytes ||
           sql_each(store, LOADS_WITH("start"),
                    VALUES(as_blob((slice){(const char *)start->marks, MARK_BYTES})), take_longer,
                    &(start_search){start, fate}, error);
}
