/* The confidence is a product of three chances: that the name is a model, that it is rightly cut from its
 * agents, and that the model is this device's own. Nothing is done to it afterwards. */
#include "recognize/learned/judge.h"

#include "recognize/learned/product_lines.h"

#include <assert.h>
#include <math.h>

/* That of most of the name's voters, or SYSTEM_NONE. */
static system_group system_of(const candidate *name) {
    unsigned counts[SYSTEMS + 1] = {0};
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++)
        counts[platforms[each->platform].system] += voter_count(each->voters);
    counts[SYSTEM_NONE] = 0;
    system_group best = SYSTEM_NONE;
    for (system_group system = 0; system < PHONE_SYSTEMS; system++)
        best = counts[system] > counts[best] ? system : best;
    return best;
}

static unsigned classes_of(system_group system, slice spelling) {
    if (system != SYSTEM_NONE)
        return 1U << system;
    const char *type = product_line_type(spelling);
    return !g_strcmp0(type, "router")   ? 1U << CLASS_ROUTER
           : !g_strcmp0(type, "module") ? 1U << CLASS_MODULE
                                        : 1U << CLASS_ANDROID | 1U << CLASS_OTHER_PHONE;
}

static named_model look_up(const owner_evidence *seen, const knowledge *known, const verdict *before,
                           const claim *claimed) {
    const profile *traffic = seen->traffic;
    const candidate *name = claimed->lead->of;
    system_group system = system_of(name);
    named_model model = {claimed,
                         classes_of(system, slice_of(profile_text(traffic, name->mentions->spelling))),
                         .system = system == SYSTEM_NONE ? SYSTEM_ANDROID : system};
    name_statistics others = statistics_of_name(&known->agents, traffic, name, before);
    float rest = known->agents.class_handsets[model.system] -
                 (verdict_is_clear(before) ? before->classes[model.system] * traffic->handsets : 0);
    model.popularity = fminf(priors.greatest_popularity,
                             (fmaxf(0, others.handsets) + 1) / (fmaxf(0, rest) + priors.fewest_models));
    model.usual_size = others.spread > 0.5F ? ONLY_SEEN_ELSEWHERE : 0;
    if (others.devices > 0.5F) {
        model.usual_size = size_class(others.handsets / sqrtf(others.devices));
        float scale = fminf(1, priors.device_weight / others.handsets);
        model.naming[true] = scale * fmaxf(0, others.shown_at_home);
        model.naming[false] = scale * fmaxf(0, others.handsets - others.shown_at_home);
        for (radio_type radio = RADIO_2G; radio < RADIO_TYPES; radio++)
            model.usual_radio =
                others.radios[radio] > others.radios[model.usual_radio] ? radio : model.usual_radio;
    }
    if (traffic->hosts.handsets > 0) {
        slice brand = makers_brand(&known->brands, &known->agents, traffic, name, before).name;
        model.has_brand = brand.size;
        model.brand = maker_hosts_number(known->hosts, brand);
        model.brand_log_ratio = maker_hosts_log_ratio(known->hosts, &seen->hosts, model.brand);
    }
    return model;
}

/* Whether as many handsets, which are not few, each name one other model and show no guest. */
static bool is_cloned(const owner_evidence *seen, const named_model *best) {
    const float sure_belief = 0.8F;
    const profile *traffic = seen->traffic;
    voter_set once = 0, again = traffic->nameless[SYSTEM_COMPUTER] | traffic->masked | traffic->witnesses;
    for (const named_model *each = seen->models; each < seen->models + seen->model_count; each++) {
        voter_set voters = each == best || each->claimed->belief > sure_belief ? each->claimed->voters : 0;
        again |= once & voters;
        once |= voters;
    }
    unsigned dissent = voter_count(once & ~again & ~best->claimed->voters);
    return dissent >= MAX(2, voter_count(best->claimed->voters)) &&
           3 * dissent > voter_count(traffic->voters);
}

static void choose_model(verdict *found, const owner_evidence *seen, const ownership *owner) {
    size_t best = 0, second = seen->model_count;
    for (size_t index = 1; index < seen->model_count; index++)
        if (owner->models[index] > owner->models[best]) {
            second = best;
            best = index;
        } else if (second == seen->model_count || owner->models[index] > owner->models[second]) {
            second = index;
        }
    const claim *claimed = seen->models[best].claimed;
    found->best = claimed->lead->of;
    found->runner_up = second < seen->model_count ? seen->models[second].claimed->lead->of
                       : claimed->rival           ? claimed->rival->of
                                                  : NULL;
    found->confidence = priors.greatest_confidence * fminf(1, owner->models[best]) * sqrtf(claimed->belief) *
                        claim_reading(claimed);
    bool is_router =
        (seen->models[best].classes & 1U << CLASS_ROUTER) == 0 && owner->classes[CLASS_ROUTER] > priors.mixed;
    found->finding = is_cloned(seen, &seen->models[best])  ? FINDING_CLONES
                     : is_router                           ? FINDING_GUESTS
                     : owner->models[best] < priors.named  ? FINDING_BORROWED
                     : found->confidence < priors.credible ? FINDING_DOUBTFUL
                                                           : FINDING_MODEL;
}

verdict judge(const profile *traffic, const knowledge *known, const verdict *before, candidate_score *scores,
              rate_counts *counts) {
    claims named;
    claims_gather(&named, traffic, &known->agents, before, scores);
    owner_evidence seen = {.traffic = traffic};
    if (traffic->hosts.handsets > 0)
        seen.hosts = maker_hosts_weigh(known->hosts, &traffic->hosts, before);
    for (const claim *each = named.items; each < named.items + named.count; each++)
        if (each->belief >= priors.credible)
            seen.models[seen.model_count++] = look_up(&seen, known, before, each);
    ownership owner = find_owner(&seen, &known->rates, counts);

    verdict found = {.shared = owner.shared, .has_host_evidence = seen.hosts.is_known};
    memcpy(found.classes, owner.classes, sizeof found.classes);
    for (size_t place = 0; place < seen.hosts.count; place++)
        if (owner.brands[place] > found.host_brand_chance) {
            found.host_brand = seen.hosts.brands[place].brand;
            found.host_brand_chance = owner.brands[place];
        }
    if (seen.model_count) {
        choose_model(&found, &seen, &owner);
    } else {
        found.best = named.count ? named.items->lead->of : NULL;
        bool has_guests = owner.shared && owner.classes[CLASS_ROUTER] > 0.5F;
        found.finding = has_guests ? FINDING_GUESTS : found.best ? FINDING_DOUBTFUL : FINDING_NOTHING;
    }
    assert(found.confidence >= 0 && found.confidence < 1);
    return found;
}
