#include "recognize/learned/verdict.h"

#include "recognize/learned/lore.h"

#include <math.h>

enum { MOST_CLAIMS = 24 };

/* One model that the device's traffic names, with the lesser candidates that came with it. */
typedef struct claim {
    const standing *lead;
    voter_set voters;
    float belief;
    float rival_votes; /* of the best other reading of the same agents */
} claim;

typedef struct trial {
    const profile *traffic;
    const lore *known;
    const verdict *before;
    claim claims[MOST_CLAIMS];
    size_t claim_count;
    uint8_t models_shown[MOST_VOTERS];
    voter_set computers, shared;
} trial;

bool candidates_nest(const profile *traffic, const candidate *left, const candidate *right) {
    const char *one = profile_text(traffic, left->key), *other = profile_text(traffic, right->key);
    return strstr(one, other) || strstr(other, one);
}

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
    float absence = fmaxf(0, 1 - 3 * (others->spread - others->devices) / (rest + 2));
    return coverage * (voters - 1) / voters * rest / (rest + 1) * absence * absence / (1 + others->strays);
}

static standing weigh(const trial *self, const candidate *name) {
    name_lore others = lore_of_name(self->known, self->traffic, name, self->before);
    float repute = fmaxf(0.02F, (1 + 4 * others.devices) / (1 + others.devices + others.strays));
    repute *= 1 + 20 * exclusiveness(self, name, &others);
    float doubts[MOST_VOTERS], best = 0, doubt = 1;
    for (voter_set rest = name->voters; rest; rest &= rest - 1)
        doubts[first_voter(rest)] = 1;
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
        float trust = lore_trust(self->known, each, name, self->before);
        trust = scale_odds(trust, each->cue == CUE_PART ? fminf(1, repute) : repute);
        best = fmaxf(best, trust);
        doubt *= 1 - trust * trust;
        for (voter_set rest = each->voters; rest; rest &= rest - 1)
            doubts[first_voter(rest)] *= 1 - trust * 0.8F;
    }
    standing result = {name, 0, fmaxf(best, 1 - doubt)};
    for (voter_set rest = name->voters; rest; rest &= rest - 1)
        result.votes += 1 - doubts[first_voter(rest)];
    return result;
}

static bool ends_with(const char *text, const char *end) {
    return g_str_has_suffix(text, end);
}

/* Whether a lesser candidate is another reading of a claim's agents, not another device. */
static bool absorb(const trial *self, claim *into, const standing *lesser) {
    const candidate *lead = into->lead->of, *name = lesser->of;
    const char *key = profile_text(self->traffic, lead->key), *other = profile_text(self->traffic, name->key);
    if (ends_with(key, other) || ends_with(other, key)) { /* with and without a brand */
        into->belief = 1 - (1 - into->belief) * (1 - lesser->belief);
        into->voters |= lesser->belief > 0.5F ? name->voters : 0;
        return true;
    }
    bool same_agents = 2 * voter_count(name->agents & lead->agents) >= voter_count(name->agents) &&
                       2 * voter_count(name->voters & lead->voters) > voter_count(name->voters);
    if (!same_agents && !(name->voters & lead->voters && candidates_nest(self->traffic, lead, name)))
        return false;
    into->rival_votes = fmaxf(into->rival_votes, lesser->votes);
    return true;
}

static void gather_claims(trial *self, const standing *standings) {
    for (const standing *next = standings; next < standings + self->traffic->candidate_count; next++) {
        if (next->belief < 0.1F && next > standings)
            continue;
        size_t taker = 0;
        while (taker < self->claim_count && !absorb(self, &self->claims[taker], next))
            taker++;
        if (taker == self->claim_count && taker < MOST_CLAIMS)
            self->claims[self->claim_count++] = (claim){next, next->of->voters, next->belief, 0};
    }
}

static bool is_credible(const claim *self) {
    return self->belief >= 0.5F;
}

static void find_sharing(trial *self) {
    const voter_set *platforms = self->traffic->platforms;
    voter_set apple = platforms[PLATFORM_IOS] | platforms[PLATFORM_IPHONE] | platforms[PLATFORM_IPAD];
    self->computers = platforms[PLATFORM_COMPUTER];
    voter_set apple_named = 0;
    for (const claim *each = self->claims; each < self->claims + self->claim_count; each++) {
        for (voter_set rest = is_credible(each) ? each->voters : 0; rest; rest &= rest - 1)
            self->models_shown[first_voter(rest)]++;
        apple_named |= each->lead->of->mentions->cue == CUE_APPLE ? each->voters : 0;
    }
    /* A system that comes without a model is one more device. */
    for (voter_set rest = apple & ~apple_named; rest; rest &= rest - 1)
        self->models_shown[first_voter(rest)] += self->models_shown[first_voter(rest)] > 0;
    for (voter_set rest = apple_named & platforms[PLATFORM_ANDROID]; rest; rest &= rest - 1)
        self->models_shown[first_voter(rest)] = MAX(2, self->models_shown[first_voter(rest)]);
    self->shared = self->computers;
    for (unsigned voter = 0; voter < MOST_VOTERS; voter++)
        self->shared |= (voter_set)(self->models_shown[voter] > 1) << voter;
    self->shared &= ~self->traffic->stand_ins;
}

/* How likely a handset is to show so many guests' models, without and with a computer. */
static const float PHONE_GUESTS[2][4] = {{0.9F, 0.01F, 0.001F, 0.0003F}, {0.05F, 0.035F, 0.003F, 0.001F}};
static const float ROUTER_GUESTS[2][4] = {{0.25F, 0.05F, 0.04F, 0.03F}, {0.08F, 0.15F, 0.22F, 0.18F}};

/* The log odds that the device is this model rather than a router. */
static float ownership(const trial *self, const claim *own) {
    const float phones_a_router = 15, shows_own = 0.8F, coincidence = 30;
    name_lore others = lore_of_name(self->known, self->traffic, own->lead->of, self->before);
    /* Guests are mostly popular models, and those seldom have a TAC far smaller than their others. */
    float rarity = others.devices > 0.5F
                       ? fminf(1, 1.5F * self->traffic->handsets * others.devices / others.handsets)
                       : 1 + 9 * self->known->devices / (self->known->devices + 300);
    float odds = logf(phones_a_router * rarity / coincidence);
    for (voter_set rest = self->traffic->voters; rest; rest &= rest - 1) {
        unsigned voter = first_voter(rest), computer = self->computers >> voter & 1;
        unsigned shows = own->voters >> voter & 1;
        unsigned models = self->models_shown[voter] + (shows && !is_credible(own));
        if (!models && !computer)
            continue;
        float as_phone = PHONE_GUESTS[computer][MIN(models - shows, 3)] * (shows    ? shows_own * coincidence
                                                                           : models ? 1 - shows_own
                                                                                    : 1);
        odds += logf(as_phone / ROUTER_GUESTS[computer][MIN(models, 3)]);
    }
    return odds;
}

static int by_votes(const void *left_address, const void *right_address) {
    const standing *left = left_address, *right = right_address;
    if (left->votes != right->votes)
        return left->votes > right->votes ? -1 : 1;
    return (left->of > right->of) - (left->of < right->of);
}

/* Whether as many handsets, sharing with nobody, name other models. */
static bool is_cloned(const trial *self, const claim *best) {
    voter_set dissent = 0;
    for (const claim *each = self->claims; each < self->claims + self->claim_count; each++)
        dissent |= each->belief > 0.8F ? each->voters & ~best->voters & ~self->shared : 0;
    return voter_count(dissent) >= MAX(2, voter_count(best->voters));
}

verdict judge(const profile *traffic, const lore *known, const verdict *before, standing *standings) {
    trial self = {.traffic = traffic, .known = known, .before = before};
    for (size_t index = 0; index < traffic->candidate_count; index++)
        standings[index] = weigh(&self, &traffic->candidates[index]);
    qsort(standings, traffic->candidate_count, sizeof *standings, by_votes);
    gather_claims(&self, standings);
    find_sharing(&self);
    if (!self.claim_count)
        return (verdict){.shared = self.shared};

    const claim *best = self.claims;
    double best_odds = 0, all_odds = 1;
    for (const claim *each = self.claims; each < self.claims + self.claim_count; each++) {
        if (!is_credible(each) && is_credible(self.claims))
            continue;
        double odds = exp((double)ownership(&self, each)) * each->belief;
        all_odds += odds;
        if (odds > best_odds) {
            best = each;
            best_odds = odds;
        }
    }
    float rivalry = powf(best->rival_votes / best->lead->votes, 4);
    verdict result = {FINDING_MODEL, best->lead->of,
                      (float)(best_odds / all_odds) * best->belief / (1 + rivalry), self.shared};
    if (best->belief < 0.4F)
        result.finding = FINDING_DOUBTFUL;
    else if (is_cloned(&self, best))
        result.finding = FINDING_CLONES;
    else if (best_odds / all_odds < 0.5)
        result.finding = FINDING_GUESTS;
    return result;
}
