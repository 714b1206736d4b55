/* Bayes's rule over a few hypotheses: the device is each named model in turn, or it is of each class and
 * never names itself. A hypothesis says which of the things that a handset showed are its own, and so which
 * are guests'. Its likelihood is a chain of yes-or-no questions to each handset (rates.h), times:
 *
 * - for each guest, the chance of that model. One guest on handset after handset is a coincidence, the more
 * so the rarer its model, and a guest with an IMS agent is next to impossible;
 * - for the owner, the chance that a device of this size and radio is that model;
 * - how often a device of the class sends this many records for each handset;
 * - what the makers' hosts say, each being the owner's or a guest's.
 *
 * The handsets of one device are alike, so each question is a Polya urn: its answers so far move the rate for
 * the next handset. The posterior is the expectation step of EM, and is counted towards the next round's
 * rates. */
#include "recognize/learned/owner.h"

#include <assert.h>
#include <math.h>

enum { MOST_GUESTS = 3, MOST_OWNERS = 6, MOST_HYPOTHESES = CLASSES * (MOST_OWNERS + 1) };

/* What the voters showed, whoever the owner is. */
typedef struct observations {
    const owner_evidence *seen;
    const network_rates *rates;
    voter_set nameless[SYSTEMS];
    uint8_t names[MOST_VOTERS][PHONE_SYSTEMS];
    bool has_hosts;
    size_t load, load_group;
} observations;

typedef struct hypothesis {
    device_class class;
    const named_model *owner; /* or NULL */
    double log_chance, chance;
    double brands[MOST_HOST_BRANDS]; /* their chances, given the hypothesis */
    voter_set shared;
} hypothesis;

static void observe(observations *self) {
    const profile *traffic = self->seen->traffic;
    voter_set shown[SYSTEMS + 1] = {0}, named = 0;
    for (platform each = PLATFORM_NONE; each < PLATFORMS; each++)
        shown[platforms[each].system] |= traffic->platforms[each];
    for (const named_model *model = self->seen->models; model < self->seen->models + self->seen->model_count;
         model++) {
        named |= model->claimed->voters;
        for (voter_set rest = model->claimed->voters; rest; rest &= rest - 1)
            self->names[first_voter(rest)][model->system]++;
    }
    for (system_group system = 0; system < SYSTEMS; system++)
        self->nameless[system] = traffic->nameless[system] | (shown[system] & ~named);
    self->nameless[SYSTEM_OTHER_PHONE] &= ~shown[SYSTEM_ANDROID]; /* Android's apps use Java's words too */
    self->has_hosts = traffic->hosts.handsets > 0;
    self->load = (size_t)fminf(LOADS - 1, 2 * log2f(fmaxf(1, traffic->records / traffic->handsets)));
    self->load_group = MIN(LOAD_GROUPS - 1, size_class(traffic->handsets) / 2);
}

/* The questions put to one device under one hypothesis. */
typedef struct interview {
    const float (*rates)[ACTIVITIES], *likeness;
    soft_count (*counts)[ACTIVITIES][2]; /* where to count the answers in place of weighing them, or NULL */
    soft_count weight;
    size_t activity;
    double numerator, denominator;
    float (*answers)[2]; /* by question */
    struct residuals {
        float sum, squares, variance;
    } * residuals; /* by question, with the counts */
} interview;

#define ALWAYS_INLINE inline __attribute__((always_inline))

static ALWAYS_INLINE bool ask(interview *self, unsigned asked, bool answer) {
    float rate = self->rates[asked][self->activity];
    float *so_far = self->answers[asked];
    if (self->counts) {
        self->counts[asked][self->activity][answer] += self->weight;
        struct residuals *own = &self->residuals[asked];
        float residual = (float)answer - rate;
        *own = (struct residuals){own->sum + residual, own->squares + residual * residual,
                                  own->variance + rate * (1 - rate)};
        so_far[answer]++;
        return answer;
    }
    double likeness = self->likeness[asked];
    self->denominator *= likeness + so_far[false] + so_far[true];
    self->numerator *= likeness * fabsf((float)!answer - rate) + so_far[answer]++;
    return answer;
}

/* True if the handset has guests. */
static ALWAYS_INLINE bool ask_handset(interview *self, const observations *all, const hypothesis *as,
                                      unsigned voter) {
    bool is_named = as->owner && voter_is_in(as->owner->claimed->voters, voter);
    bool is_sharing = ask(self, SHOWS_COMPUTER, voter_is_in(all->nameless[SYSTEM_COMPUTER], voter));
    for (system_group system = 0; system < PHONE_SYSTEMS; system++) {
        unsigned guests = all->names[voter][system] - (unsigned)(is_named && system == as->owner->system);
        handset_state state = is_sharing ? SO_FAR_SHARING : SO_FAR_ALONE;
        for (unsigned guest = 0;
             guest < MOST_GUESTS &&
             ask(self, SHOWS_NAMED_GUEST + system * SO_FAR_STATES + state, guest < guests);
             guest++)
            state = SO_FAR_NAMED_GUEST;
        bool is_shown = ask(self, SHOWS_SYSTEM + system * SO_FAR_STATES + state,
                            voter_is_in(all->nameless[system], voter));
        is_sharing |= guests || (is_shown && (device_class)system != as->class);
    }
    bool shows_system = class_is_phone(as->class) && voter_is_in(all->nameless[as->class], voter);
    ask(self, SHOWS_OWN_NAME + shows_system, is_named);
    return is_sharing;
}

static ALWAYS_INLINE void ask_device(interview *self, const observations *all) {
    const profile *traffic = all->seen->traffic;
    const host_evidence *hosts = &all->seen->hosts;
    self->activity = traffic->activities[0];
    /* Not on one handset of many, which may have a rewritten IMEI. */
    unsigned least = 1 + voter_count(traffic->voters) / 12;
    ask(self, SHOWS_ROUTER_AGENT, voter_count(all->nameless[SYSTEM_ROUTER]) >= least);
    ask(self, SHOWS_MODULE_AGENT, voter_count(all->nameless[SYSTEM_MODULE]) >= least);
    if (!hosts->is_known)
        return;
    ask(self, CALLS_COMMON_HOSTS + (all->nameless[SYSTEM_ANDROID] || all->nameless[SYSTEM_APPLE]),
        hosts->calls_common);
    ask(self, CALLS_RARE_HOSTS + (traffic->hosts.handsets > 1), hosts->calls_rare);
}

static double log_answers(const observations *all, hypothesis *as) {
    const profile *traffic = all->seen->traffic;
    float answers[QUESTIONS][2] = {0};
    interview asking = {all->rates->answers[all->has_hosts][as->class], all->rates->likeness[as->class],
                        .answers = answers, .numerator = 1, .denominator = 1};
    for (size_t context = 0; as->owner && context < 2; context++)
        memcpy(asking.answers[SHOWS_OWN_NAME + context], as->owner->naming, sizeof as->owner->naming);
    double log_chance = 0;
    ask_device(&asking, all);
    for (voter_set rest = traffic->voters | traffic->witnesses; rest; rest &= rest - 1) {
        asking.activity = traffic->activities[first_voter(rest)];
        as->shared |= ask_handset(&asking, all, as, first_voter(rest)) ? rest & -rest : 0;
        if (asking.denominator > 1e100 || asking.numerator < 1e-100) {
            log_chance += log(asking.numerator / asking.denominator);
            asking.numerator = asking.denominator = 1;
        }
    }
    return log_chance + log(asking.numerator / asking.denominator);
}

/* How much likelier the model is to show as it did if it owns the device than if it is a guest, or no model.
 */
static double log_owner_odds(const observations *all, const named_model *model) {
    const double repeated_non_model = 0.3;
    const profile *traffic = all->seen->traffic;
    const claim *claimed = model->claimed;
    double handsets = voter_count(claimed->voters & ~traffic->masked),
           repeats = voter_count(claimed->voters) - 1.0;
    double on_handsets = fmax(0, handsets - 1);
    double as_guest = pow(fmaxf(model->popularity, priors.repeated_guest), on_handsets) *
                      pow(fmaxf(model->popularity, priors.repeated_guest_masked), repeats - on_handsets);
    double as_other = claimed->belief * as_guest + (1 - claimed->belief) * pow(repeated_non_model, repeats);
    double odds = claimed->belief / as_other / (claimed->is_in_ims ? priors.ims_guest : 1);
    if (!traffic->masked)
        odds *= all->rates->owner_odds[model->system][size_class(traffic->handsets)][model->usual_size];
    return log(odds * all->rates->radio_odds[model->usual_radio][traffic->radio]);
}

/* The likelihood ratio of one brand's hosts, where its handsets are not the owner's: they are guests', or
 * chance. */
static double log_guest_ratio(const observations *all, const hypothesis *as, const called_brand *called) {
    const owner_evidence *seen = all->seen;
    double handsets = seen->hosts.handsets;
    double scale = handsets / fmax(1, voter_count(seen->traffic->voters)), callers = called->handsets,
           unbranded = 0;
    for (const named_model *model = seen->models; model < seen->models + seen->model_count; model++) {
        double shown =
            model == as->owner ? 0 : scale * voter_count(model->claimed->voters & seen->traffic->voters);
        callers -= model->brand == called->brand ? shown : 0;
        unbranded += !model->has_brand && model->system == SYSTEM_ANDROID ? shown : 0;
    }
    if (callers <= 0)
        return fmax(0, called->log_ratio);
    double guest =
        fmaxf(priors.least_guest_of_brand, called->share * priors.guest_of_brand[as->class == CLASS_ROUTER]);
    double named = fmin(unbranded, callers);
    double log_chance = named * log(fmax(guest, called->share)) +
                        (callers - named) * log(fmin(1, guest * handsets / callers));
    return fmax(0, called->log_ratio + log_chance);
}

/* Over all brands but those that share hosts with one before them or with the owner's. */
static double log_guests_hosts(const host_evidence *hosts, const double *ratios, uint64_t explained) {
    double sum = 0;
    for (size_t place = 0; place < hosts->count; place++) {
        uint64_t own = hosts->brands[place].hosts;
        sum += 2 * voter_count(own & explained) < voter_count(own) ? ratios[place] : 0;
        explained |= own;
    }
    return sum;
}

/* Where the owner's brand is not known, each brand is tried. */
static double log_hosts(const observations *all, hypothesis *as) {
    const host_evidence *hosts = &all->seen->hosts;
    if (!all->has_hosts)
        return 0;
    double as_guests[MOST_HOST_BRANDS], terms[MOST_HOST_BRANDS];
    for (size_t place = 0; place < hosts->count; place++)
        as_guests[place] = log_guest_ratio(all, as, &hosts->brands[place]);
    double all_guests = log_guests_hosts(hosts, as_guests, 0);
    if (as->class != CLASS_ANDROID)
        return all_guests;
    if (as->owner && as->owner->has_brand) {
        uint64_t explained = 0;
        for (size_t place = 0; place < hosts->count; place++) {
            as->brands[place] = hosts->brands[place].brand == as->owner->brand;
            explained |= as->brands[place] > 0 ? hosts->brands[place].hosts : 0;
        }
        return as->owner->brand_log_ratio + log_guests_hosts(hosts, as_guests, explained);
    }
    bool has_model = as->owner;
    double rest = log(hosts->other_brands[has_model]) + all_guests, most = rest;
    for (size_t place = 0; place < hosts->count; place++) {
        const called_brand *called = &hosts->brands[place];
        terms[place] = logf(called->prior[has_model]) + called->log_ratio +
                       log_guests_hosts(hosts, as_guests, called->hosts);
        most = fmax(most, terms[place]);
    }
    double sum = exp(rest - most);
    for (size_t place = 0; place < hosts->count; place++)
        sum += as->brands[place] = exp(terms[place] - most);
    for (size_t place = 0; place < hosts->count; place++)
        as->brands[place] /= sum;
    return most + log(sum);
}

/* The handsets' answers cost most and can only lower the chance, so they are not asked for when it is already
 * negligible beside `best`, the greatest so far. */
static hypothesis suppose(const observations *all, device_class class, const named_model *owner,
                          double *best) {
    const double negligible = -16;
    const profile *traffic = all->seen->traffic;
    hypothesis as = {.class = class, .owner = owner};
    size_t size = traffic->masked ? 0 : size_class(traffic->handsets);
    as.log_chance = logf(all->rates->classes[size][class]) + log_hosts(all, &as);
    as.log_chance += traffic->masked ? 0 : logf(all->rates->load_odds[all->load_group][all->load][class]);
    as.log_chance += owner ? log_owner_odds(all, owner) : 0;
    if (class_is_phone(class) && traffic->ims_systems >> class & 1)
        as.log_chance -= logf(priors.ims_guest);
    if (as.log_chance > *best + negligible)
        as.log_chance += log_answers(all, &as);
    assert(!isnan(as.log_chance));
    *best = fmax(*best, as.log_chance);
    return as;
}

/* A name on a sliver of the handsets does not own a device whose other handsets show another system. */
static bool is_fringe(const observations *all, const named_model *model) {
    const profile *traffic = all->seen->traffic;
    if (traffic->masked ||
        profile_handsets(traffic, model->claimed->voters & traffic->witnesses) >=
            priors.fringe_share * traffic->handsets ||
        !traffic->witnesses || traffic->naming_handsets == 0)
        return false;
    unsigned own = voter_count(all->nameless[model->system] & traffic->voters), most = 0;
    for (system_group system = 0; system < SYSTEMS; system++)
        most = MAX(most, voter_count(all->nameless[system] & traffic->voters));
    return most > 2 * own + 2;
}

static size_t list_hypotheses(const observations *all, hypothesis *out) {
    size_t count = 0;
    double best = -INFINITY;
    const owner_evidence *seen = all->seen;
    for (size_t index = 0, owners = 0; index < seen->model_count && owners < MOST_OWNERS; index++) {
        const named_model *model = &seen->models[index];
        bool is_outvoted =
            4 * voter_count(model->claimed->voters) < voter_count(seen->models->claimed->voters);
        if ((is_outvoted && !model->claimed->is_in_ims) || is_fringe(all, model))
            continue;
        owners++;
        for (unsigned classes = model->classes; classes; classes &= classes - 1)
            out[count++] = suppose(all, (device_class)__builtin_ctz(classes), model, &best);
    }
    for (device_class class = 0; class < CLASSES; class ++)
        out[count++] = suppose(all, class, NULL, &best);
    assert(count <= MOST_HYPOTHESES);
    return count;
}

static soft_count soft(double share) {
    return (soft_count)(share * SOFT_ONE + 0.5);
}

static void count_hypothesis(const observations *all, const hypothesis *as, rate_counts *counts) {
    const profile *traffic = all->seen->traffic;
    struct residuals residuals[QUESTIONS] = {0};
    float answers[QUESTIONS][2] = {0};
    interview asking = {all->rates->answers[all->has_hosts][as->class],
                        all->rates->likeness[as->class],
                        .counts = counts->answers[all->has_hosts][as->class],
                        .weight = soft(as->chance),
                        .answers = answers,
                        .residuals = residuals};
    counts->handsets[as->class] += soft(as->chance * traffic->handsets);
    size_t size = traffic->masked ? 0 : size_class(traffic->handsets);
    counts->classes[size][as->class] += asking.weight;
    counts->loads[all->load_group][all->load][as->class] += traffic->masked ? 0 : asking.weight;
    ask_device(&asking, all);
    asking.weight = soft(as->chance * fmin(1, priors.device_weight / (float)voter_count(traffic->voters)));
    for (voter_set rest = traffic->voters; rest; rest &= rest - 1) {
        asking.activity = traffic->activities[first_voter(rest)];
        ask_handset(&asking, all, as, first_voter(rest));
    }
    for (question asked = 0; asked < SHOWS_ROUTER_AGENT && !traffic->masked; asked++) {
        const struct residuals *own = &residuals[asked];
        float others = asking.answers[asked][false] + asking.answers[asked][true] - 1,
              weight = (float)asking.weight;
        counts->covariance[as->class][asked] += (soft_count)(weight * (own->sum * own->sum - own->squares));
        counts->variance[as->class][asked] += (soft_count)(weight * others * own->variance);
    }
}

static void count_models(const owner_evidence *seen, const ownership *found, rate_counts *counts) {
    const profile *traffic = seen->traffic;
    for (size_t index = 0; index < seen->model_count && !traffic->masked; index++) {
        const named_model *model = &seen->models[index];
        double chance = found->models[index];
        size_counts *sizes = &counts->sizes[model->system];
        sizes->owners[size_class(traffic->handsets)][model->usual_size] += soft(chance);
        sizes->owners_handsets[model->usual_size] += soft(chance * traffic->handsets);
        sizes->guests[model->usual_size] += soft((1 - chance) * model->claimed->belief);
        counts->radios[model->usual_radio][traffic->radio] += model->usual_radio ? soft(chance) : 0;
    }
}

ownership find_owner(const owner_evidence *seen, const network_rates *rates, rate_counts *counts) {
    const double least_counted = 0.02;
    observations all = {.seen = seen, .rates = rates};
    observe(&all);
    hypothesis hypotheses[MOST_HYPOTHESES], *end = hypotheses + list_hypotheses(&all, hypotheses);
    const hypothesis *likeliest = hypotheses;
    for (const hypothesis *each = hypotheses; each < end; each++)
        likeliest = each->log_chance > likeliest->log_chance ? each : likeliest;
    double sum = 0;
    for (hypothesis *each = hypotheses; each < end; each++)
        sum += each->chance = exp(each->log_chance - likeliest->log_chance);
    assert(sum >= 1);
    ownership found = {.shared = likeliest->shared};
    for (hypothesis *each = hypotheses; each < end; each++) {
        each->chance /= sum;
        found.classes[each->class] += (float)each->chance;
        if (each->owner)
            found.models[each->owner - seen->models] += (float)each->chance;
        for (size_t place = 0; place < seen->hosts.count; place++)
            found.brands[place] += (float)(each->chance * each->brands[place]);
        if (counts && each->chance >= least_counted)
            count_hypothesis(&all, each, counts);
    }
    if (counts)
        count_models(seen, &found, counts);
    return found;
}
