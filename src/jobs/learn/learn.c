#include "jobs/partial/learn.h"
#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/count_once.h"
#include "jobs/learn/gather.h"
#include "jobs/learn/loader.h"
#include "jobs/learn/record_table.h"
#include "jobs/learn/stored.h"

#include <inttypes.h>
#include <tacit/learn.h>

struct tacit_learner {
    const tacit_options *options;
    method_settings method; /* without a repository */
    update *into;
    record_table *records;
    inputs read; /* only the totals of all calls */
    bool is_over;

    /* Each input is a load, */
    loader *loads;
    /* or all are counted together. */
    evidence *total;
    GPtrArray *texts;      /* the files' fingerprinters */
    GHashTable *summaries; /* of each call's evidence, from the second call on */
};

static void free_fingerprinter(void *address) {
    fingerprinter_free(address);
}

static bool check_load_id(const tacit_options *options, tacit_error **error) {
    return !option_given(options, "load-id") || option_given(options, "db") ||
           fail_misuse(error, "--load-id names a load of a repository; give --db too");
}

static bool open_repository(tacit_learner *self, tacit_error **error) {
    if (!(self->into = update_open(self->options, "learn", error)))
        return false;
    if (!option_given(self->options, "load-id"))
        self->loads = loader_new(self->into, self->options);
    repository *store = update_repository(self->into);
    if (!repository_exists(store))
        return answers_check_columns(NULL, self->options, error);
    return stored_keys_admit(store, update_method(self->into)->keys_are_tacs, error) &&
           answers_check_columns(store, self->options, error);
}

tacit_learner *tacit_learner_new(const tacit_options *options, tacit_error **error) {
    tacit_learner *self = g_new(tacit_learner, 1);
    *self = (tacit_learner){.options = options,
                            .read = {.readings = g_ptr_array_new_with_free_func(g_free)},
                            .texts = g_ptr_array_new_with_free_func(free_fingerprinter),
                            .summaries = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    if (!check_load_id(options, error) ||
        !(option_given(options, "db") ? open_repository(self, error)
                                      : method_settings_read(&self->method, options, error) &&
                                            answers_check_columns(NULL, options, error)))
        tacit_learner_free(g_steal_pointer(&self));
    return self;
}

void tacit_learner_free(tacit_learner *self) {
    if (!self)
        return;
    record_table_free(self->records);
    loader_free(self->loads);
    evidence_free(self->total);
    g_ptr_array_unref(self->texts);
    g_hash_table_unref(self->summaries);
    g_ptr_array_unref(self->read.readings);
    update_close(self->into);
    method_settings_free(&self->method);
    g_free(self);
}

/* Each call starts with this and ends with end_call, so that one that fails is the last. */
static bool begin_call(tacit_learner *self, tacit_error **error) {
    if (self->is_over)
        return fail_misuse(error, "the learner has finished or failed; make a new one");
    self->is_over = true;
    return options_check_cancel(self->options, error);
}

static bool end_call(tacit_learner *self, bool ok) {
    self->is_over = !ok;
    return ok;
}

static bool note_summary(tacit_learner *self, evidence *seen, bool *is_new, tacit_error **error) {
    load_draft *draft = load_draft_new("");
    bool ok = load_draft_fill(draft, seen, error);
    *is_new =
        g_hash_table_add(self->summaries, g_memdup2(&draft->facts.summary, sizeof draft->facts.summary));
    load_draft_free(draft);
    return ok;
}

/* Takes over `seen`, and NULL fails. */
static bool add_to_total(tacit_learner *self, const char *name, evidence *seen, tacit_error **error) {
    if (!seen || !self->total)
        return seen && (self->total = seen);
    bool is_new;
    bool ok = (g_hash_table_size(self->summaries) || note_summary(self, self->total, &is_new, error)) &&
              note_summary(self, seen, &is_new, error) &&
              (!is_new || evidence_absorb(self->total, seen, error));
    if (ok && !is_new)
        say(self->options, TACIT_WARNING, "%s: already added, so not counted again", name);
    evidence_free(seen);
    return ok;
}

static bool add_inputs(tacit_learner *self, inputs *all, tacit_error **error) {
    load_request for_load = {.texts = self->texts};
    if (self->into && !(for_load.starts = update_known_starts(self->into, error)))
        return false;
    bool ok = self->loads ? loader_read(self->loads, all, error)
                          : add_to_total(self, inputs_name(all, 0),
                                         count_once(all, self->into ? &for_load : NULL, error), error);
    inputs_add_totals(&self->read, all);
    return ok;
}

bool tacit_learner_add_paths(tacit_learner *self, const char *const *paths, size_t path_count,
                             tacit_error **error) {
    if (!begin_call(self, error))
        return false;
    inputs all;
    bool ok = inputs_open(&all, paths, path_count, self->options, error) && add_inputs(self, &all, error);
    inputs_close(&all);
    return end_call(self, ok);
}

bool tacit_learner_add_arrow(tacit_learner *self, struct ArrowArrayStream *table, tacit_error **error) {
    inputs all;
    bool ok = inputs_open_typed(&all, typed_source_of_arrow(table), self->options, error) &&
              begin_call(self, error) && add_inputs(self, &all, error);
    inputs_close(&all);
    return end_call(self, ok);
}

bool tacit_learner_add_records(tacit_learner *self, const tacit_record *records, size_t count,
                               tacit_error **error) {
    return end_call(
        self, begin_call(self, error) &&
                  (!count || ((self->records || (self->records = record_table_new(self->options, error))) &&
                              record_table_add(self->records, records, count, error))));
}

static bool finish_records(tacit_learner *self, tacit_error **error) {
    evidence *seen = record_table_finish(self->records, error);
    inputs_add_totals(&self->read, record_table_inputs(self->records));
    record_table_free(g_steal_pointer(&self->records));
    return self->loads ? loader_add(self->loads, "the records", seen, error)
                       : add_to_total(self, "the records", seen, error);
}

static tacit_table *store_named(tacit_learner *self, tacit_error **error) {
    load_draft *draft = update_named_draft(self->into, self->total, error);
    if (!draft)
        return NULL;
    g_ptr_array_extend_and_steal(draft->fingerprinters, g_ptr_array_ref(self->texts));
    load_outcome outcome;
    tacit_table *table =
        update_add(self->into, draft->name, draft, &outcome, error) ? update_finish(self->into, error) : NULL;
    load_draft_free(draft);
    return table;
}

static tacit_table *conclude_in_memory(tacit_learner *self, tacit_error **error) {
    answers found = {0};
    tacit_table *table = recognize(self->total, &self->method, &found, error)
                             ? answers_table(&found, self->options, error)
                             : NULL;
    answers_free(&found);
    return table;
}

static void say_summary(const inputs *all, uint64_t added, const tacit_table *table,
                        const tacit_options *options) {
    g_autofree char *read = inputs_summary(all), *learned = answers_summary(table, options);
    if (option_given(options, "db"))
        say(options, TACIT_SUMMARY, "%s: added %" PRIu64 " to %s: %s", read, added,
            option_text(options, "db"), learned);
    else
        say(options, TACIT_SUMMARY, "%s: %s", read, learned);
}

tacit_table *tacit_learner_finish(tacit_learner *self, tacit_error **error) {
    if (!begin_call(self, error) || (self->records && !finish_records(self, error)))
        return NULL;
    if (!self->read.count) {
        fail_misuse(error, "no input: add records, tables or files first");
        return NULL;
    }
    tacit_table *table = self->loads  ? loader_finish(self->loads, error)
                         : self->into ? store_named(self, error)
                                      : conclude_in_memory(self, error);
    if (table)
        say_summary(&self->read, self->into ? update_records(self->into) : 0, table, self->options);
    else if (self->into)
        repository_rollback(update_repository(self->into));
    return table;
}

static tacit_table *learn_partials(const char *const *paths, size_t path_count, const tacit_options *options,
                                   tacit_error **error) {
    inputs all;
    uint64_t added = 0;
    tacit_table *table = inputs_open(&all, paths, path_count, options, error)
                             ? learn_from_partials(&all, &added, error)
                             : NULL;
    if (table)
        say_summary(&all, added, table, options);
    inputs_close(&all);
    return table;
}

tacit_table *tacit_learn(const char *const *paths, size_t path_count, const tacit_options *options,
                         tacit_error **error) {
    if (!g_ascii_strcasecmp(option_text(options, "format"), "partial"))
        return learn_partials(paths, path_count, options, error);
    tacit_learner *learner = tacit_learner_new(options, error);
    tacit_table *table = learner && tacit_learner_add_paths(learner, paths, path_count, error)
                             ? tacit_learner_finish(learner, error)
                             : NULL;
    tacit_learner_free(learner);
    return table;
}
