#include "recognize/learned/describe.h"

#include <math.h>

const char *commonest_spelling(const profile *traffic, const lore *known, const candidate *name,
                               const verdict *before) {
    float votes[MOST_MENTIONS_A_CANDIDATE] = {0};
    size_t best = 0;
    for (size_t index = 0; index < name->mention_count; index++) {
        const mention *each = &name->mentions[index];
        size_t first = 0;
        while (strcmp(profile_text(traffic, name->mentions[first].spelling),
                      profile_text(traffic, each->spelling)))
            first++;
        votes[first] += (float)voter_count(each->voters) * lore_trust(known, each, name, before) *
                        (each->cue >= CUE_ANDROID ? 3.0F : 1.0F);
        best = votes[first] > votes[best] ? first : best;
    }
    return profile_text(traffic, name->mentions[best].spelling);
}

double pooled_jaccard(const profile *traffic, const lore *known, const candidate *name,
                      const verdict *before) {
    name_lore others = lore_of_name(known, traffic, name, before);
    double here = (double)traffic->handsets * voter_count(name->voters) / voter_count(traffic->voters);
    double both = here + others.shown_at_home;
    return fmin(1,
                both / (traffic->handsets + others.handsets + fmax(0, others.shown - others.shown_at_home)));
}

static platform commonest_platform(const profile *traffic, voter_set voters) {
    platform best = PLATFORM_NONE;
    unsigned most = 0;
    for (platform each = PLATFORM_NONE; each < PLATFORMS; each++) {
        unsigned count = voter_count(traffic->platforms[each] & voters);
        if (platform_family(each) && count && (count >= most || best == PLATFORM_IOS)) {
            best = each;
            most = count;
        }
    }
    return best;
}

bool describe(const profile *traffic, const lore *known, const verdict *found, const verdict *before,
              arena *text, answer *out) {
    if (found->finding == FINDING_GUESTS || found->finding == FINDING_CLONES) {
        out->status = STATUS_MIXED;
        return true;
    }
    voter_set alone = traffic->voters & ~found->shared;
    out->family = platform_family(commonest_platform(traffic, alone ? alone : traffic->voters));
    if (found->finding != FINDING_MODEL) {
        out->status = out->family ? STATUS_FAMILY : STATUS_UNKNOWN;
        return true;
    }
    out->status = STATUS_MODEL;
    out->confidence = found->confidence;
    out->jaccard = pooled_jaccard(traffic, known, found->best, before);
    return (out->model = arena_copy(text, slice_of(commonest_spelling(traffic, known, found->best, before))));
}
