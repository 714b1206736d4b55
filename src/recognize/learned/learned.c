/* The default method: profile each device, then judge them all and learn from the clear ones, in rounds. */
#include "base/error.h"
#include "base/parallel.h"
#include "recognize/learned/assure.h"
#include "recognize/learned/explain.h"
#include "recognize/learned/unify.h"
#include "recognize/method.h"

#include <pthread.h>

enum {
    DEFAULT_CANDIDATES = 64,
    MOST_AGENTS = 4096,    /* of one device */
    MOST_TEACHERS = 16384, /* the busiest devices teach; the rest only learn from them */
    MOST_ROUNDS = 5,
    DEVICES_A_STEP = 16,
};

typedef struct worker {
    profiler *profiler;
    arena kept, passing;
    standing standings[MOST_CANDIDATES];
} worker;

typedef struct job {
    const method_settings *settings;
    answers *out;
    vocabulary words;
    worker *workers;
    const evidence_page *page;
    pthread_mutex_t out_lock;

    uint32_t *seats; /* by device: its number among the teachers, or NO_ID */
    size_t teachers;
    profile *profiles; /* by teacher, as are the verdicts of the last round and of this one */
    verdict *before, *verdicts;
    lore known;
    makers brands;
} job;

static int busiest_first(const void *left_address, const void *right_address, void *context) {
    uint32_t left = *(const uint32_t *)left_address, right = *(const uint32_t *)right_address;
    const device *devices = context;
    if (devices[left].records != devices[right].records)
        return devices[left].records > devices[right].records ? -1 : 1;
    return (left > right) - (left < right);
}

static bool seat_teachers(job *self) {
    const answers *out = self->out;
    uint32_t *order = malloc((out->count + 1) * sizeof *order);
    if (!order)
        return false;
    size_t count = 0;
    for (uint32_t number = 0; number < out->count; number++) {
        self->seats[number] = NO_ID;
        if (!self->settings->keys_are_tacs || !tac_is_bogus(out->devices[number].key))
            order[count++] = number;
    }
    qsort_r(order, count, sizeof *order, busiest_first, (void *)out->devices);
    for (; self->teachers < MIN(count, MOST_TEACHERS); self->teachers++)
        self->seats[order[self->teachers]] = (uint32_t)self->teachers;
    free(order);
    return true;
}

static bool start(job *self) {
    const method_settings *settings = self->settings;
    size_t most = MIN(self->out->count, MOST_TEACHERS) + 1;
    self->workers = calloc(settings->threads, sizeof *self->workers);
    self->seats = malloc((self->out->count + 1) * sizeof *self->seats);
    self->profiles = calloc(most, sizeof *self->profiles);
    self->before = calloc(most, sizeof *self->before);
    self->verdicts = calloc(most, sizeof *self->verdicts);
    bool ok = self->workers && self->seats && self->profiles && self->before && self->verdicts &&
              vocabulary_init(&self->words, &settings->stop_words) && seat_teachers(self);
    size_t kept = settings->candidates ? MIN(settings->candidates, MOST_CANDIDATES) : DEFAULT_CANDIDATES;
    for (size_t index = 0; ok && index < settings->threads; index++)
        ok = (self->workers[index].profiler = profiler_new(&self->words, kept));
    return ok;
}

static void finish(job *self) {
    for (size_t index = 0; self->workers && index < self->settings->threads; index++) {
        profiler_free(self->workers[index].profiler);
        arena_free(&self->workers[index].kept);
        arena_free(&self->workers[index].passing);
    }
    free(self->workers);
    free(self->seats);
    free(self->profiles);
    free(self->before);
    free(self->verdicts);
    lore_free(&self->known);
    makers_free(&self->brands);
    vocabulary_free(&self->words);
    pthread_mutex_destroy(&self->out_lock);
}

static void turn_page(job *self, const evidence_page *page) {
    self->page = page;
    for (size_t index = 0; index < self->settings->threads; index++)
        profiler_turn_page(self->workers[index].profiler);
}

static bool profile_teacher(void *context, size_t index, unsigned worker_index, tacit_error **error) {
    job *self = context;
    worker *own = &self->workers[worker_index];
    uint32_t seat = self->seats[self->page->first_device + index];
    return seat == NO_ID ||
           profile_make(own->profiler, self->page, index, &own->kept, &self->profiles[seat]) ||
           fail_memory(error);
}

static bool profile_teachers(void *context, const evidence_page *page, tacit_error **error) {
    job *self = context;
    turn_page(self, page);
    return parallel_for(self->settings->threads, page->device_count, profile_teacher, self, error);
}

static bool judge_teachers(void *context, size_t step, unsigned worker_index,
                           tacit_error **error G_GNUC_UNUSED) {
    job *self = context;
    for (size_t seat = step * DEVICES_A_STEP; seat < MIN(self->teachers, (step + 1) * DEVICES_A_STEP); seat++)
        self->verdicts[seat] = judge(&self->profiles[seat], &self->known, &self->before[seat],
                                     self->workers[worker_index].standings);
    return true;
}

/* A few close calls may flip for ever. */
static bool is_settled(const job *self) {
    size_t changed = 0;
    for (size_t seat = 0; seat < self->teachers; seat++) {
        const verdict *now = &self->verdicts[seat], *before = &self->before[seat];
        changed += verdict_is_clear(now) != verdict_is_clear(before) ||
                   (verdict_is_clear(now) && now->best != before->best);
    }
    return changed <= self->teachers / 1000;
}

static void run_rounds(job *self) {
    for (self->out->rounds = 1;; self->out->rounds++) {
        lore_learn(&self->known, self->profiles, self->before, self->teachers);
        parallel_for(self->settings->threads, self->teachers / DEVICES_A_STEP + 1, judge_teachers, self,
                     NULL);
        if (self->out->rounds == MOST_ROUNDS || is_settled(self))
            return;
        memcpy(self->before, self->verdicts, self->teachers * sizeof *self->before);
    }
}

static bool answer_teachers(job *self) {
    bool ok = makers_learn(&self->brands, &self->known, self->profiles, self->verdicts, self->before,
                           self->teachers);
    for (size_t number = 0; ok && number < self->out->count; number++) {
        uint32_t seat = self->seats[number];
        ok = seat == NO_ID || describe(&(judged){&self->profiles[seat], &self->known, &self->before[seat],
                                                 self->verdicts[seat]},
                                       &self->brands, &self->out->text, &self->out->items[number]);
    }
    return ok;
}

/* Answers a device that did not teach, and explains the one that was asked about. */
static bool revisit_device(void *context, size_t index, unsigned worker_index, tacit_error **error) {
    job *self = context;
    worker *own = &self->workers[worker_index];
    size_t number = self->page->first_device + index;
    uint32_t seat = self->seats[number];
    bool is_asked =
        self->settings->explain.size && slice_equal(self->page->devices[index].key, self->settings->explain);
    if (seat != NO_ID && !is_asked)
        return true;
    profile pupil;
    judged this = {&pupil, &self->known, NULL, {0}};
    if (seat == NO_ID) {
        arena_clear(&own->passing);
        if (!profile_make(own->profiler, self->page, index, &own->passing, &pupil))
            return fail_memory(error);
        lore_bind(&self->known, &pupil);
    } else {
        this = (judged){&self->profiles[seat], &self->known, &self->before[seat], {0}};
    }
    this.found = judge(this.traffic, this.known, this.before, own->standings);
    pthread_mutex_lock(&self->out_lock);
    bool ok =
        describe(&this, &self->brands, &self->out->text, &self->out->items[number]) &&
        (!is_asked || explain_verdict(&this, own->standings, &self->words, self->page, index, self->out));
    pthread_mutex_unlock(&self->out_lock);
    return ok || fail_memory(error);
}

static bool revisit_page(void *context, const evidence_page *page, tacit_error **error) {
    job *self = context;
    turn_page(self, page);
    return parallel_for(self->settings->threads, page->device_count, revisit_device, self, error);
}

bool recognize_learned(evidence *seen, const method_settings *settings, answers *out, tacit_error **error) {
    job self = {.settings = settings, .out = out};
    pthread_mutex_init(&self.out_lock, NULL);
    bool ok = (start(&self) || fail_memory(error)) &&
              evidence_read(seen, MOST_AGENTS, settings->threads, profile_teachers, &self, error) &&
              (lore_init(&self.known, self.profiles, self.teachers, settings->threads) || fail_memory(error));
    if (ok)
        run_rounds(&self);
    ok = ok && (answer_teachers(&self) || fail_memory(error));
    if (ok && (self.teachers == MOST_TEACHERS || settings->explain.size))
        ok = evidence_read(seen, MOST_AGENTS, settings->threads, revisit_page, &self, error);
    finish(&self);
    assure_answers(out);
    return ok && (unify_answers(out) || fail_memory(error));
}
