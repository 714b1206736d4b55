#include "jobs/learn/update.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/source/source.h"
#include "jobs/learn/gather.h"
#include "jobs/learn/stored.h"
#include "store/catalogs.h"
#include "store/conclusions.h"
#include "store/sightings.h"
#include "store/sql.h"

#include <inttypes.h>

struct update {
    const tacit_options *options;
    const char *cause;
    repository *store;
    method_settings method;
    evidence *whole;      /* a copy of all that the repository holds, or NULL */
    int64_t data_version; /* SQLite's, which changes when another process commits */
    int64_t id, stream;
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
    if (repository_in_transaction(self->store))
        return true;
    int64_t version, has_evidence;
    if (!repository_begin(self->store, error) ||
        !sql_integer(self->store, "PRAGMA data_version", NULL, &version, error) ||
        !sql_integer(self->store, "SELECT EXISTS (SELECT 1 FROM devices)", NULL, &has_evidence, error))
        return false;
    if (version != self->data_version)
        evidence_free(g_steal_pointer(&self->whole));
    self->data_version = version;
    if (!has_evidence && !self->whole)
        self->whole = evidence_for(self->options);
    return true;
}

static bool count_records(evidence *seen, uint64_t *records, tacit_error **error) {
    size_t count;
    const device *devices = evidence_devices(seen, &count, error);
    *records = 0;
    for (size_t index = 0; devices && index < count; index++)
        *records += devices[index].records;
    return devices;
}

static bool add_evidence(update *self, evidence *seen, int64_t content, uint64_t records, bool keys_are_tacs,
                         tacit_error **error) {
    return stored_keys_admit(self->store, seen, keys_are_tacs, error) &&
           sightings_add(self->store, seen, content, error) &&
           contents_count(self->store, content, records, error) &&
           repository_put(self->store, "concluded-by", NULL, error) &&
           (!self->whole || evidence_absorb(self->whole, seen, error));
}

static void note_outcome(void *context, const char *name, const content_outcome *outcome) {
    update *self = context;
    self->records += outcome->records;
    if (outcome->fate == CONTENT_KNOWN)
        say(self->options, TACIT_WARNING, "%s: already loaded (in %s), so not counted again", name,
            outcome->other);
    if (outcome->fate == CONTENT_GROWN)
        say(self->options, TACIT_WARNING,
            "%s: its start was already loaded (as %s), so only its %" PRIu64 " new rows were added", name,
            outcome->other, outcome->records);
}

static bool add_content(update *self, const char *name, evidence *seen, const fingerprint *print,
                        const fingerprinter *noted, tacit_error **error) {
    content_outcome outcome;
    uint64_t records;
    int64_t id;
    /* A named batch is known whatever it holds now. */
    if (!count_records(seen, &records, error) || !update_begin(self, error) ||
        !contents_find(self->store, print, noted ? records : 0, &outcome, error))
        return false;
    if (records && outcome.fate == CONTENT_NEW) {
        if (!contents_insert(self->store, name, print, &id, error) ||
            !add_evidence(self, seen, id, records, self->method.keys_are_tacs, error) ||
            !contents_settle(self->store, id, noted, &outcome, error))
            return false;
        if (outcome.fate != CONTENT_NEW)
            evidence_free(g_steal_pointer(&self->whole));
    }
    note_outcome(self, name, &outcome);
    return true;
}

bool update_add_log(update *self, const char *path, evidence *seen, fingerprinter *content,
                    tacit_error **error) {
    return add_content(self, source_name(path), seen, fingerprinter_result(content), content, error);
}

bool update_add_batch(update *self, const char *id, evidence *seen, tacit_error **error) {
    fingerprint print;
    fingerprint_of_name(&print, slice_of(id));
    return add_content(self, id, seen, &print, NULL, error);
}

bool update_add_stream(update *self, const char *name, evidence *seen, tacit_error **error) {
    uint64_t records;
    if (!count_records(seen, &records, error) || !update_begin(self, error))
        return false;
    if (records && !self->stream) {
        /* Each run is a content of its own, so two copies of it can differ only in how far they got. */
        g_autofree char *run = g_uuid_string_random();
        fingerprint print;
        fingerprint_of_name(&print, slice_of(run));
        if (!contents_insert(self->store, name, &print, &self->stream, error))
            return false;
    }
    self->records += records;
    return !records || add_evidence(self, seen, self->stream, records, self->method.keys_are_tacs, error);
}

bool update_add_repository(update *self, const char *path, tacit_error **error) {
    repository *other = repository_open(path, REPOSITORY_READ, self->options, error);
    evidence *seen = evidence_for(self->options);
    evidence_free(g_steal_pointer(&self->whole));
    bool keys_are_tacs;
    bool ok = other && repository_begin(other, error) && sightings_read(other, seen, error) &&
              repository_keys_are_tacs(other, &keys_are_tacs, error) && update_begin(self, error) &&
              add_evidence(self, seen, 0, 0, keys_are_tacs, error) &&
              contents_merge(self->store, other, note_outcome, self, error) &&
              conclusions_merge_manual(self->store, other, error) &&
              catalogs_merge(self->store, other, error);
    evidence_free(g_steal_pointer(&self->whole));
    evidence_free(seen);
    repository_close(other);
    return ok;
}

uint64_t update_records(const update *self) {
    return self->records;
}

bool update_conclude(update *self, tacit_error **error) {
    bool is_current;
    if (!update_begin(self, error) || !stored_method_replace(self->store, &self->method, &is_current, error))
        return false;
    if (is_current)
        return true;
    if (!self->whole && !sightings_read(self->store, self->whole = evidence_for(self->options), error))
        return false;
    method_settings method = self->method;
    answers found = {0};
    bool ok = repository_keys_are_tacs(self->store, &method.keys_are_tacs, error) &&
              recognize(self->whole, &method, &found, error) &&
              conclusions_write(self->store, &found, error) &&
              conclusions_record(self->store, self->cause, &self->id, error);
    answers_free(&found);
    return ok;
}

bool update_commit(update *self, tacit_error **error) {
    return !repository_in_transaction(self->store) || repository_commit(self->store, error);
}

tacit_table *update_finish(update *self, tacit_error **error) {
    tacit_table *table =
        update_conclude(self, error) ? stored_answers(self->store, self->options, error) : NULL;
    if (table && !update_commit(self, error))
        tacit_table_free(g_steal_pointer(&table));
    return table;
}

void update_close(update *self) {
    if (!self)
        return;
    evidence_free(self->whole);
    method_settings_free(&self->method);
    repository_close(self->store);
    g_free(self);
}
