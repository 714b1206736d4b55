#include "recognize/learned/explain.h"

#include <math.h>

enum { MOST_CONTENDERS = 12, MOST_SLOTS = 4, WORDS_BEFORE = 3 };

/* What all the device's agents, not only the sampled handsets', show of one contender. */
typedef struct census {
    const standing *of;
    uint64_t records;
    size_t last_row;
    struct seen_slot {
        uint64_t slot, records;
        char *text;
    } slots[MOST_SLOTS];
} census;

static void add_masked(GString *out, slice text) {
    for (size_t at = 0; at < text.size; at++) {
        bool in_number = out->len && out->str[out->len - 1] == '#';
        if (g_ascii_isdigit(text.data[at]) || (in_number && text.data[at] == '.'))
            g_string_append(out, in_number ? "" : "#");
        else
            g_string_append_c(out, text.data[at]);
    }
}

/* As "Android #; <here> Build/". */
static char *slot_text(const sentence *agent, const phrase *found) {
    if (found->cue == CUE_HINT)
        return g_strdup("Sec-CH-UA-Model: <here>");
    const word *words = agent->words;
    size_t first = found->words.first, end = found->words.end;
    size_t from = words[first - MIN(first, WORDS_BEFORE)].begin, to = words[MIN(end + 1, agent->count)].begin;
    GString *text = g_string_new(NULL);
    add_masked(text, slice_between(agent->text.data + from, agent->text.data + words[first].begin));
    g_string_append(text, "<here>");
    add_masked(text, slice_between(agent->text.data + words[end - 1].end, agent->text.data + to));
    char *valid = g_strchomp(g_utf8_make_valid(text->str, (gssize)text->len));
    g_string_free(text, true);
    return valid;
}

/* Keeps the slots with most records, roughly: a new one replaces a lesser one. */
static void count_slot(census *self, const sentence *agent, const phrase *found, uint64_t records) {
    struct seen_slot *least = self->slots;
    for (struct seen_slot *each = self->slots; each < self->slots + MOST_SLOTS; each++) {
        if (each->text && each->slot == found->slots[SLOT_BROAD]) {
            each->records += records;
            return;
        }
        least = each->records < least->records ? each : least;
    }
    if (records > least->records) {
        g_free(least->text);
        *least = (struct seen_slot){found->slots[SLOT_BROAD], records, slot_text(agent, found)};
    }
}

static void take_census(census *counts, size_t count, const vocabulary *words, const evidence_page *page,
                        size_t index) {
    reading *agent = &(reading){0};
    for (size_t row = page->starts[index]; row < page->starts[index + 1]; row++) {
        const sighting *seen = page->sightings[row];
        reading_fill(agent, page->agents[seen->agent], words);
        for (const phrase *found = agent->phrases; found < agent->phrases + agent->count; found++)
            for (census *each = counts; each < counts + count; each++) {
                if (each->of->of->hash != found->hash)
                    continue;
                each->records += each->last_row != row + 1 ? seen->records : 0;
                each->last_row = row + 1;
                count_slot(each, &agent->words, found, seen->records);
            }
    }
}

static int by_records(const void *left_address, const void *right_address) {
    const struct seen_slot *left = left_address, *right = right_address;
    if (left->records != right->records)
        return left->records > right->records ? -1 : 1;
    return g_strcmp0(left->text, right->text);
}

/* Takes the slots' texts. */
static const char *list_slots(census *self, arena *storage) {
    qsort(self->slots, MOST_SLOTS, sizeof *self->slots, by_records);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (struct seen_slot *each = self->slots; each < self->slots + MOST_SLOTS && each->text; each++) {
        if (!strstr(lines->str, each->text))
            g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", each->text);
        g_free(each->text);
    }
    return arena_copy(storage, slice_of(lines->str));
}

static char *reason_for_model(const judged *self, const char *name) {
    const profile *traffic = self->traffic;
    const candidate *best = self->found.best;
    GString *text = g_string_new(NULL);
    unsigned voters = voter_count(traffic->voters & ~traffic->stand_ins);
    if (voters)
        g_string_printf(text, "%u of %u %shandset%s showed \"%s\" where agents name a model.",
                        voter_count(best->voters & ~traffic->stand_ins), voters,
                        traffic->handsets > (float)voters + 1 ? "sampled " : "", plural(voters), name);
    else
        g_string_printf(text,
                        "Its agents have \"%s\" where agents name a model. No serial numbers tell its "
                        "handsets apart, so agents voted in their place.",
                        name);
    long others = lroundf(lore_of_name(self->known, traffic, best, self->before).devices);
    if (others > 0)
        g_string_append_printf(text, " It is also the model of %ld other TAC%s.", others, plural(others));
    unsigned shared = voter_count(self->found.shared);
    if (shared)
        g_string_append_printf(
            text, " %u of the handsets also carried other devices' traffic, and counted for less.", shared);
    return g_string_free(text, false);
}

static char *reason_for(const judged *self, const char *name) {
    switch (self->found.finding) {
    case FINDING_MODEL:
        return reason_for_model(self, name);
    case FINDING_GUESTS:
        return g_strdup(
            "Its handsets carry the traffic of computers or of several phones, as routers and hotspots "
            "do, and no name stands out as their own.");
    case FINDING_BORROWED:
        return g_strdup_printf("Too few of its handsets showed \"%s\" to tell it from a guest on a hotspot.",
                               name);
    case FINDING_CLONES:
        return g_strdup(
            "Its handsets name different models, and none has a majority: the TAC is cloned, or belongs "
            "to a module that is built into several products.");
    case FINDING_DOUBTFUL:
        return g_strdup_printf(
            "The best candidate, \"%s\", stands where agents seldom name a model, and too little "
            "else speaks for it.",
            name);
    default:
        return g_strdup("None of its agents has anything that could be a model's name.");
    }
}

bool explain_verdict(const judged *self, const standing *standings, const vocabulary *words,
                     const evidence_page *page, size_t index, answers *out) {
    const profile *traffic = self->traffic;
    census counts[MOST_CONTENDERS] = {0};
    size_t count = 0;
    for (int wants_best = 1; wants_best >= 0; wants_best--)
        for (size_t rank = 0; rank < traffic->candidate_count && count < MOST_CONTENDERS; rank++)
            if ((standings[rank].of == self->found.best) == wants_best)
                counts[count++].of = &standings[rank];
    if (!(out->contenders = arena_alloc(&out->text, MOST_CONTENDERS * sizeof *out->contenders)))
        return false;
    take_census(counts, count, words, page, index);
    bool ok = true;
    double voters = voter_count(traffic->voters);
    for (census *each = counts; each < counts + count; each++) {
        const candidate *name = each->of->of;
        bool has_handsets = traffic->voters & ~traffic->stand_ins;
        contender *added = &out->contenders[out->contender_count++];
        *added = (contender){arena_copy(&out->text, slice_of(commonest_spelling(self, name))),
                             has_handsets ? roundf(profile_handsets(traffic, name->voters)) : NAN,
                             each->records,
                             pooled_jaccard(self, name),
                             each->of->votes / voters,
                             list_slots(each, &out->text)};
        ok = ok && added->name && added->slots;
    }
    g_autofree char *reason = ok ? reason_for(self, count ? out->contenders->name : "") : NULL;
    return ok && (out->reason = arena_copy(&out->text, slice_of(reason)));
}
