#include "recognize/learned/describe.h"

#include "recognize/apple.h"
#include "recognize/learned/product_lines.h"

#include <math.h>

static const char FROM_AGENTS[] = "its agents", FROM_HOSTS[] = "the hosts that it calls",
                  FROM_NAME[] = "the model's name", FROM_GUESTS[] = "the devices behind it";

double pooled_jaccard(const judged *self, const candidate *name) {
    name_statistics others = statistics_of_name(&self->known->agents, self->traffic, name, self->before);
    double both = profile_handsets(self->traffic, name->voters) + fmaxf(0, others.shown_at_home);
    double either =
        self->traffic->handsets + fmaxf(0, others.handsets) + fmaxf(0, others.shown - others.shown_at_home);
    return fmin(1, both / either);
}

static const char *spelling_of(const judged *self, const candidate *name) {
    return name ? commonest_spelling(&self->known->agents, self->traffic, name, self->before) : NULL;
}

static device_class likeliest_class(const verdict *found) {
    device_class best = 0;
    for (device_class each = 0; each < CLASSES; each++)
        best = found->classes[each] > found->classes[best] ? each : best;
    return best;
}

/* Those without guests, if there are any. */
static voter_set own_voters(const judged *self) {
    voter_set all = self->traffic->voters | self->traffic->witnesses;
    return all & ~self->found.shared ? all & ~self->found.shared : all;
}

/* The one that most of the voters' agents show, of this system. A plain "iOS" gives way to "iPhone". */
static platform commonest_platform(const profile *traffic, voter_set voters, system_group system) {
    platform best = PLATFORM_NONE;
    unsigned most = 0;
    for (platform each = PLATFORM_NONE; each < PLATFORMS; each++) {
        unsigned count = voter_count(traffic->platforms[each] & voters);
        if (platforms[each].system == system && platforms[each].type && count &&
            (count >= most || best == PLATFORM_IOS)) {
            most = best == PLATFORM_IOS ? count : MAX(most, count);
            best = each;
        }
    }
    return best;
}

/* That of the agents which named the model, where they show one. */
static platform platform_of_model(const candidate *model) {
    unsigned counts[PLATFORMS] = {0};
    platform best = PLATFORM_NONE;
    for (const mention *each = model->mentions; each < model->mentions + model->mention_count; each++) {
        counts[each->platform] += platforms[each->platform].type ? voter_count(each->voters) : 0;
        best = counts[each->platform] > counts[best] ? each->platform : best;
    }
    return best;
}

static bool has_host_brand(const verdict *found) {
    return found->host_brand && found->host_brand_chance >= priors.inferred_brand;
}

/* The connectivity check alone tells Android only in a network that is known to have it. */
static platform find_platform(const judged *self, const char **source) {
    const profile *traffic = self->traffic;
    platform found =
        self->found.finding == FINDING_MODEL ? platform_of_model(self->found.best) : PLATFORM_NONE;
    device_class class = likeliest_class(&self->found);
    *source = FROM_AGENTS;
    if (found || !class_is_phone(class) || self->found.classes[class] < priors.inferred)
        return found;
    if ((found = commonest_platform(traffic, own_voters(self), (system_group) class)) ||
        (found = commonest_platform(traffic, UINT64_MAX, (system_group) class)))
        return found;
    if (class == CLASS_ANDROID && traffic->platforms[PLATFORM_ANDROID_CHECK] &&
        self->known->agents.class_handsets[CLASS_ANDROID] > 0)
        return PLATFORM_ANDROID;
    *source = FROM_HOSTS;
    if (class == CLASS_OTHER_PHONE || (traffic->hosts.systems[class] == 0 && !has_host_brand(&self->found)))
        return PLATFORM_NONE;
    return class == CLASS_APPLE ? PLATFORM_IOS : PLATFORM_ANDROID;
}

static void find_brand(const judged *self, platform system, description *out) {
    const knowledge *known = self->known;
    found_brand brand = {0};
    if (self->found.finding == FINDING_MODEL)
        brand = makers_brand(&known->brands, &known->agents, self->traffic, self->found.best, self->before);
    out->sources.brand =
        brand.source == BRAND_FROM_PRODUCT_LINE ? "the maker's code prefix or product line" : FROM_AGENTS;
    out->said.brand_is_inferred = brand.source == BRAND_FROM_PRODUCT_LINE;
    if (!brand.name.size && platforms[system].system == SYSTEM_APPLE) {
        brand.name = SLICE("Apple");
        out->sources.brand = "its system, which only Apple's devices run";
        out->said.brand_is_inferred = true;
    } else if (!brand.name.size && self->traffic->form_brand &&
               !class_is_phone(likeliest_class(&self->found))) {
        brand.name = slice_of(self->traffic->form_brand);
    } else if (!brand.name.size && has_host_brand(&self->found) && self->found.finding != FINDING_CLONES) {
        brand.name = maker_hosts_name(known->hosts, self->found.host_brand);
        out->sources.brand = FROM_HOSTS;
        out->said.brand_is_inferred = true;
    }
    if (!brand.name.size)
        out->sources.brand = "other TACs of the same model"; /* if unify_answers finds one */
    if (brand.name.size && brand.name.size < sizeof out->brand) {
        out->said.brand = memcpy(out->brand, brand.name.data, brand.name.size);
        out->brand[brand.name.size] = '\0';
    }
}

static const char *type_of_model(const judged *self, slice model, const char **source) {
    const char *type = apple_type(model) ? apple_type(model) : product_line_type(model);
    *source = type ? FROM_NAME : FROM_AGENTS;
    voter_set own = self->found.best->voters & own_voters(self);
    bool is_tablet = voter_count(self->traffic->tablet_browsers & own) >
                     2 * voter_count(self->traffic->phone_browsers & own);
    return !type && is_tablet ? "tablet" : type;
}

/* A class's share of all devices is no reason: something in the traffic must point to it. */
static const char *find_type(const judged *self, platform system, description *out) {
    const profile *traffic = self->traffic;
    const float *chances = self->found.classes;
    const char *type =
        out->said.model ? type_of_model(self, slice_of(out->said.model), &out->sources.type) : NULL;
    if (type)
        return type;
    out->sources.type = system ? out->sources.family : traffic->hosts.handsets > 0 ? FROM_HOSTS : FROM_AGENTS;
    if (system)
        return platforms[system].type;
    for (system_group own = SYSTEM_ROUTER; own <= SYSTEM_MODULE; own++)
        if (2 * voter_count(traffic->nameless[own]) > voter_count(traffic->voters)) {
            out->sources.type = FROM_AGENTS;
            return own == SYSTEM_ROUTER ? "router" : "module";
        }
    bool shows_something = out->said.model || self->found.has_host_evidence;
    for (system_group each = 0; each < SYSTEMS; each++)
        shows_something |= traffic->nameless[each] != 0;
    if (chances[CLASS_ROUTER] >= priors.typed && self->found.finding != FINDING_CLONES) {
        out->sources.type = traffic->nameless[SYSTEM_ROUTER] ? FROM_AGENTS : FROM_GUESTS;
        return "router";
    }
    if (shows_something && chances[CLASS_MODULE] >= priors.typed)
        return "module";
    return shows_something && 1 - chances[CLASS_ROUTER] - chances[CLASS_MODULE] >= priors.typed ? "phone"
                                                                                                : NULL;
}

/* Agents with another likely name are guests', and so may be the nameless ones of a handset that has guests.
 */
static unsigned commonest_version(const judged *self, platform system) {
    const profile *traffic = self->traffic;
    uint64_t model = self->found.finding == FINDING_MODEL ? self->found.best->hash : 0;
    voter_set versions[UINT8_MAX + 1] = {0}, nameless = traffic->voters & ~self->found.shared;
    unsigned best = 0;
    for (const system_release *each = traffic->releases; each < traffic->releases + traffic->release_count;
         each++) {
        bool is_own = platforms[system].system == SYSTEM_APPLE
                          ? platforms[each->platform].system == SYSTEM_APPLE
                          : each->platform == system;
        if (is_own && (!each->name || each->name == model))
            versions[each->version] |= each->name ? each->voters : each->voters & nameless;
    }
    for (const system_release *each = traffic->releases; each < traffic->releases + traffic->release_count;
         each++) {
        unsigned count = voter_count(versions[each->version]), most = voter_count(versions[best]);
        best = count > most || (count && count == most && each->version > best) ? each->version : best;
    }
    return best;
}

static size_t reason_for_model(const judged *self, const char *name, char *text) {
    const profile *traffic = self->traffic;
    const candidate *best = self->found.best;
    voter_set handsets = (traffic->voters | traffic->witnesses) & ~traffic->masked;
    unsigned voters = voter_count(handsets);
    if (!voters)
        return (size_t)g_snprintf(
            text, LONGEST_REASON,
            "Its agents have \"%s\" where agents name a model. No serial numbers tell its "
            "handsets apart, so agents voted in their place.",
            name);
    return (size_t)g_snprintf(
        text, LONGEST_REASON, "%u of %u %shandset%s showed \"%s\" %s.", voter_count(best->voters & handsets),
        voters, traffic->handsets > (float)voters + 1 ? "sampled " : "", plural(voters), name,
        best->is_in_ims ? "as a model, also when registering for VoLTE" : "where agents name a model");
}

static void write_reason_for_model(const judged *self, const char *name, char *text) {
    size_t size = reason_for_model(self, name, text);
    long others = lroundf(
        statistics_of_name(&self->known->agents, self->traffic, self->found.best, self->before).devices);
    if (others > 0)
        size +=
            (size_t)g_snprintf(text + size, LONGEST_REASON - size,
                               " It is also the model of %ld other TAC%s.", others, plural((double)others));
    unsigned shared = voter_count(self->found.shared & ~self->traffic->masked);
    if (shared)
        g_snprintf(text + size, LONGEST_REASON - size,
                   " %u of the handsets also carried other devices' traffic.", shared);
}

static const char *write_reason(const judged *self, const char *name, char text[LONGEST_REASON]) {
    switch (self->found.finding) {
    case FINDING_MODEL:
        write_reason_for_model(self, name, text);
        return text;
    case FINDING_GUESTS:
        return "Its handsets carry the traffic of computers or of several phones, as routers and hotspots "
               "do, and "
               "no name stands out as their own.";
    case FINDING_BORROWED:
        g_snprintf(text, LONGEST_REASON,
                   "Too little ties \"%s\" to its own handsets to tell it from a guest on a hotspot.", name);
        return text;
    case FINDING_CLONES:
        return "Its handsets name different models, and none has a majority: the TAC is cloned, or belongs "
               "to a "
               "module that is built into several products.";
    case FINDING_DOUBTFUL:
        g_snprintf(text, LONGEST_REASON,
                   "The best candidate, \"%s\", stands where agents seldom name a model, and too little else "
                   "speaks for it.",
                   name);
        return text;
    default:
        return "None of its agents has anything that could be a model's name.";
    }
}

/* A service such as Windows Update says less than a computer's browser does: small devices run Windows too.
 */
static bool is_mixed(const judged *self) {
    const profile *traffic = self->traffic;
    bool shows_guests = self->found.best || traffic->platforms[PLATFORM_COMPUTER] ||
                        traffic->nameless[SYSTEM_ANDROID] || traffic->nameless[SYSTEM_APPLE];
    return self->found.finding == FINDING_CLONES || (self->found.finding == FINDING_GUESTS && shows_guests);
}

void describe(const judged *self, description *out) {
    static const char *const radios[RADIO_TYPES] = {NULL, "2G", "3G", "4G", "5G"};
    const verdict *found = &self->found;
    const char *best = spelling_of(self, found->best);
    answer *said = &out->said;
    out->sources = (value_sources){0};
    *said = (answer){.confidence = NAN,
                     .jaccard = NAN,
                     .radio = radios[self->traffic->radio],
                     .volte = self->traffic->has_ims ? "yes" : NULL,
                     .runner_up = best,
                     .reason = write_reason(self, best, out->reason)};
    if (found->finding == FINDING_MODEL) {
        said->model = best;
        said->runner_up = spelling_of(self, found->runner_up);
        said->confidence = found->confidence;
        said->jaccard = pooled_jaccard(self, found->best);
    }
    platform system = is_mixed(self) ? PLATFORM_NONE : find_platform(self, &out->sources.family);
    said->family = platforms[system].family;
    said->status = said->model      ? STATUS_MODEL
                   : is_mixed(self) ? STATUS_MIXED
                   : said->family   ? STATUS_FAMILY
                                    : STATUS_UNKNOWN;
    said->type = find_type(self, system, out);
    find_brand(self, system, out);
    unsigned version = platforms[system].os ? commonest_version(self, system) : 0;
    if (version) {
        g_snprintf(out->os, sizeof out->os, "%s %u", platforms[system].os, version);
        said->os = out->os;
    }
}
