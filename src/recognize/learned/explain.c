#include "recognize/learned/explain.h"

#include <math.h>

enum { MOST_CONTENDERS = 12, MOST_SLOTS = 4, WORDS_BEFORE = 3, MOST_HOSTS = 5 };

/* What all the device's agents, not only the sampled handsets', show of one contender. */
typedef struct name_count {
    const candidate_score *of;
    uint64_t records;
    handset_set handsets;
    const sighting *last_row;
    struct seen_slot {
        uint64_t slot, records;
        char *text;
    } slots[MOST_SLOTS];
} name_count;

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
static char *slot_text(const word_list *agent, const phrase *found) {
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
static void count_slot(name_count *self, const word_list *agent, const phrase *found, uint64_t records) {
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

/* False when out of memory. */
static bool count_names(name_count *counts, size_t count, const agent_parser *parser, sighting_list rows,
                        evidence_kind kind) {
    parsed_agent *agent = &(parsed_agent){0};
    for (const sighting *const *row = rows.items; row < rows.items + rows.count; row++) {
        (kind == EVIDENCE_HINT ? hint_parse : agent_parse)(agent, rows.texts[(*row)->text], parser);
        for (const phrase *found = agent->phrases; found < agent->phrases + agent->count; found++)
            for (name_count *each = counts; each < counts + count; each++) {
                if (each->of->of->hash != found->hash)
                    continue;
                each->records += each->last_row != *row ? (*row)->records : 0;
                each->last_row = *row;
                count_slot(each, &agent->words, found, (*row)->records);
                if (!handset_set_merge(&each->handsets, &(*row)->shown_by))
                    return false;
            }
    }
    return true;
}

static int by_records(const void *left_address, const void *right_address) {
    const struct seen_slot *left = left_address, *right = right_address;
    if (left->records != right->records)
        return left->records > right->records ? -1 : 1;
    return g_strcmp0(left->text, right->text);
}

/* Takes the slots' texts. */
static const char *list_slots(name_count *self, arena *storage) {
    qsort(self->slots, MOST_SLOTS, sizeof *self->slots, by_records);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (struct seen_slot *each = self->slots; each < self->slots + MOST_SLOTS && each->text; each++) {
        if (!strstr(lines->str, each->text))
            g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", each->text);
        g_free(each->text);
    }
    return arena_copy(storage, slice_of(lines->str));
}

static int by_handsets(const void *left_address, const void *right_address, void *texts) {
    const sighting *left = *(const sighting *const *)left_address,
                   *right = *(const sighting *const *)right_address;
    double lead = sighting_handsets(left) - sighting_handsets(right);
    return lead != 0 ? (lead < 0) - (lead > 0)
                     : slice_compare(((slice *)texts)[left->text], ((slice *)texts)[right->text]);
}

static const char *list_maker_hosts(const judged *self, sighting_list hosts, arena *storage) {
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (const sighting *const *row = hosts.items; row < hosts.items + hosts.count; row++)
        if (self->found.host_brand_chance >= priors.inferred_brand &&
            maker_hosts_has(self->known->hosts, self->found.host_brand, hosts.texts[(*row)->text]))
            g_ptr_array_add(own, (void *)*row);
    g_ptr_array_sort_with_data(own, by_handsets, (void *)hosts.texts);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t place = 0; place < MIN(own->len, MOST_HOSTS); place++) {
        slice host = hosts.texts[((const sighting *)own->pdata[place])->text];
        g_string_append_printf(names, "%s%.*s", place ? ", " : "", (int)host.size, host.data);
    }
    return arena_copy(storage, slice_of(names->str));
}

/* The verdict's two choices lead, and the rest follow by their votes. */
static size_t choose_contenders(const judged *self, const candidate_score *scores, name_count *counts) {
    size_t count = 0;
    for (int rank = 0; rank < 3; rank++)
        for (const candidate_score *each = scores; each < scores + self->traffic->candidate_count; each++) {
            int own_rank = each->of == self->found.best ? 0 : each->of == self->found.runner_up ? 1 : 2;
            if (own_rank == rank && count < MOST_CONTENDERS)
                counts[count++].of = each;
        }
    return count;
}

bool explain_verdict(const judged *self, const candidate_score *scores, const agent_parser *parser,
                     const evidence_page *page, size_t index, answers *out) {
    const profile *traffic = self->traffic;
    name_count counts[MOST_CONTENDERS] = {0};
    size_t count = choose_contenders(self, scores, counts);
    if (!(out->contenders = arena_alloc(&out->text, MOST_CONTENDERS * sizeof *out->contenders)))
        return false;
    bool ok = true;
    for (evidence_kind kind = EVIDENCE_AGENT; kind <= EVIDENCE_HINT; kind++)
        ok = ok && count_names(counts, count, parser, page_sightings(page, index, kind), kind);
    for (name_count *each = counts; each < counts + count; each++) {
        const candidate *name = each->of->of;
        contender *added = &out->contenders[out->contender_count++];
        const char *spelling = commonest_spelling(&self->known->agents, traffic, name, self->before);
        *added = (contender){
            arena_copy(&out->text, slice_of(spelling)),
            each->handsets.size ? (double)MIN(handset_set_estimate(&each->handsets), each->records) : NAN,
            each->records,
            pooled_jaccard(self, name),
            each->of->votes / (float)voter_count(traffic->voters | traffic->witnesses),
            list_slots(each, &out->text)};
        handset_set_free(&each->handsets);
        ok = ok && added->name && added->slots;
    }
    return ok && (out->maker_hosts =
                      list_maker_hosts(self, page_sightings(page, index, EVIDENCE_HOST), &out->text));
}
