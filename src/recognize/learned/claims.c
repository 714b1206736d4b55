#include "recognize/learned/claims.h"

#include <math.h>

bool candidates_nest(const profile *traffic, const candidate *left, const candidate *right) {
    const char *one = profile_text(traffic, left->key), *other = profile_text(traffic, right->key);
    return left->key_size > right->key_size ? strstr(one, other) : strstr(other, one);
}

/* Whether the longer is the shorter after a word without digits, as a brand would be. */
static bool differ_by_brand(const char *one, const char *other) {
    const char *longer = strlen(one) > strlen(other) ? one : other, *shorter = longer == one ? other : one;
    size_t extra = strlen(longer) - strlen(shorter);
    return !strcmp(longer + extra, shorter) && strcspn(longer, "0123456789") >= extra;
}

/* Takes a lesser candidate if it is another reading of the claim's agents, and so no other device. */
static bool absorb(claim *self, const profile *traffic, const standing *lesser) {
    const candidate *lead = self->lead->of, *name = lesser->of;
    if (differ_by_brand(profile_text(traffic, lead->key), profile_text(traffic, name->key))) {
        self->belief = 1 - (1 - self->belief) * (1 - lesser->belief);
        self->voters |= lesser->belief > 0.5F ? name->voters : 0;
        return true;
    }
    bool same_agents = 2 * voter_count(name->agents & lead->agents) >= voter_count(name->agents) &&
                       2 * voter_count(name->voters & lead->voters) > voter_count(name->voters);
    if (!same_agents && !(name->voters & lead->voters && candidates_nest(traffic, lead, name)))
        return false;
    /* A longer form is most likely the name with an app's or an operator's word added. */
    bool is_longer = name->key_size > lead->key_size && candidates_nest(traffic, lead, name);
    self->rival_votes = fmaxf(self->rival_votes, is_longer ? 0.75F * lesser->votes : lesser->votes);
    return true;
}

void claims_gather(claims *self, const profile *traffic, const standing *standings) {
    const float least_belief = 0.1F;
    self->count = 0;
    for (const standing *next = standings; next < standings + traffic->candidate_count; next++) {
        if (next->belief < least_belief && next > standings)
            continue;
        size_t taker = 0;
        while (taker < self->count && !absorb(&self->items[taker], traffic, next))
            taker++;
        if (taker == self->count && taker < MOST_CLAIMS)
            self->items[self->count++] = (claim){next, next->of->voters, next->belief, 0};
    }
}
