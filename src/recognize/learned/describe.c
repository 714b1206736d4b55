#include "recognize/learned/describe.h"

#include <math.h>

/* Apps add a brand or lower the case, and the system's own slots do not. Favouring one form strongly also
 * keeps the spelling from changing with each day's traffic. */
static float fidelity(const mention *where, const char *spelling, const candidate *name) {
    char key[KEY_GROWTH * MOST_NAME_BYTES];
    bool is_bare = name_fold(slice_of(spelling), key) == name->key_size, has_capital = false;
    for (; *spelling; spelling++)
        has_capital |= g_ascii_isupper(*spelling);
    return (where->cue < CUE_ANDROID ? 1.0F : is_bare ? 40.0F : 8.0F) * (has_capital ? 1 : 0.2F);
}

const char *commonest_spelling(const judged *self, const candidate *name) {
    const profile *traffic = self->traffic;
    float votes[MOST_MENTIONS_A_CANDIDATE] = {0};
    size_t best = 0;
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
        size_t first = 0;
        while (strcmp(profile_text(traffic, name->mentions[first].spelling),
                      profile_text(traffic, each->spelling)) != 0)
            first++;
        float weight = fidelity(each, profile_text(traffic, each->spelling), name);
        votes[first] +=
            weight * (float)voter_count(each->voters) * lore_trust(self->known, each, name, self->before);
        best = votes[first] > votes[best] ? first : best;
    }
    return profile_text(traffic, name->mentions[best].spelling);
}

double pooled_jaccard(const judged *self, const candidate *name) {
    name_lore others = lore_of_name(self->known, self->traffic, name, self->before);
    double both = profile_handsets(self->traffic, name->voters) + others.shown_at_home;
    return fmin(
        1, both / (self->traffic->handsets + others.handsets + fmax(0, others.shown - others.shown_at_home)));
}

/* A plain "iOS" gives way to "iPhone" or "iPad". */
static platform commonest_platform(const profile *traffic, voter_set voters) {
    platform best = PLATFORM_NONE;
    unsigned most = 0;
    for (platform each = PLATFORM_NONE; each < PLATFORMS; each++) {
        unsigned count = voter_count(traffic->platforms[each] & voters);
        bool refines = best == PLATFORM_IOS && (each == PLATFORM_IPHONE || each == PLATFORM_IPAD);
        if (platform_family(each) && count && (count >= most || refines)) {
            best = each;
            most = MAX(most, count);
        }
    }
    return best;
}

/* That of the agents which named the model, where they show one. */
static platform platform_of_model(const profile *traffic, const candidate *model, voter_set alone) {
    unsigned counts[PLATFORMS] = {0};
    platform best = PLATFORM_NONE;
    for (const mention *each = model->mentions; each < model->mentions + model->mention_count; each++) {
        counts[each->platform] += platform_family(each->platform) ? voter_count(each->voters) : 0;
        best = counts[each->platform] > counts[best] ? each->platform : best;
    }
    return best ? best : commonest_platform(traffic, alone);
}

/* On simulated traffic, verdicts on handsets with more than a few records proved too modest by this factor.
 */
static float calibrated(const judged *self) {
    const float odds_factor = 1.8F, greatest = 0.998F;
    bool is_active = false;
    for (voter_set rest = self->found.best->voters & ~self->traffic->stand_ins; rest; rest &= rest - 1)
        is_active |= self->traffic->activities[first_voter(rest)] >= ACTIVITIES / 2;
    float chance = self->found.confidence, raised = chance * odds_factor;
    return is_active && chance > 0.5F ? MIN(greatest, raised / (raised + 1 - chance)) : chance;
}

bool describe(const judged *self, const makers *brands, arena *text, answer *out) {
    const profile *traffic = self->traffic;
    voter_set alone = traffic->voters & ~self->found.shared;
    finding found = self->found.finding;
    if (found == FINDING_GUESTS || found == FINDING_CLONES) {
        out->status = STATUS_MIXED;
        return true;
    }
    if (found != FINDING_MODEL) {
        out->family = platform_family(commonest_platform(traffic, alone ? alone : traffic->voters));
        out->status = out->family ? STATUS_FAMILY : STATUS_UNKNOWN;
        return true;
    }
    const candidate *model = self->found.best;
    slice brand = makers_brand(brands, self->known, traffic, model, self->before);
    *out = (answer){.model = arena_copy(text, slice_of(commonest_spelling(self, model))),
                    .brand = brand.size ? arena_copy(text, brand) : NULL,
                    .family = platform_family(platform_of_model(traffic, model, alone)),
                    .status = STATUS_MODEL,
                    .confidence = calibrated(self),
                    .jaccard = pooled_jaccard(self, model)};
    return out->model && (out->brand || !brand.size);
}
