/* Recent traffic is measured in handsets, not in time, so that a quiet device is judged on as much evidence
 * as a busy one. Whole stages are kept, newest first, until they hold enough handsets. In a vote, each
 * handset counts once, and the handsets' sketches are cut at a common limit, which makes them a fair sample.
 */
#include "recognize/recent/recent_traffic.h"

/* Enough is so many visits, a visit being one handset in one stage, from so many different handsets. */
enum { ENOUGH_VISITS = 24, ENOUGH_HANDSETS = 12, MOST_SIGHTINGS = 96 };

bool recent_traffic_add(recent_traffic *self, uint64_t until, evidence_kind kind, slice agent,
                        const sighting *seen, bool is_doubtful) {
    recent_sighting *added = malloc(sizeof *added + agent.size);
    if (!added)
        return false;
    *added =
        (recent_sighting){until, seen->records, sketch_of(&seen->shown_by), kind, is_doubtful, agent.size};
    memcpy(added->agent, agent.data, agent.size);
    g_queue_push_head(&self->all, added);
    self->bytes += sizeof *added + sizeof(GList) + agent.size;
    return true;
}

static void keep_newest(recent_traffic *self, guint count) {
    while (self->all.length > count) {
        recent_sighting *oldest = g_queue_pop_tail(&self->all);
        self->bytes -= sizeof *oldest + sizeof(GList) + oldest->size;
        free(oldest);
    }
}

static uint64_t until_of(const GList *link) {
    return ((const recent_sighting *)link->data)->until;
}

void recent_traffic_trim(recent_traffic *self, uint64_t evicted) {
    sketch everyone, stage;
    sketch_clear(&everyone);
    uint64_t visits = 0, nameless_records = 0;
    guint kept = 0;
    for (const GList *link = self->all.head; link && until_of(link) > evicted && kept < MOST_SIGHTINGS;) {
        sketch_clear(&stage);
        for (uint64_t until = until_of(link); link && until_of(link) == until; link = link->next, kept++) {
            const recent_sighting *each = link->data;
            sketch_merge(&stage, &each->handsets);
            nameless_records += sketch_size(&each->handsets) ? 0 : each->records;
        }
        sketch_merge(&everyone, &stage);
        visits += sketch_size(&stage);
        if ((visits >= ENOUGH_VISITS && sketch_size(&everyone) >= ENOUGH_HANDSETS) ||
            nameless_records / RECORDS_A_HANDSET >= ENOUGH_VISITS)
            break;
    }
    keep_newest(self, kept);
}

void recent_traffic_free(recent_traffic *self) {
    keep_newest(self, 0);
}

static bool is_in_name(char byte) {
    return g_ascii_isalnum(byte) || byte == '+' || byte & 0x80;
}

static slice after_gap(slice text) {
    while (text.size && !is_in_name(text.data[0]))
        text = slice_from(text, slice_starts(text, SLICE("%20")) ? 3 : 1);
    return text;
}

static name_showing starts_with_name(slice text, slice name) {
    for (; (name = after_gap(name)).size; name = slice_from(name, 1), text = slice_from(text, 1))
        if (!(text = after_gap(text)).size || g_ascii_tolower(text.data[0]) != g_ascii_tolower(name.data[0]))
            return NAME_ABSENT;
    if (text.size && is_in_name(text.data[0]))
        return NAME_ABSENT;
    bool goes_on = text.size > 1 && strchr(" _-", text.data[0]) && is_in_name(text.data[1]) &&
                   !slice_starts_nocase(text, SLICE(" Build"));
    return goes_on ? NAME_MAY_GO_ON : NAME_WHOLE;
}

name_showing agent_shows(slice agent, const char *name) {
    slice wanted = after_gap(slice_of(name));
    name_showing best = NAME_ABSENT;
    for (size_t at = 0; wanted.size && at < agent.size && best != NAME_WHOLE; at++)
        if ((agent.data[at] | 0x20) == (wanted.data[0] | 0x20) && !(at && is_in_name(agent.data[at - 1]))) {
            name_showing here = starts_with_name(slice_from(agent, at), wanted);
            best = MAX(best, here);
        }
    return best;
}

side agent_side(slice agent, const char *model, const char *rival) {
    bool shows_rival = !rival || agent_shows(agent, rival);
    bool rival_is_longer = rival && shows_rival && agent_shows(slice_of(rival), model);
    return !rival_is_longer && agent_shows(agent, model) ? SIDE_MODEL
           : shows_rival                                 ? SIDE_RIVAL
                                                         : SIDE_NEITHER;
}

typedef struct vote {
    handset_code handset;
    side chosen;
    uint64_t until;
} vote;

static void cast(GArray *votes, vote added) {
    for (guint index = 0; index < votes->len; index++) {
        vote *each = &g_array_index(votes, vote, index);
        if (each->handset != added.handset)
            continue;
        if (each->until == added.until && added.chosen == SIDE_MODEL)
            each->chosen = SIDE_MODEL;
        return;
    }
    g_array_append_val(votes, added);
}

vote_count recent_traffic_vote(const recent_traffic *self, const char *model, const char *rival,
                               uint64_t until) {
    vote_count result = {0};
    g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(vote));
    /* A full sketch holds the smallest codes, so every sketch is complete up to the smallest such limit. */
    handset_code limit = NO_HANDSET;
    for (const GList *link = self->all.head; link; link = link->next) {
        const recent_sighting *each = link->data;
        side chosen = agent_side((slice){each->agent, each->size}, model, rival);
        if (chosen == SIDE_NEITHER)
            continue;
        size_t codes = sketch_size(&each->handsets);
        result.records[chosen] += each->records;
        result.earlier_records[chosen] += each->until < until ? each->records : 0;
        result.handsets[chosen] += codes ? 0 : (double)each->records / RECORDS_A_HANDSET;
        limit = MIN(limit, each->handsets.codes[SKETCH_SIZE - 1]);
        for (size_t index = 0; index < codes && each->handsets.codes[index] <= limit; index++)
            cast(votes, (vote){each->handsets.codes[index], chosen, each->until});
    }
    for (guint index = 0; index < votes->len; index++)
        result.handsets[g_array_index(votes, vote, index).chosen] +=
            g_array_index(votes, vote, index).handset <= limit;
    return result;
}
