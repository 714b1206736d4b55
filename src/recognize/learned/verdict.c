#include "recognize/learned/verdict.h"

#include "recognize/learned/lore.h"

#include <math.h>

typedef struct trial {
    const profile *traffic;
    const lore *known;
    const verdict *before;
} trial;

static float scale_odds(float chance, float factor) {
    return chance * factor / (chance * factor + 1 - chance);
}

/* The Jaccard coefficient speaks for a name in any slot: several handsets here show it, and few elsewhere. */
static float exclusiveness(const trial *self, const candidate *name, const name_lore *others) {
    float voters = (float)voter_count(name->voters & ~self->traffic->stand_ins);
    float coverage = (float)voter_count(name->voters) / (float)voter_count(self->traffic->voters);
    float rest = self->known->devices - 1;
    if (voters < 2 || rest < 1)
        return 0;
    float absence = MAX(0, 1 - 3 * (others->spread - others->devices) / (rest + 2));
    return coverage * (voters - 1) / voters * rest / (rest + 1) * absence * absence / (1 + others->strays);
}

static standing weigh(const trial *self, const candidate *name) {
    name_lore others = lore_of_name(self->known, self->traffic, name, self->before);
    float repute = MAX(0.02F, (1 + 4 * others.devices) / (1 + others.devices + others.strays));
    repute *= 1 + 20 * exclusiveness(self, name, &others);
    float doubts[MOST_VOTERS], best = 0, doubt = 1;
    for (voter_set rest = name->voters; rest; rest &= rest - 1)
        doubts[first_voter(rest)] = 1;
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
        float trust = lore_trust(self->known, each, name, self->before);
        trust = scale_odds(trust, each->cue == CUE_PART ? MIN(1, repute) : repute);
        best = MAX(best, trust);
        doubt *= 1 - trust * trust;
        for (voter_set rest = each->voters; rest; rest &= rest - 1)
            doubts[first_voter(rest)] *= 1 - trust * 0.8F;
    }
    standing result = {name, 0, MAX(best, 1 - doubt)};
    for (voter_set rest = name->voters; rest; rest &= rest - 1)
        result.votes += 1 - doubts[first_voter(rest)];
    return result;
}

static int by_votes(const void *left_address, const void *right_address) {
    const standing *left = left_address, *right = right_address;
    if (left->votes != right->votes)
        return left->votes > right->votes ? -1 : 1;
    return (left->of > right->of) - (left->of < right->of);
}

/* Whether as many handsets, sharing with nobody, name other models. */
static bool is_cloned(const profile *traffic, const claims *named, const ownership *owner) {
    voter_set own = owner->likeliest->voters, dissent = 0;
    for (const claim *each = named->items; each < named->items + named->count; each++)
        dissent |= each->belief > 0.8F ? each->voters & ~(own | owner->shared | traffic->stand_ins) : 0;
    return voter_count(dissent) >= MAX(2, voter_count(own));
}

/* Naming a router after its guest does more harm than leaving a phone unnamed. */
static finding conclude(const profile *traffic, const claims *named, const ownership *owner) {
    if (owner->router_chance > 0.35F)
        return FINDING_GUESTS;
    if (!owner->likeliest)
        return FINDING_NOTHING;
    if (owner->likeliest->belief < 0.45F)
        return FINDING_DOUBTFUL;
    if (is_cloned(traffic, named, owner))
        return FINDING_CLONES;
    return owner->chance > 0.5F               ? FINDING_MODEL
           : owner->shared == traffic->voters ? FINDING_GUESTS
                                              : FINDING_BORROWED;
}

verdict judge(const profile *traffic, const lore *known, const verdict *before, standing *standings) {
    const float greatest_confidence = 0.998F; /* firmware can lie */
    trial self = {traffic, known, before};
    for (size_t index = 0; index < traffic->candidate_count; index++)
        standings[index] = weigh(&self, &traffic->candidates[index]);
    qsort(standings, traffic->candidate_count, sizeof *standings, by_votes);
    claims named;
    claims_gather(&named, traffic, standings);
    renown renowns[MOST_CLAIMS];
    for (size_t index = 0; index < named.count; index++)
        renowns[index] = lore_renown(known, traffic, named.items[index].lead->of, before);
    ownership owner = find_owner(traffic, &named, renowns, &known->usual);

    verdict found = {.finding = conclude(traffic, &named, &owner), .shared = owner.shared};
    memcpy(found.scenes, owner.scenes, sizeof found.scenes);
    const claim *best = owner.likeliest;
    if (best) {
        float rivalry = powf(best->rival_votes / best->lead->votes, 4);
        found.best = best->lead->of;
        found.confidence = greatest_confidence * owner.chance * sqrtf(best->belief) / (1 + rivalry);
    }
    return found;
}
