/* The published method: count keywords, keep each device's most frequent, and take the highest coefficient.
 */
#include "recognize/jaccard.h"

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "recognize/keywords.h"
#include "recognize/method.h"

#include <math.h>

/* One worker's sums, by keyword id. */
typedef struct sums {
    uint64_t *together, *totals;
    uint32_t *touched;
} sums;

/* One device's count of the keyword that the spill is giving. */
typedef struct share {
    uint32_t device;
    uint64_t together;
} share;

typedef struct job {
    const evidence *seen;
    const method_settings *settings;
    size_t kept;
    answers *out;
    jaccard_shortlist *lists;

    const evidence_page *page;
    keyword_index index;
    sums *workers;

    /* Where evidence spilled, so do the counts, and they come back keyword by keyword. */
    spill *counts;
    buffer word;
    share *shares;
    size_t share_count, share_capacity;
} job;

bool jaccard_offer(jaccard_shortlist *list, size_t kept, jaccard_candidate candidate) {
    if (list->count == kept && !jaccard_more_frequent(&candidate, &list->items[kept - 1]))
        return true;
    if (list->count == kept)
        free((void *)list->items[--list->count].word.data);
    if (!RESERVE(list->items, list->capacity, list->count + 1) ||
        !(candidate.word.data = strndup(candidate.word.data, candidate.word.size)))
        return false;
    size_t place = list->count++;
    for (; place && jaccard_more_frequent(&candidate, &list->items[place - 1]); place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = candidate;
    return true;
}

void jaccard_shortlist_free(jaccard_shortlist *list) {
    for (size_t index = 0; index < list->count; index++)
        free((void *)list->items[index].word.data);
    free(list->items);
    *list = (jaccard_shortlist){0};
}

/* A count below which no keyword is among the `kept` most frequent, found without a look at any text. */
static uint64_t least_kept(const sums *own, size_t touched, size_t kept) {
    uint64_t largest[JACCARD_CANDIDATES] = {0};
    for (size_t index = 0; kept <= JACCARD_CANDIDATES && index < touched; index++) {
        uint64_t count = own->together[own->touched[index]];
        for (size_t place = 0; count > largest[JACCARD_CANDIDATES - 1] && place < JACCARD_CANDIDATES;
             place++) {
            uint64_t smaller = MIN(count, largest[place]);
            largest[place] = MAX(count, largest[place]);
            count = smaller;
        }
    }
    return largest[JACCARD_CANDIDATES - 1];
}

static bool count_device(void *context, size_t index, unsigned worker, tacit_error **error) {
    job *self = context;
    const evidence_page *page = self->page;
    sums *own = &self->workers[worker];
    if (self->settings->options && !options_check_cancel(self->settings->options, error))
        return false;
    sighting_list agents = page_sightings(page, index, EVIDENCE_AGENT);
    uint32_t *const *lists = self->index.lists, *touched = own->touched;
    uint64_t *together = own->together;
    for (size_t row = 0; row < agents.count; row++) {
        /* An agent's list is two waits for memory away. */
        __builtin_prefetch(&lists[agents.items[MIN(row + 16, agents.count - 1)]->text]);
        __builtin_prefetch(lists[agents.items[MIN(row + 8, agents.count - 1)]->text]);
        const uint32_t *list = lists[agents.items[row]->text];
        const uint64_t records = agents.items[row]->records;
        for (const uint32_t *id = list + 1, *end = id + list[0]; id < end; id++) {
            *touched = *id;
            touched += !together[*id];
            together[*id] += records;
        }
    }
    uint32_t number = (uint32_t)(page->first_device + index);
    uint64_t least = self->counts ? 0 : least_kept(own, (size_t)(touched - own->touched), self->kept);
    for (const uint32_t *id = own->touched; id < touched; id++) {
        uint64_t count = together[*id];
        own->totals[*id] += count;
        together[*id] = 0;
        if (count < least)
            continue;
        jaccard_candidate candidate = {self->index.words.texts[*id], count, 0};
        spill_row row = {candidate.word, {(const char *)&number, sizeof number}, count, {0}};
        if (self->counts ? !spill_add(self->counts, &row, error)
                         : !jaccard_offer(&self->lists[number], self->kept, candidate))
            return fail_memory(error);
    }
    return true;
}

static void add_totals(job *self, unsigned threads) {
    for (jaccard_shortlist *list = self->lists; list < self->lists + self->out->count; list++)
        for (jaccard_candidate *each = list->items; each < list->items + list->count; each++) {
            uint32_t id = dictionary_find(&self->index.words, each->word);
            for (unsigned worker = 0; worker < threads; worker++)
                each->total += self->workers[worker].totals[id];
        }
}

static bool count_page(void *context, const evidence_page *page, tacit_error **error) {
    job *self = context;
    if (!page->is_whole && !self->counts && !(self->counts = evidence_open_spill(self->seen, error)))
        return false;
    unsigned threads = page->is_whole ? self->settings->threads : 1;
    self->page = page;
    self->workers = g_new0(sums, threads);
    bool ok =
        keyword_index_build(&self->index, page, &self->settings->stop_words, self->settings->threads, error);
    size_t words = self->index.words.count + 1;
    for (sums *own = self->workers; ok && own < self->workers + threads; own++) {
        *own = (sums){calloc(words, sizeof(uint64_t)), calloc(words, sizeof(uint64_t)),
                      calloc(words, sizeof(uint32_t))};
        ok = (own->together && own->totals && own->touched) || fail_memory(error);
    }
    ok = ok && parallel_for(threads, page->device_count, count_device, self, error);
    if (ok && page->is_whole)
        add_totals(self, threads);
    for (sums *own = self->workers; own < self->workers + threads; own++) {
        free(own->together);
        free(own->totals);
        free(own->touched);
    }
    g_free(self->workers);
    keyword_index_free(&self->index);
    return ok;
}

static bool offer_shares(job *self, tacit_error **error) {
    uint64_t total = 0;
    for (size_t index = 0; index < self->share_count; index++)
        total += self->shares[index].together;
    for (; self->share_count; self->share_count--) {
        share last = self->shares[self->share_count - 1];
        if (!jaccard_offer(&self->lists[last.device], self->kept,
                           (jaccard_candidate){buffer_text(&self->word), last.together, total}))
            return fail_memory(error);
    }
    return true;
}

static bool take_count(void *context, const spill_row *row, tacit_error **error) {
    job *self = context;
    if (!slice_equal(row->major, buffer_text(&self->word))) {
        if (!offer_shares(self, error))
            return false;
        self->word.size = 0;
        buffer_add(&self->word, row->major);
    }
    if (self->word.failed || !RESERVE(self->shares, self->share_capacity, self->share_count + 1))
        return fail_memory(error);
    uint32_t number;
    memcpy(&number, row->minor.data, sizeof number);
    if (!self->share_count || self->shares[self->share_count - 1].device != number)
        self->shares[self->share_count++] = (share){number, 0};
    self->shares[self->share_count - 1].together += row->count;
    return true;
}

static int by_coefficient(const void *left, const void *right, void *records) {
    return jaccard_wins(right, left, *(uint64_t *)records) - jaccard_wins(left, right, *(uint64_t *)records);
}

static bool explain(answers *out, const jaccard_shortlist *list, uint64_t records) {
    out->reason = "Of its most frequent keywords, this one has the highest Jaccard coefficient.";
    if (!(out->contenders = arena_alloc(&out->text, list->count * sizeof *out->contenders)))
        return false;
    for (const jaccard_candidate *each = list->items; each < list->items + list->count; each++) {
        double coefficient = jaccard_coefficient(each, records);
        const char *name = arena_copy(&out->text, each->word);
        if (!name)
            return false;
        out->contenders[out->contender_count++] =
            (contender){name, NAN, each->together, coefficient, coefficient, NULL};
    }
    return true;
}

static bool choose(job *self, size_t number) {
    answers *out = self->out;
    jaccard_shortlist *list = &self->lists[number];
    uint64_t records = out->devices[number].records;
    if (!list->count)
        return true;
    qsort_r(list->items, list->count, sizeof *list->items, by_coefficient, &records);
    answer *chosen = &out->items[number];
    chosen->status = STATUS_MODEL;
    chosen->jaccard = jaccard_coefficient(list->items, records);
    chosen->model = arena_copy(&out->text, list->items->word);
    return chosen->model &&
           (!slice_equal(out->devices[number].key, self->settings->explain) || explain(out, list, records));
}

bool recognize_jaccard(evidence *seen, const method_settings *settings, answers *out, tacit_error **error) {
    job self = {.seen = seen,
                .settings = settings,
                .kept = settings->candidates ? settings->candidates : JACCARD_CANDIDATES,
                .out = out,
                .lists = calloc(out->count + 1, sizeof(jaccard_shortlist))};
    if (!self.lists)
        return fail_memory(error);
    out->rounds = 1;
    bool ok =
        evidence_read_unordered(seen, count_page, &self, error) &&
        (!self.counts || (spill_read(self.counts, take_count, &self, error) && offer_shares(&self, error)));
    for (size_t number = 0; number < out->count; number++) {
        ok = ok && (choose(&self, number) || fail_memory(error));
        jaccard_shortlist_free(&self.lists[number]);
    }
    free(self.lists);
    free(self.shares);
    buffer_free(&self.word);
    spill_free(self.counts);
    return ok;
}
