#include "jobs/learn/update.h"

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "ingest/reader/paths.h"
#include "jobs/learn/gather.h"
#include "jobs/learn/stored.h"
#include "lookup/devices.h"
#include "lookup/listed_brands.h"
#include "store/catalogs.h"
#include "store/conclusions.h"
#include "store/sightings.h"

#include <inttypes.h>

struct update {
    const tacit_options *options;
    const char *cause;
    repository *store;
    method_settings method;
    known_starts starts;
    bool has_starts;
    /* A repository's first load is all of its evidence, so nothing need be read to conclude, and the load is
     * written meanwhile. */
    evidence *first_load;
    int64_t first_id;
    int64_t id, stream, stream_day;
    uint64_t records;
};

update *update_open(const tacit_options *options, const char *cause, tacit_error **error) {
    update *self = g_new(update, 1);
    *self = (update){.options = options, .cause = cause};
    if (!(self->store = repository_open(option_text(options, "db"), REPOSITORY_CREATE, options, error)) ||
        !method_settings_read(&self->method, options, error) ||
        (repository_exists(self->store) && !stored_method_recall(self->store, &self->method, options, error)))
        update_close(g_steal_pointer(&self));
    return self;
}

repository *update_repository(update *self) {
    return self->store;
}

const method_settings *update_method(const update *self) {
    return &self->method;
}

bool update_begin(update *self, tacit_error **error) {
    return repository_in_transaction(self->store) || repository_begin(self->store, error);
}

static bool has_tables(const update *self) {
    return repository_exists(self->store) || repository_in_transaction(self->store);
}

const known_starts *update_known_starts(update *self, tacit_error **error) {
    if (!self->has_starts && has_tables(self) && !loads_read_starts(self->store, &self->starts, error))
        return NULL;
    self->has_starts = true;
    return &self->starts;
}

static bool outdate_answers(update *self, tacit_error **error) {
    return repository_put(self->store, "concluded-by", NULL, error);
}

static bool begin_adding(update *self, tacit_error **error) {
    return update_begin(self, error) && stored_keys_admit(self->store, self->method.keys_are_tacs, error);
}

load_draft *update_draft(update *self, const char *name, evidence *seen, tacit_error **error) {
    load_draft *draft = load_draft_new(name);
    if (!(self->method.keys_are_tacs || option_switch(self->options, "trust-key") ||
          stored_keys_check(seen, error)) ||
        !load_draft_fill(draft, seen, error))
        load_draft_free(g_steal_pointer(&draft));
    return draft;
}

load_draft *update_file_draft(update *self, const char *path, bool is_table, evidence *seen,
                              tacit_error **error) {
    g_autofree char *partition = is_table ? path_partition(path) : g_strdup(""),
                    *file = g_filename_display_basename(path), *name = g_strconcat(partition, file, NULL);
    load_draft *draft = update_draft(self, name, seen, error);
    if (draft)
        draft->facts.is_table = is_table;
    return draft;
}

static load_draft *draft_of_table(update *self, const char *name, evidence *seen, tacit_error **error) {
    load_draft *draft = update_draft(self, name, seen, error);
    if (draft) {
        draft->facts.is_table = true;
        load_draft_identify(draft, fingerprinter_of_name(slice_of(name)));
    }
    return draft;
}

load_draft *update_named_draft(update *self, evidence *seen, tacit_error **error) {
    const char *name = option_text(self->options, "load-id");
    if (!*name) {
        fail_misuse(error, "--load-id is empty; give the load a name");
        return NULL;
    }
    load_draft *draft = draft_of_table(self, name, seen, error);
    if (draft)
        draft->facts.is_named = true;
    return draft;
}

void update_say_known(const update *self, const char *path, const char *holder) {
    say(self->options, TACIT_WARNING, "%s: already loaded (in %s), so not counted again", path, holder);
}

void update_say_known_by_name(const update *self, const char *path, const char *holder) {
    say(self->options, TACIT_WARNING,
        "%s: already loaded (in %s), so not counted again; to read it with other options, repeat that load's "
        "--load-id",
        path, holder);
}

static void note_outcome(void *context, const char *path, const load_outcome *outcome) {
    update *self = context;
    self->records += outcome->records;
    if (outcome->fate == LOAD_KNOWN)
        (outcome->lacks_name ? update_say_known_by_name : update_say_known)(self, path, outcome->other);
    if (outcome->fate == LOAD_GROWN)
        say(self->options, TACIT_WARNING,
            "%s: its start was already loaded (as %s), so only its %" PRIu64 " new rows were added", path,
            outcome->other, outcome->records);
    if (outcome->fate == LOAD_REPLACED)
        say(self->options, TACIT_WARNING, "%s: it replaces %s%s", path, outcome->other,
            outcome->other_is_legacy ? ", whose handsets may stay, since it is from version 1" : "");
    if (outcome->overlaps)
        say(self->options, TACIT_WARNING,
            "%s: it seems to overlap %s; both count in full, unless you take one out with tacit loads "
            "--remove",
            path, outcome->other);
}

bool update_add(update *self, const char *path, const load_draft *draft, load_outcome *outcome,
                tacit_error **error) {
    bool had_loads;
    g_assert(!self->first_load);
    if (!begin_adding(self, error) || !loads_are_any(self->store, &had_loads, error))
        return false;
    load_draft added = *draft;
    added.is_deferred = !had_loads && draft->seen;
    if (!loads_add(self->store, &added, outcome, error))
        return false;
    self->first_load = added.is_deferred ? draft->seen : NULL;
    self->first_id = outcome->id;
    note_outcome(self, path, outcome);
    return outcome->fate == LOAD_KNOWN || outdate_answers(self, error);
}

bool update_add_batch(update *self, const char *id, evidence *seen, tacit_error **error) {
    load_draft *draft = option_given(self->options, "load-id") ? update_named_draft(self, seen, error)
                                                               : draft_of_table(self, id, seen, error);
    load_outcome outcome;
    bool ok = draft && update_add(self, draft->name, draft, &outcome, error);
    load_draft_free(draft);
    return ok;
}

bool update_add_repository(update *self, const char *path, tacit_error **error) {
    repository *other = repository_open(path, REPOSITORY_READ, self->options, error);
    bool keys_are_tacs;
    bool ok =
        other && repository_begin(other, error) && repository_keys_are_tacs(other, &keys_are_tacs, error) &&
        update_begin(self, error) && stored_keys_admit(self->store, keys_are_tacs, error) &&
        outdate_answers(self, error) && loads_merge(self->store, other, note_outcome, self, error) &&
        conclusions_merge_manual(self->store, other, error) && catalogs_merge(self->store, other, error);
    repository_close(other);
    return ok;
}

uint64_t update_records(const update *self) {
    return self->records;
}

static bool show_latest(update *self, const load_draft *latest, tacit_error **error) {
    return !latest->facts.records ||
           (outdate_answers(self, error) && sightings_append(self->store, latest->seen, error));
}

static bool add_to_stream(update *self, load_draft *latest, tacit_error **error) {
    int64_t day = latest->facts.loaded / G_TIME_SPAN_DAY;
    if (day != self->stream_day)
        self->stream = 0;
    self->stream_day = day;
    if (self->stream && !loads_extend(self->store, &self->stream, latest, error))
        return false;
    if (self->stream)
        return true;
    /* Two copies of it can differ only in how far they got. */
    g_autofree char *run = g_uuid_string_random();
    load_draft_identify(latest, fingerprinter_of_name(slice_of(run)));
    latest->facts.summary = 0;
    return loads_insert(self->store, latest, &self->stream, error);
}

bool update_add_stream(update *self, const char *name, evidence *seen, tacit_error **error) {
    g_autofree char *shown = g_filename_display_basename(name);
    load_draft *latest = update_draft(self, shown, seen, error);
    bool ok =
        latest && begin_adding(self, error) &&
        (!latest->facts.records || (add_to_stream(self, latest, error) && show_latest(self, latest, error)));
    self->records += ok ? latest->facts.records : 0;
    load_draft_free(latest);
    return ok;
}

bool update_find_start(update *self, const fingerprint *start, start_fate *fate, tacit_error **error) {
    load found;
    *fate = START_ABSENT;
    return !has_tables(self) || overlaps_find_start(self->store, start, fate, &found, error);
}

static bool extend_log(update *self, const fingerprint *start, const load_draft *latest, bool settles,
                       load_outcome *outcome, tacit_error **error) {
    start_fate fate;
    load found = {0};
    if (start && !overlaps_find_start(self->store, start, &fate, &found, error))
        return false;
    *outcome = (load_outcome){.id = found.is_named ? 0 : found.id, .records = latest->facts.records};
    if (outcome->id)
        return loads_extend(self->store, &outcome->id, latest, error) &&
               (!settles ||
                loads_settle(self->store, outcome->id, latest->fingerprinters->pdata[0], outcome, error));
    if (!latest->facts.records)
        return true;
    /* The rest of a named load's file has none of its rows. */
    return settles && !found.is_named ? loads_add(self->store, latest, outcome, error)
                                      : loads_insert(self->store, latest, &outcome->id, error);
}

bool update_extend_log(update *self, const char *name, const fingerprint *start, fingerprinter *now,
                       uint64_t reading, evidence *seen, bool settles, load_outcome *outcome,
                       tacit_error **error) {
    load_draft *latest = update_file_draft(self, name, !fingerprinter_result(now)->size, seen, error);
    if (!latest)
        return false;
    latest->facts.reading = reading;
    latest->facts.lacked_bytes = start ? start->size : 0;
    /* A stream sees hosts over many files, so its evidence of one is not what `learn` has of it. */
    if (start || option_given(self->options, "hosts"))
        latest->facts.summary = 0;
    load_draft_identify(latest, now);
    bool ok = begin_adding(self, error) && extend_log(self, start, latest, settles, outcome, error) &&
              (outcome->has_removed ? outdate_answers(self, error) && update_conclude(self, error)
                                    : outcome->fate == LOAD_KNOWN || show_latest(self, latest, error));
    self->records += ok ? MIN(outcome->records, latest->facts.records) : 0;
    g_ptr_array_steal_index(latest->fingerprinters, 0);
    load_draft_free(latest);
    return ok;
}

bool update_remove(update *self, const GArray *removed, tacit_error **error) {
    return update_begin(self, error) && loads_remove(self->store, removed, error) &&
           outdate_answers(self, error) && update_conclude(self, error) &&
           loads_free_space(self->store, error);
}

bool update_drop_before(update *self, int64_t time, uint64_t *dropped, tacit_error **error) {
    g_autoptr(GArray) older = g_array_new(FALSE, FALSE, sizeof(load));
    bool ok = update_begin(self, error) && loads_find_older(self->store, time, older, error);
    *dropped = older->len;
    return ok &&
           (!older->len || (update_conclude(self, error) && loads_retire_answers(self->store, error) &&
                            update_remove(self, older, error) && loads_release_answers(self->store, error)));
}

typedef struct conclusion {
    update *of;
    evidence *whole;
    method_settings method;
    answers found;
} conclusion;

/* Writing the evidence takes one thread, and runs beside the method. */
enum { STEP_METHOD, STEP_WRITING, STEPS };

static bool take_step(void *context, size_t step, unsigned worker G_GNUC_UNUSED, tacit_error **error) {
    conclusion *self = context;
    update *job = self->of;
    if (step == STEP_METHOD)
        return recognize(self->whole, &self->method, &self->found, error);
    return (!job->first_load || parts_add(job->store, job->first_id, job->first_load, error)) &&
           sightings_publish(job->store, self->whole, error);
}

static bool conclude_from(update *self, evidence *whole, tacit_error **error) {
    conclusion state = {self, whole, self->method, {0}};
    listed_brands listed = {.store = self->store};
    state.method.catalog_brand = listed_brand;
    state.method.catalog = &listed;
    /* The first question reads the catalogues, which cannot wait until the other thread writes. */
    listed_brand(&listed, SLICE(""), SLICE(""));
    size_t devices;
    unsigned threads = evidence_is_in_memory(whole) ? MIN(state.method.threads, STEPS) : 1;
    bool ok = evidence_devices(whole, &devices, error) &&
              repository_keys_are_tacs(self->store, &state.method.keys_are_tacs, error) &&
              parallel_for(threads, STEPS, take_step, &state, error);
    ok = listed_brands_finish(&listed, error) && ok && conclusions_write(self->store, &state.found, error) &&
         conclusions_record(self->store, self->cause, &self->id, error) &&
         devices_publish(self->store, error);
    answers_free(&state.found);
    self->first_load = NULL;
    return ok;
}

bool update_conclude(update *self, tacit_error **error) {
    bool is_current;
    if (!update_begin(self, error) || !stored_method_replace(self->store, &self->method, &is_current, error))
        return false;
    if (is_current || self->first_load)
        return is_current || conclude_from(self, self->first_load, error);
    evidence *whole = evidence_for(self->options);
    bool ok = sightings_read(self->store, whole, error) && conclude_from(self, whole, error);
    evidence_free(whole);
    return ok;
}

bool update_commit(update *self, tacit_error **error) {
    g_assert(!self->first_load);
    return !repository_in_transaction(self->store) || repository_commit(self->store, error);
}

tacit_table *update_finish(update *self, tacit_error **error) {
    tacit_table *table =
        update_conclude(self, error) ? answers_of_repository(self->store, self->options, error) : NULL;
    if (table && !update_commit(self, error))
        tacit_table_free(g_steal_pointer(&table));
    return table;
}

void update_close(update *self) {
    if (!self)
        return;
    known_starts_free(&self->starts);
    method_settings_free(&self->method);
    repository_close(self->store);
    g_free(self);
}
