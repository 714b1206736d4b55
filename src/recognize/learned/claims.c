/* A handset's vote for a name is the chance that one of the slots in which it showed the name holds a model.
 * One agent yields many candidates: the model, its parts, the board's name. So, best first, each candidate
 * either joins a better one that came in the same agents, or starts a claim of its own. */
#include "recognize/learned/claims.h"

#include "base/sort.h"

#include <assert.h>
#include <math.h>

static float scale_odds(float chance, float factor) {
    return chance * factor / (chance * factor + 1 - chance);
}

/* The Jaccard coefficient speaks for a name in any slot: several handsets here show it, and few elsewhere. */
static float exclusiveness(const profile *traffic, const candidate *name, const name_statistics *others,
                           float other_devices) {
    float voters = (float)voter_count(name->voters & ~traffic->masked);
    if (voters < 2 || other_devices < 1)
        return 0;
    float coverage =
        (float)voter_count(name->voters) / (float)voter_count(traffic->voters | traffic->witnesses);
    float absence = MAX(0, 1 - 3 * (others->spread - others->devices) / (other_devices + 2));
    return coverage * (voters - 1) / voters * other_devices / (other_devices + 1) * absence * absence /
           (1 + others->strays);
}

static candidate_score weigh(const profile *traffic, const agent_statistics *known, const verdict *before,
                             const candidate *name) {
    name_statistics others = statistics_of_name(known, traffic, name, before);
    /* A model that is a guest on many devices is popular, and so has devices of its own. */
    bool is_homeless = others.devices < 0.5F && known->has_models;
    float against = others.strays + (is_homeless ? fmaxf(0, others.spread - priors.homeless_spread) : 0);
    float gain =
        MAX(priors.least_trust, (1 + priors.name_gain * others.devices) / (1 + others.devices + against));
    gain *= 1 + priors.exclusive_gain * exclusiveness(traffic, name, &others, known->devices - 1);
    float doubts[MOST_VOTERS], best = 0, doubt = 1;
    for (voter_set rest = name->voters; rest; rest &= rest - 1)
        doubts[first_voter(rest)] = 1;
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
        float trust =
            scale_odds(slot_trust(known, each, name, before), each->cue == CUE_PART ? MIN(1, gain) : gain);
        best = MAX(best, trust);
        doubt *= 1 - trust * trust;
        for (voter_set rest = each->voters; rest; rest &= rest - 1)
            doubts[first_voter(rest)] *= 1 - trust * priors.slot_independence;
    }
    candidate_score score = {name, 0, MAX(best, 1 - doubt)};
    for (voter_set rest = name->voters; rest; rest &= rest - 1)
        score.votes += 1 - doubts[first_voter(rest)];
    assert(score.belief >= 0 && score.belief <= 1);
    return score;
}

static void weigh_all(const profile *traffic, const agent_statistics *known, const verdict *before,
                      candidate_score *scores) {
    candidate_score unsorted[MOST_CANDIDATES];
    uint64_t keys[2][MOST_CANDIDATES];
    statistics_prefetch(known, traffic);
    for (uint32_t index = 0; index < traffic->candidate_count; index++) {
        unsorted[index] = weigh(traffic, known, before, &traffic->candidates[index]);
        keys[0][index] = greatest_first(unsorted[index].votes, index);
    }
    const uint64_t *sorted = sort_words(keys[0], keys[1], traffic->candidate_count);
    for (size_t rank = 0; rank < traffic->candidate_count; rank++)
        scores[rank] = unsorted[(uint32_t)sorted[rank]];
}

/* Whether the longer is the shorter after a word without digits, as a brand would be. */
static bool differ_by_brand(const profile *traffic, const candidate *one, const candidate *other) {
    const candidate *longer = one->key_size > other->key_size ? one : other,
                    *shorter = longer == one ? other : one;
    const char *key = profile_text(traffic, longer->key);
    size_t extra = (size_t)(longer->key_size - shorter->key_size);
    return !strcmp(key + extra, profile_text(traffic, shorter->key)) && strcspn(key, "0123456789") >= extra;
}

/* Takes a lesser candidate if it is another reading of the claim's agents, and so no other device. */
static bool absorb(claim *self, const profile *traffic, const candidate_score *lesser) {
    const candidate *lead = self->lead->of, *name = lesser->of;
    if (differ_by_brand(traffic, lead, name)) {
        self->belief = 1 - (1 - self->belief) * (1 - lesser->belief);
        self->voters |= lesser->belief > priors.credible ? name->voters : 0;
        self->is_in_ims |= name->is_in_ims;
        return true;
    }
    bool same_agents = 2 * voter_count(name->agents & lead->agents) >= voter_count(name->agents) &&
                       2 * voter_count(name->voters & lead->voters) > voter_count(name->voters);
    bool nests = candidates_nest(traffic, lead, name);
    if (!same_agents && !(nests && name->voters & lead->voters))
        return false;
    float votes =
        nests && name->key_size > lead->key_size ? priors.longer_rival * lesser->votes : lesser->votes;
    if (votes > self->rival_votes) {
        self->rival = lesser;
        self->rival_votes = votes;
    }
    self->is_in_ims |= name->is_in_ims;
    return true;
}

void claims_gather(claims *self, const profile *traffic, const agent_statistics *known, const verdict *before,
                   candidate_score *scores) {
    const float least_belief = 0.1F;
    weigh_all(traffic, known, before, scores);
    self->count = 0;
    for (const candidate_score *next = scores; next < scores + traffic->candidate_count; next++) {
        if (next->belief < least_belief && next > scores)
            continue;
        size_t taker = 0;
        while (taker < self->count && !absorb(&self->items[taker], traffic, next))
            taker++;
        if (taker == self->count && taker < MOST_CLAIMS)
            self->items[self->count++] =
                (claim){next, NULL, next->of->voters, next->belief, 0, next->of->is_in_ims};
    }
}

float claim_reading(const claim *self) {
    float odds_against = self->rival ? powf(self->rival_votes / self->lead->votes, priors.rival_power) : 0;
    return (self->lead->of->has_clear_end ? 1 : priors.run_on_name) / (1 + odds_against);
}
