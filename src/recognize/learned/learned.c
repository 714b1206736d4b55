/* The default method. Each device's evidence is boiled down to a profile once. Then, in rounds, every device
 * is judged by what is known, and what is known is learned again from the verdicts: the slots that hold
 * models (statistics.c), brands (makers.c), their hosts (maker_hosts.c) and how devices carry guests
 * (rates.c).
 *
 * Only the busiest devices, the training set, are kept in memory and learned from. The others are judged
 * once, in a second pass over the evidence. */
#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "recognize/learned/explain.h"
#include "recognize/learned/unify.h"
#include "recognize/method.h"

#include <assert.h>
#include <pthread.h>

enum {
    DEFAULT_CANDIDATES = 32,
    MOST_SIGHTINGS = 4096, /* of each kind, on one device */
    MOST_TRAINING_DEVICES = 16384,
    FEWEST_FOR_RATES = 20, /* devices: fewer would mostly confirm their own verdicts */
    MOST_ROUNDS = 5,
    DEVICES_A_STEP = 16,
};

typedef struct worker {
    profiler *profiler;
    arena kept, passing;
    candidate_score scores[MOST_CANDIDATES];
    rate_counts counts;
} worker;

typedef struct job {
    const method_settings *settings;
    answers *out;
    agent_parser parser;
    worker *workers;
    const evidence_page *page;
    pthread_mutex_t out_lock;

    uint32_t *training_ids; /* by device: its number in the training set, or NO_ID */
    size_t training_count;
    /* These are by that number. */
    uint32_t *device_numbers;
    profile *profiles;
    verdict *before, *verdicts; /* of the last round, and of this one */
    device_brand *brands;

    bool has_hosts;
    knowledge known;
    rate_counts counts;
} job;

static bool goes_on(const job *self, tacit_error **error) {
    return !self->settings->options || options_check_cancel(self->settings->options, error);
}

static int busiest_first(const void *left_address, const void *right_address, void *context) {
    uint32_t left = *(const uint32_t *)left_address, right = *(const uint32_t *)right_address;
    const device *devices = context;
    if (devices[left].records != devices[right].records)
        return devices[left].records > devices[right].records ? -1 : 1;
    return (left > right) - (left < right);
}

static void choose_training_set(job *self) {
    const answers *out = self->out;
    size_t count = 0;
    for (uint32_t number = 0; number < out->count; number++) {
        self->training_ids[number] = NO_ID;
        if (!self->settings->keys_are_tacs || !tac_is_bogus(out->devices[number].key))
            self->device_numbers[count++] = number;
    }
    qsort_r(self->device_numbers, count, sizeof *self->device_numbers, busiest_first, (void *)out->devices);
    self->training_count = MIN(count, MOST_TRAINING_DEVICES);
    for (uint32_t id = 0; id < self->training_count; id++)
        self->training_ids[self->device_numbers[id]] = id;
}

static bool start(job *self) {
    const method_settings *settings = self->settings;
    size_t most = MIN(self->out->count, MOST_TRAINING_DEVICES) + 1;
    self->workers = calloc(settings->threads, sizeof *self->workers);
    self->training_ids = malloc((self->out->count + 1) * sizeof *self->training_ids);
    self->device_numbers = malloc((self->out->count + 1) * sizeof *self->device_numbers);
    self->profiles = calloc(most, sizeof *self->profiles);
    self->before = calloc(most, sizeof *self->before);
    self->verdicts = calloc(most, sizeof *self->verdicts);
    self->brands = calloc(most, sizeof *self->brands);
    bool ok = self->workers && self->training_ids && self->device_numbers && self->profiles && self->before &&
              self->verdicts && self->brands && agent_parser_init(&self->parser, &settings->stop_words) &&
              makers_init(&self->known.brands, most);
    size_t kept = settings->candidates ? MIN(settings->candidates, MOST_CANDIDATES) : DEFAULT_CANDIDATES;
    for (size_t index = 0; ok && index < settings->threads; index++)
        ok = (self->workers[index].profiler = profiler_new(&self->parser, kept));
    if (ok)
        choose_training_set(self);
    return ok;
}

static void finish(job *self) {
    for (size_t index = 0; self->workers && index < self->settings->threads; index++) {
        profiler_free(self->workers[index].profiler);
        arena_free(&self->workers[index].kept);
        arena_free(&self->workers[index].passing);
    }
    free(self->workers);
    free(self->training_ids);
    free(self->device_numbers);
    free(self->profiles);
    free(self->before);
    free(self->verdicts);
    free(self->brands);
    statistics_free(&self->known.agents);
    makers_free(&self->known.brands);
    maker_hosts_free(self->known.hosts);
    agent_parser_free(&self->parser);
    pthread_mutex_destroy(&self->out_lock);
    g_free(self);
}

static bool visit_devices(job *self, const evidence_page *page, parallel_step *visit, tacit_error **error) {
    self->page = page;
    for (size_t index = 0; index < self->settings->threads; index++)
        profiler_turn_page(self->workers[index].profiler);
    return parallel_for(self->settings->threads, page->device_count, visit, self, error);
}

static bool profile_device(void *context, size_t index, unsigned worker_index, tacit_error **error) {
    job *self = context;
    worker *own = &self->workers[worker_index];
    uint32_t id = self->training_ids[self->page->first_device + index];
    return goes_on(self, error) &&
           (id == NO_ID || profile_make(own->profiler, self->page, index, &own->kept, &self->profiles[id]) ||
            fail_memory(error));
}

static bool profile_page(void *context, const evidence_page *page, tacit_error **error) {
    return visit_devices(context, page, profile_device, error);
}

static bool needs_second_pass(const job *self) {
    return self->training_count == MOST_TRAINING_DEVICES || self->settings->explain.size;
}

static bool bind_profiles(job *self) {
    for (size_t index = 0; !needs_second_pass(self) && index < self->settings->threads; index++)
        profiler_free(g_steal_pointer(&self->workers[index].profiler));
    for (size_t id = 0; id < self->training_count; id++)
        self->has_hosts |= self->profiles[id].hosts.handsets > 0;
    return statistics_init(&self->known.agents, self->profiles, self->training_count, needs_second_pass(self),
                           self->settings->threads) &&
           (self->known.hosts = maker_hosts_new(self->profiles, self->training_count));
}

typedef bool training_visitor(job *self, size_t id, worker *own);

typedef struct training_pass {
    job *of;
    training_visitor *visit;
} training_pass;

static bool visit_some(void *context, size_t step, unsigned worker_index, tacit_error **error) {
    const training_pass *pass = context;
    job *self = pass->of;
    for (size_t id = step * DEVICES_A_STEP; id < MIN(self->training_count, (step + 1) * DEVICES_A_STEP); id++)
        if (!pass->visit(self, id, &self->workers[worker_index]))
            return fail_memory(error);
    return goes_on(self, error);
}

static bool visit_training_set(job *self, training_visitor *visit, tacit_error **error) {
    return parallel_for(self->settings->threads, self->training_count / DEVICES_A_STEP + 1, visit_some,
                        &(training_pass){self, visit}, error);
}

static bool judge_device(job *self, size_t id, worker *own) {
    self->verdicts[id] = judge(&self->profiles[id], &self->known, &self->before[id], own->scores,
                               self->training_count >= FEWEST_FOR_RATES ? &own->counts : NULL);
    return true;
}

static bool find_brand(job *self, size_t id, worker *own G_GNUC_UNUSED) {
    const verdict *before = &self->before[id];
    found_brand brand = {0};
    if (verdict_is_clear(before))
        brand =
            makers_brand(&self->known.brands, &self->known.agents, &self->profiles[id], before->best, before);
    self->brands[id] = (device_brand){brand.name, brand.source >= BRAND_FROM_NAME};
    return true;
}

static void add_catalog_brands(job *self) {
    const method_settings *settings = self->settings;
    for (size_t id = 0; settings->catalog_brand && id < self->training_count; id++) {
        const verdict *before = &self->before[id];
        const char *model =
            verdict_is_clear(before)
                ? commonest_spelling(&self->known.agents, &self->profiles[id], before->best, before)
                : "";
        slice key = self->out->devices[self->device_numbers[id]].key;
        const char *brand = self->brands[id].name.size
                                ? NULL
                                : settings->catalog_brand(settings->catalog, key, slice_of(model));
        if (brand)
            self->brands[id].name = slice_of(brand);
    }
}

/* Brands affect verdicts only through hosts, so without those they wait for the last round. */
static bool learn(job *self, tacit_error **error) {
    knowledge *known = &self->known;
    statistics_learn(&known->agents, self->profiles, self->before, self->training_count);
    memset(&self->counts, 0, sizeof self->counts);
    for (size_t index = 0; index < self->settings->threads; index++)
        rate_counts_absorb(&self->counts, &self->workers[index].counts);
    rates_estimate(&known->rates, &self->counts);
    if (!self->has_hosts)
        return true;
    makers_learn(&known->brands, &known->agents, self->profiles, self->before, self->training_count);
    if (!visit_training_set(self, find_brand, error))
        return false;
    add_catalog_brands(self);
    return maker_hosts_learn(known->hosts, self->profiles, self->before, self->brands,
                             self->training_count) ||
           fail_memory(error);
}

/* A few close calls may flip for ever. Hosts take a round to be learned, and their rates another. */
static bool is_settled(const job *self) {
    size_t changed = 0;
    for (size_t id = 0; id < self->training_count; id++) {
        const verdict *now = &self->verdicts[id], *before = &self->before[id];
        changed += verdict_is_clear(now) != verdict_is_clear(before) ||
                   (verdict_is_clear(now) && now->best != before->best);
    }
    return changed <= self->training_count / 500 && (!self->has_hosts || self->out->rounds > 3);
}

static bool run_rounds(job *self, tacit_error **error) {
    for (self->out->rounds = 1;; self->out->rounds++) {
        if (!learn(self, error) || !visit_training_set(self, judge_device, error))
            return false;
        if (self->out->rounds == MOST_ROUNDS || is_settled(self))
            break;
        memcpy(self->before, self->verdicts, self->training_count * sizeof *self->before);
    }
    if (!self->has_hosts)
        makers_learn(&self->known.brands, &self->known.agents, self->profiles, self->before,
                     self->training_count);
    return true;
}

/* Call it with the lock. */
static bool keep_answer(answers *out, size_t number, const description *made) {
    answer *kept = &out->items[number];
    *kept = made->said;
    const char **texts[] = {&kept->model, &kept->brand, &kept->os, &kept->runner_up, &kept->reason};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        if (*texts[index] && !(*texts[index] = arena_copy(&out->text, slice_of(*texts[index]))))
            return false;
    return true;
}

static bool answer_device(job *self, size_t id, worker *own G_GNUC_UNUSED) {
    description made;
    describe(&(judged){&self->profiles[id], &self->known, &self->before[id], self->verdicts[id]}, &made);
    pthread_mutex_lock(&self->out_lock);
    bool ok = keep_answer(self->out, self->device_numbers[id], &made);
    pthread_mutex_unlock(&self->out_lock);
    return ok;
}

/* Answers a device outside the training set, and explains the one that was asked about. */
static bool revisit_device(void *context, size_t index, unsigned worker_index, tacit_error **error) {
    job *self = context;
    worker *own = &self->workers[worker_index];
    size_t number = self->page->first_device + index;
    uint32_t id = self->training_ids[number];
    bool is_asked =
        self->settings->explain.size && slice_equal(self->page->devices[index].key, self->settings->explain);
    if (id != NO_ID && !is_asked)
        return true;
    profile passing;
    judged this = {&passing, &self->known, NULL, {0}};
    if (id == NO_ID) {
        arena_clear(&own->passing);
        if (!profile_make(own->profiler, self->page, index, &own->passing, &passing))
            return fail_memory(error);
        statistics_bind(&self->known.agents, &passing);
        maker_hosts_bind(self->known.hosts, &passing);
    } else {
        this = (judged){&self->profiles[id], &self->known, &self->before[id], {0}};
    }
    this.found = judge(this.traffic, this.known, this.before, own->scores, NULL);
    assert(id == NO_ID || this.found.best == self->verdicts[id].best);
    description made;
    describe(&this, &made);
    pthread_mutex_lock(&self->out_lock);
    bool ok = keep_answer(self->out, number, &made) &&
              (!is_asked || explain_verdict(&this, own->scores, &self->parser, self->page, index, self->out));
    if (is_asked) {
        self->out->reason = self->out->items[number].reason;
        self->out->sources = made.sources;
    }
    pthread_mutex_unlock(&self->out_lock);
    return (ok || fail_memory(error)) && goes_on(self, error);
}

static bool revisit_page(void *context, const evidence_page *page, tacit_error **error) {
    return visit_devices(context, page, revisit_device, error);
}

bool recognize_learned(evidence *seen, const method_settings *settings, answers *out, tacit_error **error) {
    job *self = g_new0(job, 1);
    self->settings = settings;
    self->out = out;
    pthread_mutex_init(&self->out_lock, NULL);
    bool ok = (start(self) || fail_memory(error)) &&
              evidence_read_strongest(seen, MOST_SIGHTINGS, settings->threads, profile_page, self, error) &&
              (bind_profiles(self) || fail_memory(error)) && run_rounds(self, error) &&
              visit_training_set(self, answer_device, error);
    if (ok && needs_second_pass(self))
        ok = evidence_read(seen, MOST_SIGHTINGS, settings->threads, revisit_page, self, error);
    finish(self);
    return ok && (unify_answers(out) || fail_memory(error));
}
