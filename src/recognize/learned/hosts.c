#include "recognize/learned/hosts.h"

#include <math.h>

enum { REMEMBERED_HOSTS = 1 << 13, MOST_HOSTS = 512, LEAST_CALLED_ONE_IN = 24 };

/* Only the platforms' own services: makers' hosts are learned. A name stands for all below it, and the first
 * that fits counts. */
static const struct platform_host {
    const char *name;
    system_group system;
    bool is_shared;
} platform_hosts[] = {
    {"connectivitycheck.gstatic.com", SYSTEM_ANDROID, false},
    {"android.com", SYSTEM_ANDROID, false},
    {"android.clients.google.com", SYSTEM_ANDROID, false},
    {"android.googleapis.com", SYSTEM_ANDROID, false},
    {"android.apis.google.com", SYSTEM_ANDROID, false},
    {"mtalk.google.com", SYSTEM_ANDROID, false},
    {"play-fe.googleapis.com", SYSTEM_ANDROID, false},
    {"play.googleapis.com", SYSTEM_ANDROID, true},
    {"captive.apple.com", SYSTEM_APPLE, false},
    {"push.apple.com", SYSTEM_APPLE, false},
    {"ocsp2.apple.com", SYSTEM_APPLE, false},
    {"mesu.apple.com", SYSTEM_APPLE, false},
    {"gdmf.apple.com", SYSTEM_APPLE, false},
    {"ls.apple.com", SYSTEM_APPLE, false},
    {"ess.apple.com", SYSTEM_APPLE, false},
    {"gateway.icloud.com", SYSTEM_APPLE, false},
    {"apple.com", SYSTEM_APPLE, true},
    {"icloud.com", SYSTEM_APPLE, true},
    {"msftconnecttest.com", SYSTEM_COMPUTER, false},
    {"msftncsi.com", SYSTEM_COMPUTER, false},
    {"windowsupdate.com", SYSTEM_COMPUTER, false},
    {"update.microsoft.com", SYSTEM_COMPUTER, false},
    {"delivery.mp.microsoft.com", SYSTEM_COMPUTER, false},
    {"settings-win.data.microsoft.com", SYSTEM_COMPUTER, false},
    {"wns.windows.com", SYSTEM_COMPUTER, false},
    {"login.live.com", SYSTEM_COMPUTER, true},
};

struct remembered_host {
    uint32_t page, id;
    host_facts facts;
};

static bool is_under(slice host, slice domain) {
    if (host.size < domain.size || !slice_equal(slice_from(host, host.size - domain.size), domain))
        return false;
    return host.size == domain.size || host.data[host.size - domain.size - 1] == '.';
}

static slice last_labels(slice host, unsigned labels) {
    size_t at = host.size;
    while (at && (host.data[at - 1] != '.' || --labels))
        at--;
    return slice_from(host, at);
}

static name_start owner_of(slice host) {
    slice rest = last_labels(host, 2), label = slice_take(&rest, '.');
    bool is_countrys_suffix = rest.size == 2 && label.size <= 3; /* com.cn, co.kr */
    slice name = last_labels(host, 2 + is_countrys_suffix);
    name_start start = {0};
    memcpy(start.letters, name.data, MIN(name.size, sizeof start.letters));
    return start;
}

host_facts host_read(slice host) {
    /* TS 23.003: the names under pub. are for the Internet, where a guest may call them. */
    host_facts facts = {.owner = owner_of(host),
                        .system = SYSTEM_NONE,
                        .is_ims = is_under(host, SLICE("3gppnetwork.org")) &&
                                  !is_under(host, SLICE("pub.3gppnetwork.org")) &&
                                  slice_contains(host, SLICE("ims."))};
    for (size_t row = G_N_ELEMENTS(platform_hosts); row--;)
        if (is_under(host, slice_of(platform_hosts[row].name))) {
            facts.system = (uint8_t)platform_hosts[row].system;
            facts.is_shared = platform_hosts[row].is_shared;
        }
    const slice levels[DOMAIN_LEVELS] = {host, last_labels(host, 3), last_labels(host, 2)};
    for (size_t level = 0; level < DOMAIN_LEVELS; level++)
        if (!level || levels[level].size < levels[level - 1].size)
            facts.domains[level] = (uint32_t)hash_key(levels[level]);
    return facts;
}

void host_reader_turn_page(host_reader *self) {
    self->page++;
}

void host_reader_free(host_reader *self) {
    free(self->remembered);
    free(self->drafts);
}

static const host_facts *recall(host_reader *self, uint32_t id, slice host) {
    struct remembered_host *known = &self->remembered[id % REMEMBERED_HOSTS];
    if (known->page != self->page || known->id != id)
        *known = (struct remembered_host){self->page, id, host_read(host)};
    return &known->facts;
}

static uint32_t top_domain(const called_host *host) {
    size_t level = DOMAIN_LEVELS - 1;
    while (level && !host->domains[level])
        level--;
    return host->domains[level];
}

static int most_called_first(const void *left_address, const void *right_address) {
    const called_host *left = left_address, *right = right_address;
    if (left->handsets != right->handsets)
        return left->handsets > right->handsets ? -1 : 1;
    return (left->domains[0] > right->domains[0]) - (left->domains[0] < right->domains[0]);
}

static int by_top_domain(const void *left, const void *right) {
    uint32_t one = top_domain(left), other = top_domain(right);
    return one != other ? (one > other) - (one < other) : most_called_first(left, right);
}

/* The handsets that called each of a system's hosts. They are whole numbers, which add up alike in any order.
 */
typedef struct system_calls {
    double most, sum;
} system_calls;

/* A handset calls most of its system's hosts, so those that call any are more than call the commonest, but
 * not twice as many. */
static double callers(system_calls calls) {
    return fmin(calls.sum, floor(1.6 * calls.most));
}

/* A shared host counts only for the handsets that no other system accounts for. */
static void share_out(system_calls calls[][2], host_profile *out) {
    for (system_group system = 0; system <= SYSTEM_COMPUTER; system++) {
        double others = 0;
        for (system_group other = 0; other < PHONE_SYSTEMS; other++)
            others += other == system ? 0 : callers(calls[other][false]);
        double shared = fmin(calls[system][true].most, out->handsets) - others;
        out->systems[system] = (float)fmin(1, fmax(callers(calls[system][false]), shared) / out->handsets);
    }
}

bool host_profile_make(host_reader *self, sighting_list hosts, arena *storage, host_profile *out) {
    *out = (host_profile){.items = self->none};
    for (const sighting *const *row = hosts.items; row < hosts.items + hosts.count; row++)
        out->handsets = fmaxf(out->handsets, (float)round(sighting_handsets(*row)));
    if (out->handsets == 0)
        return true;
    if (!self->remembered)
        self->remembered = calloc(REMEMBERED_HOSTS, sizeof *self->remembered);
    if (!self->remembered || !RESERVE(self->drafts, self->draft_capacity, hosts.count))
        return false;
    system_calls systems[SYSTEM_COMPUTER + 1][2] = {0};
    double calls = 0;
    for (const sighting *const *row = hosts.items; row < hosts.items + hosts.count; row++) {
        slice host = hosts.texts[(*row)->text];
        double handsets = round(sighting_handsets(*row));
        if (slice_equal(host, SLICE(RARE_HOST)))
            out->unreadable = (float)handsets / out->handsets;
        if (slice_equal(host, SLICE(RARE_HOST)) || slice_equal(host, SLICE(ANY_HOST)))
            continue;
        const host_facts *facts = recall(self, (*row)->text, host);
        calls += handsets;
        out->has_ims |= facts->is_ims;
        if (facts->system != SYSTEM_NONE) {
            system_calls *own = &systems[facts->system][facts->is_shared];
            *own = (system_calls){fmax(own->most, handsets), own->sum + handsets};
        } else if (!facts->is_ims && handsets * LEAST_CALLED_ONE_IN >= out->handsets) {
            self->drafts[out->count] = (called_host){.owner = facts->owner, .handsets = (float)handsets};
            memcpy(self->drafts[out->count++].domains, facts->domains, sizeof facts->domains);
        }
    }
    out->calls = (float)calls;
    share_out(systems, out);
    if (out->count > MOST_HOSTS)
        qsort(self->drafts, out->count, sizeof *self->drafts, most_called_first);
    out->count = MIN(out->count, MOST_HOSTS);
    qsort(self->drafts, out->count, sizeof *self->drafts, by_top_domain);
    for (called_host *each = self->drafts; each < self->drafts + out->count; each++)
        each->is_sibling = each > self->drafts && top_domain(each) == top_domain(each - 1);
    out->items = arena_alloc(storage, (out->count + 1) * sizeof *out->items);
    return out->items && memcpy(out->items, self->drafts, out->count * sizeof *out->items);
}
