/* Puts one TAC's answer, candidates and agents into words. */
#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/conclude.h"
#include "jobs/learn/gather.h"
#include "jobs/learn/stored.h"
#include "lookup/devices.h"
#include "store/conclusions.h"
#include "store/sightings.h"

#include <inttypes.h>
#include <math.h>
#include <tacit/repository.h>

enum { SHOWN_CANDIDATES = 8, SHOWN_SLOTS = 4, SHOWN_AGENTS = 8 };

typedef struct explanation {
    buffer text;
    bool found, is_manual;
    uint64_t handsets, records;
    tacit_devices *resolved;
} explanation;

static void add_verdict(buffer *text, const answer *found) {
    static const char *const verdicts[] = {
        [STATUS_UNKNOWN] = "has no known model",
        [STATUS_FAMILY] = "shows only its family, not its model",
        [STATUS_MIXED] = "is mixed: its handsets show different devices, as routers, modules and clones do",
        [STATUS_BOGUS] = "is bogus"};
    if (verdicts[found->status] || !found->model)
        buffer_printf(text, "%s.\n",
                      verdicts[found->status] ? verdicts[found->status] : verdicts[STATUS_UNKNOWN]);
    else
        buffer_printf(text, "is %s%s.\n", found->model,
                      found->status == STATUS_MANUAL ? ", by a manual answer" : "");
    buffer_printf(text, "  Status:     %s\n", answer_status_name(found->status));
    if (found->brand)
        buffer_printf(text, "  Brand:      %s\n", found->brand);
    if (found->family)
        buffer_printf(text, "  Family:     %s\n", found->family);
    if (isfinite(found->confidence))
        buffer_printf(text, "  Confidence: %.3f\n", found->confidence);
}

static bool add_answer(void *context, const device_record *row, tacit_error **error G_GNUC_UNUSED) {
    explanation *self = context;
    *self = (explanation){
        .text = self->text, true, row->found.status == STATUS_MANUAL, row->handsets, row->records};
    buffer_printf(&self->text, "%.*s ", (int)row->key.size, row->key.data);
    add_verdict(&self->text, &row->found);
    buffer_printf(&self->text, "  Evidence:   %" PRIu64 " record%s from ", row->records,
                  plural(row->records));
    if (row->handsets || !row->records)
        buffer_printf(&self->text, "%" PRIu64 " handset%s\n", row->handsets, plural(row->handsets));
    else
        buffer_printf(&self->text, "handsets whose serials are masked\n");
    if (row->first_seen)
        buffer_printf(&self->text, "  Seen:       %s to %s\n", row->first_seen, row->last_seen);
    return true;
}

static void add_contender(explanation *self, size_t place, const contender *each, bool first_won) {
    buffer *text = &self->text;
    buffer_printf(text, "  %zu. %s%s\n     ", place + 1, each->name,
                  !first_won || place > 1 ? ""
                  : place                 ? "  (runner-up)"
                                          : "  (chosen)");
    if (isfinite(each->handsets) && self->handsets)
        buffer_printf(text, "%.0f of %" PRIu64 " handset%s, ", fmin(each->handsets, (double)self->handsets),
                      self->handsets, plural(self->handsets));
    buffer_printf(text, "%" PRIu64 " record%s, Jaccard %.8f, score %.4g\n", each->records,
                  plural(each->records), each->jaccard, each->score);
    slice slots = slice_of(each->slots ? each->slots : "");
    for (int shown = 0; slots.size && shown < SHOWN_SLOTS; shown++) {
        slice slot = slice_take_line(&slots);
        buffer_printf(text, "     slot: %.*s\n", (int)slot.size, slot.data);
    }
}

static const char *traffic_source(int column, const answers *found) {
    switch (column) {
    case COLUMN_MODEL:
        return "its agents";
    case COLUMN_BRAND:
        return found->sources.brand;
    case COLUMN_FAMILY:
        return found->sources.family;
    case COLUMN_TYPE:
        return found->sources.type;
    case COLUMN_OS:
        return "the version that most of its handsets announce";
    case COLUMN_RADIO:
        return "the best that a fair share of its handsets used";
    case COLUMN_VOLTE:
        return "its handsets' registrations with the IMS";
    default:
        return NULL;
    }
}

static void add_sources(explanation *self, const answers *found, slice key) {
    static const int columns[] = {COLUMN_MODEL, COLUMN_BRAND, COLUMN_FAMILY, COLUMN_NAME,
                                  COLUMN_TYPE,  COLUMN_OS,    COLUMN_RADIO,  COLUMN_VOLTE};
    size_t row = devices_find(self->resolved, key);
    const char *heading = "\nValues, and where each is from:\n";
    for (const int *column = columns; column < columns + G_N_ELEMENTS(columns); column++) {
        const char *origin = devices_source(self->resolved, row, *column);
        if (!origin)
            continue;
        const char *detail = g_str_has_suffix(origin, "the traffic") ? traffic_source(*column, found) : NULL;
        buffer_printf(
            &self->text, "%s  %-7s %-24s %s%s%s\n", heading, devices_column_name(self->resolved, *column),
            devices_cell(self->resolved, row, *column), origin, detail ? ": " : "", detail ? detail : "");
        heading = "";
    }
    if (found->maker_hosts && *found->maker_hosts)
        buffer_printf(&self->text, "  Hosts that speak for its brand: %s\n", found->maker_hosts);
}

static void add_contenders(explanation *self, const answers *found, slice key) {
    const answer *own = NULL;
    for (size_t index = 0; index < found->count; index++)
        own = slice_equal(found->devices[index].key, key) ? &found->items[index] : own;
    add_sources(self, found, key);
    buffer_add_char(&self->text, '\n');
    if (self->is_manual && own)
        buffer_printf(&self->text, "The traffic alone gives: %s.\n",
                      own->model ? own->model : answer_status_name(own->status));
    if (found->reason)
        buffer_printf(&self->text, "Why: %s\n\n", found->reason);
    buffer_printf(&self->text, found->contender_count
                                   ? "Candidates, best first:\n"
                                   : "Candidates: none; no agent holds a possible name.\n");
    for (size_t place = 0; place < MIN(found->contender_count, SHOWN_CANDIDATES); place++)
        add_contender(self, place, &found->contenders[place], own && own->model);
    if (found->contender_count == 1)
        buffer_printf(&self->text, "  There is no runner-up.\n");
    if (found->contender_count)
        buffer_printf(
            &self->text, "Jaccard is how well a name's traffic and this TAC's overlap, from 0 to 1.%s\n",
            found->contenders->slots ? "\nA slot is the text around a name in an agent, with # for a number."
                                     : "");
}

static bool add_method(explanation *self, repository *store, slice key, const tacit_options *options,
                       tacit_error **error) {
    method_settings method;
    evidence *seen = evidence_for(options);
    answers found = {0};
    bool ok =
        method_settings_read(&method, options, error) && stored_method_recall(store, &method, NULL, error) &&
        repository_keys_are_tacs(store, &method.keys_are_tacs, error) && sightings_read(store, seen, error);
    method.explain = key;
    if ((ok = ok && recognize_with_catalogs(store, seen, method, &found, error)))
        add_contenders(self, &found, key);
    answers_free(&found);
    evidence_free(seen);
    method_settings_free(&method);
    return ok;
}

typedef struct sample_agent {
    double handsets;
    uint64_t records;
    char *text;
} sample_agent;

static void add_agent(void *agents, slice text, uint64_t records, const sketch *handsets) {
    sample_agent added = {fmin(sketch_estimate(handsets), (double)records), records,
                          g_strndup(text.data, text.size)};
    g_array_append_val((GArray *)agents, added);
}

static int strongest_first(const void *left_address, const void *right_address) {
    const sample_agent *left = left_address, *right = right_address;
    if (left->handsets != right->handsets)
        return left->handsets > right->handsets ? -1 : 1;
    return left->records != right->records ? (left->records > right->records ? -1 : 1)
                                           : strcmp(left->text, right->text);
}

static bool add_agents(explanation *self, repository *store, slice key, tacit_error **error) {
    g_autoptr(GArray) agents = g_array_new(FALSE, FALSE, sizeof(sample_agent));
    bool ok = device_sightings_read(store, key, add_agent, agents, error);
    g_array_sort(agents, strongest_first);
    buffer_printf(&self->text, "\nSample agents, those of most handsets first, with ids masked as ...:\n"
                               "  handsets  records  agent\n");
    for (guint index = 0; index < agents->len; index++) {
        const sample_agent *each = &g_array_index(agents, sample_agent, index);
        if (index < SHOWN_AGENTS)
            buffer_printf(&self->text, "  %8.0f %8" PRIu64 "  %s\n",
                          fmin(each->handsets, (double)self->handsets), each->records,
                          *each->text ? g_strdelimit(each->text, "\n", ' ') : "(none)");
        g_free(each->text);
    }
    return ok;
}

static bool add_working(explanation *self, repository *store, slice key, const tacit_options *options,
                        tacit_error **error) {
    dictionary wanted = {0};
    bool ok = (dictionary_add(&wanted, key) != NO_ID || fail_memory(error)) &&
              (self->resolved = devices_load(store, &wanted, false, error));
    if (ok && self->records)
        ok = add_method(self, store, key, options, error) && add_agents(self, store, key, error);
    else if (ok)
        add_sources(self, &(answers){0}, key);
    tacit_devices_free(self->resolved);
    dictionary_free(&wanted);
    return ok;
}

bool tacit_explain(const char *tac, const tacit_options *options, tacit_writer *write, void *context,
                   tacit_error **error) {
    repository *store = repository_open(option_text(options, "db"), REPOSITORY_READ, options, error);
    g_autofree char *key = NULL;
    explanation self = {0};
    bool ok = store && repository_begin(store, error) && (key = stored_key_parse(store, tac, error)) &&
              conclusions_read(store, slice_of(key), add_answer, &self, error) &&
              (self.found || fail(error, "%s: it has never seen %s", repository_path(store), key)) &&
              add_working(&self, store, slice_of(key), options, error) &&
              (!self.text.failed || fail_memory(error)) &&
              write(context, self.text.data, self.text.size, error);
    buffer_free(&self.text);
    repository_close(store);
    return ok;
}
