/* The maximisation step of EM. Each rate is the mean of a beta distribution: a prior from priors.c, updated
 * by all the class's handsets, and then by those that are as active. */
#include "recognize/learned/rates.h"

#include <assert.h>
#include <math.h>

void rate_counts_absorb(rate_counts *self, rate_counts *added) {
    static_assert(sizeof *self % sizeof(soft_count) == 0, "it holds nothing but counts");
    soft_count *sums = (soft_count *)self;
    const soft_count *terms = (const soft_count *)added;
    for (size_t index = 0; index < sizeof *self / sizeof *sums; index++)
        sums[index] += terms[index];
    memset(added, 0, sizeof *added);
}

static float total(const soft_count *counts, size_t count) {
    soft_count sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += counts[index];
    return (float)sum / SOFT_ONE;
}

/* The share of outcome number `index`. */
static float update_weighted(float prior, float weight, const soft_count *counts, size_t count,
                             size_t index) {
    return (total(counts + index, 1) + weight * prior) / (total(counts, count) + weight);
}

static float update(float prior, const soft_count *counts, size_t count, size_t index) {
    return update_weighted(prior, priors.rate_weight, counts, count, index);
}

static bool is_about_own_system(device_class which, question asked) {
    return class_is_phone(which) && asked >= SHOWS_SYSTEM && asked < SHOWS_OWN_NAME &&
           (asked - SHOWS_SYSTEM) / SO_FAR_STATES == which;
}

static float guest_prior(const class_priors *own, question asked) {
    bool is_named = asked < SHOWS_SYSTEM;
    unsigned variant = asked - (is_named ? SHOWS_NAMED_GUEST : SHOWS_SYSTEM);
    handset_state state = variant % SO_FAR_STATES;
    if (state == SO_FAR_NAMED_GUEST && !is_named)
        return variant / SO_FAR_STATES == SYSTEM_OTHER_PHONE ? own->second_guest
                                                             : priors.named_guest_shows_system;
    float guest = state == SO_FAR_ALONE ? own->guest : own->second_guest;
    return guest * priors.guest_systems[variant / SO_FAR_STATES] * (is_named ? priors.guest_is_named : 1);
}

static float prior_of(device_class which, question asked) {
    const class_priors *own = &priors.classes[which];
    if (asked == SHOWS_COMPUTER)
        return own->computer;
    if (asked < SHOWS_OWN_NAME)
        return is_about_own_system(which, asked) ? own->own_system : guest_prior(own, asked);
    if (asked < SHOWS_ROUTER_AGENT)
        return own->own_name;
    if (asked < CALLS_COMMON_HOSTS)
        return which == (asked == SHOWS_ROUTER_AGENT ? CLASS_ROUTER : CLASS_MODULE) ? own->own_system
                                                                                    : priors.embedded_stray;
    return asked < CALLS_RARE_HOSTS ? own->common_host : own->rare_host;
}

/* A few hundred handsets without a rare event do not show that it is far rarer still, so the prior counts for
 * at least one such event. */
static float update_rate(float prior, const soft_count counts[2]) {
    return update_weighted(prior, fmaxf(priors.rate_weight, 1 / prior), counts, 2, true);
}

static void estimate_question(float rates[ACTIVITIES], float prior, const soft_count counts[ACTIVITIES][2]) {
    soft_count pooled[2] = {0};
    for (size_t activity = 1; activity < ACTIVITIES; activity++) {
        pooled[false] += counts[activity][false];
        pooled[true] += counts[activity][true];
    }
    float overall = update_rate(prior, pooled);
    for (size_t activity = 0; activity < ACTIVITIES; activity++) {
        rates[activity] = update_rate(overall, counts[activity]);
        assert(rates[activity] >= 0 && rates[activity] <= 1);
    }
}

/* The urn's size, from the correlation between two handsets of one device. */
static float estimate_likeness(float prior, soft_count covariance, soft_count variance) {
    float correlation = (total(&covariance, 1) + priors.pair_weight / (prior + 1)) /
                        (total(&variance, 1) + priors.pair_weight);
    return 1 / CLAMP(correlation, 1 / priors.greatest_likeness, 0.8F) - 1;
}

/* Left to itself, EM makes a class of the phones that name nothing, and calls it routers or modules. So a
 * module keeps to having no guests and no apps, and a router to having more than a phone: several of this
 * network's phones. */
static void constrain_guests(float rates[CLASSES][QUESTIONS][ACTIVITIES], size_t activity,
                             const float *shares) {
    float *computer = &rates[CLASS_ROUTER][SHOWS_COMPUTER][activity],
          phones = rates[CLASS_ANDROID][SHOWS_COMPUTER][activity];
    *computer =
        fmaxf(fmaxf(*computer, priors.least_router_computer), 1 - powf(1 - phones, priors.router_guests));
    for (question asked = SHOWS_COMPUTER; asked < CALLS_RARE_HOSTS; asked++)
        if (asked < SHOWS_OWN_NAME || asked >= CALLS_COMMON_HOSTS)
            rates[CLASS_MODULE][asked][activity] =
                fminf(rates[CLASS_MODULE][asked][activity], prior_of(CLASS_MODULE, asked));
    for (device_class phone = CLASS_ANDROID; phone <= CLASS_APPLE; phone++) {
        float shown = rates[phone][SHOWS_SYSTEM + phone * SO_FAR_STATES][activity];
        float named = shown * rates[phone][SHOWS_OWN_NAME + 1][activity] +
                      (1 - shown) * rates[phone][SHOWS_OWN_NAME][activity];
        for (handset_state state = SO_FAR_ALONE; state < SO_FAR_STATES; state++) {
            float *system = &rates[CLASS_ROUTER][SHOWS_SYSTEM + phone * SO_FAR_STATES + state][activity];
            float *name = &rates[CLASS_ROUTER][SHOWS_NAMED_GUEST + phone * SO_FAR_STATES + state][activity];
            *system = fmaxf(*system, 1 - expf(-priors.router_guests * shares[phone] * shown));
            *name = fmaxf(*name, 1 - expf(-priors.router_guests * shares[phone] * named));
        }
    }
}

static void estimate_answers(network_rates *self, const rate_counts *counts) {
    for (device_class which = 0; which < CLASSES; which++)
        for (question asked = 0; asked < QUESTIONS; asked++) {
            bool is_own = is_about_own_system(which, asked) || asked >= SHOWS_OWN_NAME;
            self->likeness[which][asked] =
                estimate_likeness(is_own ? priors.own_likeness : priors.classes[which].likeness,
                                  counts->covariance[which][asked], counts->variance[which][asked]);
            if (which == CLASS_ROUTER)
                self->likeness[which][asked] =
                    fmaxf(self->likeness[which][asked], priors.classes[which].likeness);
            for (size_t has_hosts = 0; has_hosts < 2; has_hosts++)
                /* A phone has the same guests whatever its system, and Android's handsets tell them best. */
                estimate_question(self->answers[has_hosts][which][asked],
                                  which == CLASS_APPLE && asked < SHOWS_SYSTEM
                                      ? self->answers[has_hosts][CLASS_ANDROID][asked][0]
                                      : prior_of(which, asked),
                                  counts->answers[has_hosts][which][asked]);
        }
    float shares[PHONE_SYSTEMS];
    for (size_t system = 0; system < PHONE_SYSTEMS; system++)
        shares[system] = update(priors.guest_systems[system], counts->handsets, PHONE_SYSTEMS, system);
    for (size_t has_hosts = 0; has_hosts < 2; has_hosts++)
        for (size_t activity = 0; activity < ACTIVITIES && total(counts->handsets, CLASSES) > 0; activity++)
            constrain_guests(self->answers[has_hosts], activity, shares);
}

/* Guests are mostly popular models, while small TACs are mostly rare ones. */
static void estimate_sizes(float odds[SIZE_CLASSES][SIZE_CLASSES], const size_counts *counts) {
    for (size_t usual = 0; usual < SIZE_CLASSES; usual++) {
        float of_handsets = (total(&counts->owners_handsets[usual], 1) + 1) /
                            (total(counts->owners_handsets, SIZE_CLASSES) + SIZE_CLASSES);
        float as_guest = update(of_handsets, counts->guests, SIZE_CLASSES, usual);
        for (size_t size = 0; size < SIZE_CLASSES; size++)
            odds[size][usual] =
                fminf(priors.greatest_owner_odds, update_weighted(as_guest, priors.size_weight,
                                                                  counts->owners[size], SIZE_CLASSES, usual) /
                                                      as_guest);
    }
}

static void estimate_classes(network_rates *self, const rate_counts *counts) {
    for (size_t size = 0; size < SIZE_CLASSES; size++)
        for (device_class which = 0; which < CLASSES; which++)
            self->classes[size][which] =
                update(priors.classes[which].share, counts->classes[size], CLASSES, which);
}

/* A router carries several devices' traffic, and a meter next to none. How much is wholly learned, and a load
 * that few devices have says nothing. */
static void estimate_loads(float odds[LOADS][CLASSES], const soft_count counts[LOADS][CLASSES]) {
    soft_count devices[CLASSES] = {0};
    for (size_t load = 0; load < LOADS; load++)
        for (device_class which = 0; which < CLASSES; which++)
            devices[which] += counts[load][which];
    for (device_class which = 0; which < CLASSES; which++) {
        float share = total(&devices[which], 1) / fmaxf(1, total(devices, CLASSES));
        for (size_t load = 0; load < LOADS; load++)
            odds[load][which] = (total(&counts[load][which], 1) + priors.load_weight) /
                                (share * total(counts[load], CLASSES) + priors.load_weight);
    }
}

static void estimate_radios(network_rates *self, const rate_counts *counts) {
    soft_count devices[RADIO_TYPES] = {0};
    for (size_t usual = 0; usual < RADIO_TYPES; usual++)
        for (size_t radio = 0; radio < RADIO_TYPES; radio++)
            devices[radio] += counts->radios[usual][radio];
    for (size_t radio = 0; radio < RADIO_TYPES; radio++) {
        float anywhere = update(1.0F / RADIO_TYPES, devices, RADIO_TYPES, radio);
        for (size_t usual = 0; usual < RADIO_TYPES; usual++)
            self->radio_odds[usual][radio] =
                usual && radio ? update(anywhere, counts->radios[usual], RADIO_TYPES, radio) / anywhere : 1;
    }
}

void rates_estimate(network_rates *self, const rate_counts *counts) {
    estimate_answers(self, counts);
    estimate_classes(self, counts);
    for (size_t system = 0; system < PHONE_SYSTEMS; system++)
        estimate_sizes(self->owner_odds[system], &counts->sizes[system]);
    for (size_t group = 0; group < LOAD_GROUPS; group++)
        estimate_loads(self->load_odds[group], counts->loads[group]);
    estimate_radios(self, counts);
}
