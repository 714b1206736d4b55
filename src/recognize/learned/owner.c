#include "recognize/learned/owner.h"

#include <math.h>

/* A handset that shows a system without a model of that system has one more phone on it. */
typedef enum { SYSTEM_APPLE, SYSTEM_ANDROID, SYSTEM_OTHER, SYSTEMS } phone_system;

static const double PHONES_A_ROUTER = 15;

/* The phones that each voter showed. */
typedef struct roll {
    const profile *traffic;
    const habits *usual;
    voter_set systems[SYSTEMS], unnamed[SYSTEMS];
    uint8_t phones[MOST_VOTERS];
    voter_set speakers; /* real handsets that showed a phone or a computer */
    voter_set quiet;    /* the other real handsets */
} roll;

/* A phone that the device is supposed to be. A router is one that nobody shows. */
typedef struct suspect {
    voter_set named, visible;
    voter_set counted; /* where it is one of the roll's phones */
    unsigned systems;
    bool is_router;
    renown fame;
} suspect;

static unsigned system_bit(platform which) {
    if (which == PLATFORM_IOS || which == PLATFORM_IPHONE || which == PLATFORM_IPAD)
        return 1U << SYSTEM_APPLE;
    return which == PLATFORM_ANDROID ? 1U << SYSTEM_ANDROID : platform_family(which) ? 1U << SYSTEM_OTHER : 0;
}

static unsigned systems_of(const claim *self) {
    const candidate *name = self->lead->of;
    unsigned systems = 0;
    for (size_t index = 0; index < name->mention_count; index++)
        systems |= system_bit(name->mentions[index].platform);
    return systems ? systems : 1U << SYSTEM_ANDROID | 1U << SYSTEM_OTHER;
}

static void count_phone(roll *self, voter_set voters) {
    self->speakers |= voters;
    for (; voters; voters &= voters - 1)
        self->phones[first_voter(voters)]++;
}

static void call_roll(roll *self, const claims *named) {
    for (phone_system system = 0; system < SYSTEMS; system++) {
        for (platform each = PLATFORM_NONE; each < PLATFORMS; each++)
            self->systems[system] |= system_bit(each) >> system & 1 ? self->traffic->platforms[each] : 0;
        self->unnamed[system] = self->systems[system];
    }
    for (const claim *each = named->items; each < named->items + named->count; each++) {
        if (!claim_is_credible(each))
            continue;
        count_phone(self, each->voters);
        for (unsigned systems = systems_of(each); systems; systems &= systems - 1)
            self->unnamed[__builtin_ctz(systems)] &= ~each->voters;
    }
    self->unnamed[SYSTEM_OTHER] &= ~self->systems[SYSTEM_ANDROID]; /* Android apps use Java's words too */
    for (phone_system system = 0; system < SYSTEMS; system++)
        count_phone(self, self->unnamed[system]);
    self->speakers =
        (self->speakers | self->traffic->platforms[PLATFORM_COMPUTER]) & ~self->traffic->stand_ins;
    self->quiet = self->traffic->voters & ~(self->speakers | self->traffic->stand_ins);
}

static suspect suspect_phone(const roll *self, unsigned systems, const claim *model) {
    voter_set named = model ? model->voters : 0;
    suspect made = {.named = named,
                    .visible = named,
                    .counted = model && claim_is_credible(model) ? named : 0,
                    .systems = systems};
    for (; systems; systems &= systems - 1) {
        made.visible |= self->systems[__builtin_ctz(systems)];
        made.counted |= self->unnamed[__builtin_ctz(systems)];
    }
    return made;
}

static scene scene_of(const roll *self, const suspect *as, unsigned voter) {
    unsigned guests = self->phones[voter] - (as->counted >> voter & 1);
    return (scene){.activity = self->traffic->activities[voter] & 3,
                   .computer = self->traffic->platforms[PLATFORM_COMPUTER] >> voter & 1,
                   .own_traffic = as->visible >> voter & 1,
                   .guests = MIN(guests, MOST_GUESTS) & 3};
}

/* How likely the handsets were to show what they did. The share of a phone's handsets that name it is not
 * known, so each handset's chance follows from the model's other devices and the handsets before it. */
static double likelihood(const roll *self, const suspect *as) {
    const double guest_is_named = 0.5, guest_has_system = 0.4;
    double chance = as->is_router ? 1 : PHONES_A_ROUTER, named = 1.2 + as->fame.named,
           unnamed = 0.5 + as->fame.unnamed;
    for (voter_set rest = self->speakers; rest; rest &= rest - 1) {
        unsigned voter = first_voter(rest);
        scene seen = scene_of(self, as, voter);
        chance *= habits_chance(self->usual, as->is_router, seen);
        for (unsigned guest = 0; guest < seen.guests; guest++)
            chance *= guest_is_named;
        for (phone_system system = 0; system < SYSTEMS; system++)
            chance *=
                self->unnamed[system] >> voter & 1 && !(as->systems >> system & 1) ? guest_has_system : 1;
    }
    for (voter_set rest = (as->visible & self->speakers) | self->quiet; rest; rest &= rest - 1) {
        double *outcome = as->named >> first_voter(rest) & 1 ? &named : &unnamed;
        chance *= *outcome / (named + unnamed);
        ++*outcome;
    }
    return chance;
}

/* For one guest to turn up on handset after handset is a coincidence, the more so the rarer its model. */
static double claim_likelihood(const roll *self, const claim *model, renown fame) {
    const double greatest_coincidence = 300;
    suspect as = suspect_phone(self, systems_of(model), model);
    as.fame = fame;
    double repeats = fmax(0, voter_count(model->voters & self->speakers) - 1.0);
    return likelihood(self, &as) * habits_owner_odds(self->usual, self->traffic->handsets, fame.usual) *
           pow(fmin(greatest_coincidence, 1 / fame.share), repeats) * model->belief;
}

/* Without serial numbers, an owner's name must stand well above each guest's, and above the crowd of them. */
static ownership by_agents(const profile *traffic, const claims *named) {
    ownership found = {0};
    float most = 0, all = 0;
    size_t credible = 0;
    for (const claim *each = named->items; each < named->items + named->count; each++) {
        float weight =
            claim_is_credible(each) || each == named->items ? each->lead->of->weight * each->belief : 0;
        all += weight * weight;
        credible += claim_is_credible(each);
        if (weight > most) {
            found.likeliest = each;
            most = weight;
        }
    }
    float crowd = 0.3F * (traffic->computer_weight + fmaxf(0, traffic->naming_weight - most));
    found.chance = most * most / (all + crowd * crowd + 0.03F * most);
    found.router_chance = credible > 1 || traffic->computer_weight > 0 ? 1 - found.chance : 0;
    return found;
}

ownership find_owner(const profile *traffic, const claims *named, const renown *renowns,
                     const habits *usual) {
    roll seen = {.traffic = traffic, .usual = usual};
    call_roll(&seen, named);
    voter_set leaders = named->count ? named->items->voters : 0;
    if (voter_count(leaders & traffic->stand_ins) > 2 * voter_count(leaders & ~traffic->stand_ins))
        return by_agents(traffic, named);

    ownership found = {.shared = traffic->platforms[PLATFORM_COMPUTER]};
    suspect router = {.is_router = true};
    double as_router = likelihood(&seen, &router), all = as_router, most = 0;
    for (phone_system system = 0; system < SYSTEMS; system++) {
        suspect as = suspect_phone(&seen, 1U << system, NULL);
        all += as.visible ? likelihood(&seen, &as) : 0;
    }
    if (seen.quiet && seen.speakers) /* a phone whose own agents show no system */
        all += likelihood(&seen, &(suspect){.visible = traffic->platforms[PLATFORM_NONE]});
    for (size_t index = 0; index < named->count; index++) {
        const claim *each = &named->items[index];
        double chance = claim_is_credible(each) || !index ? claim_likelihood(&seen, each, renowns[index]) : 0;
        all += chance;
        if (chance > most) {
            found.likeliest = each;
            most = chance;
        }
    }
    found.chance = (float)(most / all);
    found.router_chance = seen.speakers ? (float)(as_router / all) : 0;
    suspect winner = found.likeliest && most > as_router
                         ? suspect_phone(&seen, systems_of(found.likeliest), found.likeliest)
                         : router;
    for (unsigned voter = 0; voter < MOST_VOTERS; voter++) {
        found.scenes[voter] = scene_of(&seen, &winner, voter);
        found.shared |= (voter_set)(seen.phones[voter] > 1) << voter;
    }
    found.shared &= seen.speakers;
    return found;
}
