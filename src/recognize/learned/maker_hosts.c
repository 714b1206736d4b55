/* A phone's system calls its maker. For each domain and brand, two stories are compared: the brand's handsets
 * call it as often as other Android phones do, or at a high rate of their own. Both are gamma-Poisson models,
 * so the chance of the second is known exactly, and stays low when a brand's one handset merely has a rare
 * app.
 *
 * A device's calls then give each brand a likelihood ratio, as in naive Bayes. Each call to one of the
 * brand's domains raises it, and calls that were expected and not made lower it. A host counts once, at
 * whichever of itself and its parents speaks most for the brand. */
#include "recognize/learned/maker_hosts.h"

#include "recognize/learned/names.h"

#include <assert.h>
#include <math.h>

enum {
    MOST_DOMAINS = 1 << 18,
    MOST_BRAND_KEY = 64,
    MOST_CALLED_BRANDS = 64,
    FEWEST_PHONES = 3,
    EXPOSURE_STEPS = 64
};

typedef struct domain_statistics {
    float phones;        /* devices that surely are phones, and called it */
    float calls;         /* by Android phones */
    float brand_calls;   /* by those of the brand that is being learned */
    float shares;        /* the sum over devices of the share of handsets that called it */
    uint32_t brand;      /* that called it, or NO_ID for several */
    uint32_t parent;     /* or 0 */
    uint32_t first_link; /* or 0 */
    name_start owner;
} domain_statistics;

/* A domain that may be a brand's own. */
typedef struct brand_link {
    uint32_t brand, next;
    float log_lift, rate; /* the rate is beyond that of other phones */
} brand_link;

typedef struct brand_statistics {
    slice name;
    float devices, handsets, devices_not_in_name;
    float rate;            /* of calls to all its domains */
    uint32_t first_device; /* plus one */
} brand_statistics;

struct maker_hosts {
    hash_index domain_ids, brand_ids;
    domain_statistics *domains;
    brand_statistics *brands;
    uint32_t *next_devices; /* of the same brand, plus one */
    uint32_t *touched;
    brand_link *links;
    size_t link_count, link_capacity;
    float correlation; /* between two handsets of one device, in the hosts that they call */
    float calls_a_handset, phones, exposure, branded_devices, branded_handsets;
    /* By whether the device has a model: the sum of the brands' priors, and then, by its exposure, that sum
     * weighed by the chance of calling none of each brand's hosts. */
    float prior_sums[2];
    double silence[EXPOSURE_STEPS + 1][2];
};

static void bind(maker_hosts *self, bool may_add, host_profile *hosts) {
    for (called_host *host = hosts->items; host < hosts->items + hosts->count; host++)
        for (uint32_t *domain = host->domains; domain < host->domains + DOMAIN_LEVELS; domain++)
            *domain = *domain ? hash_index_number(&self->domain_ids, may_add, *domain) : 0;
}

void maker_hosts_bind(maker_hosts *self, profile *traffic) {
    bind(self, false, &traffic->hosts);
}

static void find_parents(maker_hosts *self, const host_profile *hosts) {
    for (const called_host *host = hosts->items; host < hosts->items + hosts->count; host++)
        for (uint32_t level = DOMAIN_LEVELS, parent = 0; level--;)
            if (host->domains[level] && host->domains[level] != parent) {
                self->domains[host->domains[level]].parent = parent;
                self->domains[host->domains[level]].owner = host->owner;
                parent = host->domains[level];
            }
}

maker_hosts *maker_hosts_new(profile *profiles, size_t count) {
    maker_hosts *self = g_new0(maker_hosts, 1);
    size_t hosts = 0;
    float calls = 1, handsets = 1;
    for (const profile *each = profiles; each < profiles + count; each++) {
        hosts += each->hosts.count;
        calls += each->hosts.calls;
        handsets += each->hosts.handsets;
    }
    self->calls_a_handset = calls / handsets;
    bool ok = hash_index_init(&self->domain_ids, MIN(DOMAIN_LEVELS * hosts, MOST_DOMAINS)) &&
              hash_index_init(&self->brand_ids, count);
    for (size_t index = 0; ok && index < count; index++)
        bind(self, true, &profiles[index].hosts);
    self->domains = calloc(self->domain_ids.count + 1, sizeof *self->domains);
    self->touched = calloc(self->domain_ids.count + 1, sizeof *self->touched);
    self->brands = calloc(count + 1, sizeof *self->brands);
    self->next_devices = calloc(count + 1, sizeof *self->next_devices);
    if (!ok || !self->domains || !self->touched || !self->brands || !self->next_devices) {
        maker_hosts_free(self);
        return NULL;
    }
    for (size_t index = 0; index < count; index++)
        find_parents(self, &profiles[index].hosts);
    return self;
}

void maker_hosts_free(maker_hosts *self) {
    if (!self)
        return;
    hash_index_free(&self->domain_ids);
    hash_index_free(&self->brand_ids);
    free(self->domains);
    free(self->touched);
    free(self->brands);
    free(self->next_devices);
    free(self->links);
    g_free(self);
}

/* A device's handsets are alike, so each counts as less than one: a survey's design effect. */
static float scale_of(const maker_hosts *self, const host_profile *hosts) {
    return fminf(1 / (1 + (hosts->handsets - 1) * self->correlation), priors.device_weight / hosts->handsets);
}

/* In handsets. A quiet one misses some of its maker's hosts, but a busy one has no more of them to call. */
static float exposure_of(const maker_hosts *self, const host_profile *hosts) {
    if (!hosts->count)
        return 0;
    return scale_of(self, hosts) * hosts->handsets *
           sqrtf(fminf(1, hosts->calls / hosts->handsets / self->calls_a_handset));
}

/* One app calls several hosts of its domain, so the further ones add little to a parent. */
static float calls_at(const called_host *host, size_t level) {
    return host->handsets * (level && host->is_sibling ? priors.sibling_host : 1);
}

static uint64_t brand_hash(slice brand) {
    char key[KEY_GROWTH * MOST_BRAND_KEY];
    return hash_key((slice){key, name_fold((slice){brand.data, MIN(brand.size, MOST_BRAND_KEY)}, key)});
}

uint32_t maker_hosts_number(const maker_hosts *self, slice brand) {
    uint32_t id = brand.size ? hash_index_find(&self->brand_ids, brand_hash(brand)) : NO_ID;
    return id == NO_ID ? 0 : id + 1;
}

slice maker_hosts_name(const maker_hosts *self, uint32_t brand) {
    assert(brand && brand <= self->brand_ids.count);
    return self->brands[brand].name;
}

static bool is_surely_phone(const verdict *found) {
    return found && found->classes[CLASS_ANDROID] + found->classes[CLASS_APPLE] >= priors.inferred;
}

static void add_to_brand(maker_hosts *self, uint32_t index, const profile *traffic, device_brand brand) {
    brand_statistics *own = &self->brands[hash_index_number(&self->brand_ids, true, brand_hash(brand.name))];
    own->name = own->devices > 0 ? own->name : brand.name;
    own->devices++;
    own->devices_not_in_name += (float)!brand.is_in_name;
    own->handsets += traffic->handsets;
    self->next_devices[index] = own->first_device;
    own->first_device = index + 1;
    self->branded_devices++;
    self->branded_handsets += traffic->handsets;
    uint32_t number = (uint32_t)(own - self->brands);
    for (const called_host *host = traffic->hosts.items; host < traffic->hosts.items + traffic->hosts.count;
         host++) {
        uint32_t *caller = &self->domains[host->domains[0]].brand;
        *caller = !*caller || *caller == number ? number : NO_ID;
    }
}

/* How much likelier a host is to be called by another handset of the same device than by one of any device.
 * It goes by the hosts that several brands call, since makers' own are meant to differ. */
static float measure_correlation(maker_hosts *self, const profile *profiles, size_t count) {
    float devices = 0, same = 0, any = 0, pairs = 0;
    for (const profile *each = profiles; each < profiles + count; each++) {
        devices += (float)(each->hosts.count > 0);
        for (const called_host *host = each->hosts.items; host < each->hosts.items + each->hosts.count;
             host++)
            self->domains[host->domains[0]].shares += host->handsets / each->hosts.handsets;
    }
    for (const profile *each = profiles; each < profiles + count; each++)
        for (size_t index = 0; index < each->hosts.count && each->hosts.handsets > 1; index++) {
            const called_host *host = &each->hosts.items[index];
            const domain_statistics *domain = &self->domains[host->domains[0]];
            if (domain->brand != NO_ID || !host->domains[0])
                continue;
            float share = host->handsets / each->hosts.handsets;
            pairs += share;
            same += share * (host->handsets - 1) / (each->hosts.handsets - 1);
            any += share * (domain->shares - share) / (devices - 1);
        }
    return CLAMP((same - any) / (pairs - any + priors.host_pair_weight), 0, 1);
}

static void add_calls(maker_hosts *self, const profile *traffic, const verdict *found, device_brand brand) {
    const host_profile *hosts = &traffic->hosts;
    bool is_android = found->classes[CLASS_ANDROID] >= priors.clear, is_phone = is_surely_phone(found);
    if (!hosts->count)
        return;
    float weight = !is_android ? 0 : brand.name.size ? 1 : priors.unbranded_weight;
    self->phones += (float)is_phone;
    self->exposure += weight * exposure_of(self, hosts);
    weight *= scale_of(self, hosts);
    for (const called_host *host = hosts->items; host < hosts->items + hosts->count; host++) {
        self->domains[host->domains[0]].phones += (float)is_phone;
        for (size_t level = 0; level < DOMAIN_LEVELS; level++)
            self->domains[host->domains[level]].calls += weight * calls_at(host, level);
    }
}

/* lgamma sets a global variable. */
static double log_gamma(double value) {
    int sign;
    return lgamma_r(value, &sign);
}

/* Of so many calls in this exposure, where the rate has a gamma prior; less a term that no prior changes. */
static double log_evidence(double calls, double exposure, double shape, double inverse_scale) {
    return log_gamma(shape + calls) - log_gamma(shape) + shape * log(inverse_scale) -
           (shape + calls) * log(inverse_scale + exposure);
}

static bool is_named_after(const domain_statistics *domain, slice brand) {
    char key[KEY_GROWTH * MOST_BRAND_KEY];
    size_t size = name_fold((slice){brand.data, MIN(brand.size, MOST_BRAND_KEY)}, key);
    return size > 1 && !memcmp(key, domain->owner.letters, MIN(size, sizeof domain->owner.letters));
}

/* Its log lift is 0 when the domain is not the brand's. */
static brand_link test_domain(const maker_hosts *self, const domain_statistics *domain, slice brand,
                              double exposure) {
    const double unseen_calls = 0.3, least_chance = 0.02;
    double calls = domain->brand_calls, others = fmax(0, domain->calls - calls) + unseen_calls;
    double others_exposure = fmax(0, self->exposure - exposure) + 1, usual = others / others_exposure;
    double own = (calls + 1) / (exposure + 1 / priors.maker_rate);
    if (fmin(own, calls / exposure) < priors.least_lift * usual)
        return (brand_link){0};
    double prior = is_named_after(domain, brand)
                       ? priors.namesake_domain
                       : fmin(0.1, priors.maker_domains / (double)self->domain_ids.count);
    double odds = prior * exp(fmin(30, log_evidence(calls, exposure, 1, 1 / priors.maker_rate) -
                                           log_evidence(calls, exposure, others, others_exposure)));
    double chance = odds / (1 + odds), extra = chance * (own - usual);
    return chance < least_chance
               ? (brand_link){0}
               : (brand_link){.log_lift = (float)log1p(extra / usual), .rate = (float)extra};
}

static const brand_link *link_of(const maker_hosts *self, uint32_t domain, uint32_t brand) {
    for (uint32_t id = self->domains[domain].first_link; id; id = self->links[id].next)
        if (self->links[id].brand == brand)
            return &self->links[id];
    return NULL;
}

/* Returns how many domains it touched. */
static size_t count_brand_calls(maker_hosts *self, uint32_t brand, const profile *profiles, float *exposure) {
    size_t touched = 0;
    for (uint32_t next = self->brands[brand].first_device; next; next = self->next_devices[next - 1]) {
        const host_profile *hosts = &profiles[next - 1].hosts;
        *exposure += exposure_of(self, hosts);
        for (const called_host *host = hosts->items; host < hosts->items + hosts->count; host++)
            for (const uint32_t *id = host->domains; id < host->domains + DOMAIN_LEVELS; id++) {
                if (!*id)
                    continue;
                if (self->domains[*id].brand_calls == 0)
                    self->touched[touched++] = *id;
                self->domains[*id].brand_calls +=
                    scale_of(self, hosts) * calls_at(host, (size_t)(id - host->domains));
            }
    }
    return touched;
}

static bool learn_brand(maker_hosts *self, uint32_t brand, const profile *profiles) {
    float exposure = 0;
    size_t touched = count_brand_calls(self, brand, profiles, &exposure);
    if (!RESERVE(self->links, self->link_capacity, self->link_count + touched))
        return false;
    for (const uint32_t *id = self->touched; id < self->touched + touched; id++) {
        domain_statistics *domain = &self->domains[*id];
        brand_link link = test_domain(self, domain, self->brands[brand].name, exposure);
        domain->brand_calls = 0;
        if (link.log_lift == 0)
            continue;
        self->links[self->link_count] = (brand_link){brand, domain->first_link, link.log_lift, link.rate};
        domain->first_link = (uint32_t)self->link_count++;
    }
    /* A parent's calls include its children's. */
    for (const uint32_t *id = self->touched; id < self->touched + touched; id++) {
        const brand_link *link = link_of(self, *id, brand);
        uint32_t parent = self->domains[*id].parent;
        if (link && !link_of(self, parent, brand) && !link_of(self, self->domains[parent].parent, brand))
            self->brands[brand].rate += link->rate;
    }
    return true;
}

/* What `calls` to a brand's domains add to their lifts, given how many were expected. */
static double log_surprise(const maker_hosts *self, uint32_t brand, double calls, double exposure) {
    double spread = priors.host_spread, expected = self->brands[brand].rate * exposure;
    return calls > 0 ? log_evidence(calls, expected, spread, spread) : -spread * log1p(expected / spread);
}

static float brand_prior(const maker_hosts *self, uint32_t brand, bool has_model) {
    const brand_statistics *own = &self->brands[brand];
    float prior = (1 - priors.unknown_brand) * own->devices / self->branded_devices;
    return has_model ? prior * (own->devices_not_in_name + 0.5F) / (own->devices + 1) : prior;
}

static float exposure_at(size_t step) {
    return priors.device_weight * (float)step / EXPOSURE_STEPS;
}

static void sum_priors(maker_hosts *self) {
    for (size_t has_model = 0; has_model < 2; has_model++) {
        self->prior_sums[has_model] = priors.unknown_brand;
        for (uint32_t brand = 1; brand <= self->brand_ids.count; brand++)
            self->prior_sums[has_model] += brand_prior(self, brand, has_model);
    }
    for (size_t step = 0; step <= EXPOSURE_STEPS; step++) {
        double *sums = self->silence[step];
        sums[false] = sums[true] = priors.unknown_brand;
        for (uint32_t brand = 1; brand <= self->brand_ids.count; brand++) {
            double chance = exp(log_surprise(self, brand, 0, exposure_at(step)));
            sums[false] += chance * brand_prior(self, brand, false);
            sums[true] += chance * brand_prior(self, brand, true);
        }
    }
}

bool maker_hosts_learn(maker_hosts *self, const profile *profiles, const verdict *verdicts,
                       const device_brand *brands, size_t count) {
    for (domain_statistics *each = self->domains; each <= self->domains + self->domain_ids.count; each++)
        *each = (domain_statistics){.parent = each->parent, .owner = each->owner};
    memset(self->brands, 0, (self->brand_ids.count + 1) * sizeof *self->brands);
    hash_index_clear(&self->brand_ids);
    self->phones = self->exposure = self->branded_devices = self->branded_handsets = 0;
    self->link_count = 1;
    for (uint32_t index = 0; index < count; index++)
        if (brands[index].name.size && verdicts[index].classes[CLASS_ANDROID] >= priors.clear)
            add_to_brand(self, index, &profiles[index], brands[index]);
    self->correlation = measure_correlation(self, profiles, count);
    for (size_t index = 0; index < count; index++)
        add_calls(self, &profiles[index], &verdicts[index], brands[index]);
    self->domains[0] = (domain_statistics){0};
    for (uint32_t brand = 1; brand <= self->brand_ids.count; brand++)
        if (!learn_brand(self, brand, profiles))
            return false;
    sum_priors(self);
    return true;
}

bool maker_hosts_has(const maker_hosts *self, uint32_t brand, slice host) {
    host_facts facts = host_read(host);
    for (size_t level = 0; level < DOMAIN_LEVELS && facts.system == SYSTEM_NONE; level++) {
        uint32_t id = facts.domains[level] ? hash_index_find(&self->domain_ids, facts.domains[level]) : NO_ID;
        if (id != NO_ID && link_of(self, id + 1, brand))
            return true;
    }
    return false;
}

double maker_hosts_log_ratio(const maker_hosts *self, const host_evidence *seen, uint32_t brand) {
    for (const called_brand *each = seen->brands; each < seen->brands + seen->count; each++)
        if (each->brand == brand)
            return each->log_ratio;
    return brand ? log_surprise(self, brand, 0, seen->exposure) : 0;
}

typedef struct brand_calls {
    called_brand made;
    float calls;
    const called_host *last_host, *last_domain; /* the latter is the first host of that domain */
    float host_gain, domain_gain;               /* the most that they have given */
} brand_calls;

typedef struct brand_tally {
    brand_calls items[MOST_CALLED_BRANDS];
    size_t count;
} brand_tally;

static void tally_link(brand_tally *self, const brand_link *link, const called_host *host,
                       const called_host *domain, float scale) {
    brand_calls *own = self->items;
    while (own < self->items + self->count && own->made.brand != link->brand)
        own++;
    if (own == self->items + MOST_CALLED_BRANDS)
        return;
    if (own == self->items + self->count)
        self->items[self->count++] = (brand_calls){.made.brand = link->brand};
    float calls = scale * host->handsets, gain = calls * link->log_lift;
    if (own->last_host != host) {
        own->calls += calls * (own->last_domain == domain ? priors.sibling_host : 1);
        own->domain_gain = own->last_domain == domain ? own->domain_gain : 0;
        own->host_gain = 0;
        own->last_host = host;
        own->last_domain = domain;
        own->made.handsets = fmaxf(own->made.handsets, calls);
        own->made.hosts |= (uint64_t)1 << host->domains[0] % 64;
    }
    own->made.log_ratio += priors.sibling_host * fmaxf(0, gain - own->host_gain) +
                           (1 - priors.sibling_host) * fmaxf(0, gain - own->domain_gain);
    own->host_gain = fmaxf(own->host_gain, gain);
    own->domain_gain = fmaxf(own->domain_gain, gain);
}

static int likeliest_first(const void *left_address, const void *right_address) {
    const called_brand *left = left_address, *right = right_address;
    double lead = left->log_ratio - right->log_ratio + logf(left->prior[false] / right->prior[false]);
    return lead != 0 ? (lead < 0) - (lead > 0) : (left->brand > right->brand) - (left->brand < right->brand);
}

static void weigh_brands(const maker_hosts *self, brand_tally *tally, host_evidence *out) {
    for (brand_calls *each = tally->items; each < tally->items + tally->count; each++) {
        called_brand *made = &each->made;
        made->log_ratio += log_surprise(self, made->brand, each->calls, out->exposure);
        made->share = self->brands[made->brand].handsets / self->branded_handsets;
        for (size_t has_model = 0; has_model < 2; has_model++)
            made->prior[has_model] = brand_prior(self, made->brand, has_model) / self->prior_sums[has_model];
    }
    qsort(tally->items, tally->count, sizeof *tally->items, likeliest_first);
    for (; out->count < MIN(tally->count, MOST_HOST_BRANDS); out->count++)
        out->brands[out->count] = tally->items[out->count].made;
    size_t step = (size_t)lroundf(out->exposure / exposure_at(1));
    assert(step <= EXPOSURE_STEPS);
    double rest[2] = {self->silence[step][false], self->silence[step][true]};
    for (const called_brand *each = out->brands; each < out->brands + out->count; each++) {
        double chance = exp(log_surprise(self, each->brand, 0, exposure_at(step)));
        for (size_t has_model = 0; has_model < 2; has_model++)
            rest[has_model] -= chance * brand_prior(self, each->brand, has_model);
    }
    for (size_t has_model = 0; has_model < 2; has_model++)
        out->other_brands[has_model] = rest[has_model] / self->prior_sums[has_model];
}

host_evidence maker_hosts_weigh(const maker_hosts *self, const host_profile *hosts, const verdict *before) {
    host_evidence seen = {.handsets = scale_of(self, hosts) * hosts->handsets,
                          .exposure = exposure_of(self, hosts),
                          .is_known = self->phones >= FEWEST_PHONES && hosts->handsets > 0};
    brand_tally tally;
    tally.count = 0;
    float common = 0, rare = hosts->unreadable * hosts->handsets, own_say = (float)is_surely_phone(before);
    for (const called_host *host = hosts->items, *domain = host; host < hosts->items + hosts->count; host++) {
        domain = host->is_sibling ? domain : host;
        *(self->domains[host->domains[0]].phones > own_say ? &common : &rare) += host->handsets;
        for (size_t level = 0; level < DOMAIN_LEVELS; level++)
            for (uint32_t id = self->domains[host->domains[level]].first_link; id; id = self->links[id].next)
                tally_link(&tally, &self->links[id], host, domain, scale_of(self, hosts));
    }
    /* A module may share a time server with phones, but no more. */
    seen.calls_common = 2 * common >= hosts->handsets && (common > rare || common >= 3 * hosts->handsets);
    seen.calls_rare = 2 * rare > hosts->handsets;
    seen.other_brands[false] = seen.other_brands[true] = 1;
    if (self->brand_ids.count)
        weigh_brands(self, &tally, &seen);
    return seen;
}
