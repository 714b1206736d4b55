#include "jobs/simulate/sample_devices.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

static const sample_device first_devices[] = {
    {"35123401", "Qorex", "QX-200", "otter", ANDROID, .handsets = 220},
    {"35123402", "Qorex", "QX-200", "otter", ANDROID, .handsets = 130},
    {"35123455", "Qorex", "QX-450 Pro", "marten", ANDROID, .handsets = 90},
    {"86770011", "Zeta", "zeta z (5)", "heron", ANDROID, .handsets = 110},
    {"86770012", "Zeta", "Zeta Note 4+", "egret", ANDROID, .handsets = 70},
    {"86550420", "Lumora", "LM2304A", "birch", ANDROID, .handsets = 60},
    {"35660871", "Halcyra", "Slate Mini II", "flint", APPS_ONLY, .handsets = 30},
    {"01234501", "Apple", "iPhone14,2", "", IPHONE, .handsets = 150},
    {"35987602", "Apple", "iPhone16,1", "", IPHONE, .handsets = 120},
    {"35987677", "Apple", "", "", IPHONE, .handsets = 3},
    {"35440990", "Brivo", "B310", "", FEATURE_PHONE, .handsets = 25},
    {"86001177", "", "", "", ROUTER, .handsets = 20},
};

static const sample_device quiet_devices[] = {
    {"86770019", "Zeta", "", "", ANDROID, .handsets = 40},
    {"86001188", "", "", "", MODULE, .handsets = 30},
};

enum { LARGEST_LATER_DEVICE = 1600, FIRST_INVENTED_TAC = 87000000 };

/* A model often has several TACs, and the earlier brands have more models. */
static sample_device invent(int number, GRand *random) {
    static const char *const brands[][3] = {{"Qorex", "QX-", "otter"},      {"Zeta", "Zeta Note ", "heron"},
                                            {"Lumora", "LM", "birch"},      {"Halcyra", "Slate H", "flint"},
                                            {"Veltrin", "VT-A", "comet"},   {"Orvane", "Orvane R", "dune"},
                                            {"Kestrix", "KX", "aspen"},     {"Nimbrel", "NB-", "cirrus"},
                                            {"Tavori", "Tavori T", "reed"}, {"Brivo", "B", ""}};
    double skew = g_rand_double(random);
    const char *const *brand = brands[(size_t)(skew * skew * (double)G_N_ELEMENTS(brands))];
    int luck = g_rand_int_range(random, 0, 100);
    sample_device made = {.brand = brand[0],
                          .board = brand[2],
                          .kind = luck < 4     ? ROUTER
                                  : !*brand[2] ? FEATURE_PHONE
                                  : luck < 20  ? APPS_ONLY
                                               : ANDROID,
                          .handsets = 1 + LARGEST_LATER_DEVICE / (number + 1),
                          .first_sold = luck >= 94 ? 1 + luck % 3 : 0,
                          .first_named = luck == 93};
    snprintf(made.tac, sizeof made.tac, "%08u",
             (FIRST_INVENTED_TAC + (unsigned)number * 919 % 1000000) % 100000000);
    int code = 500 + 5 * g_rand_int_range(random, 0, 20 + number / 10);
    if (luck >= 9)
        snprintf(made.model, sizeof made.model, "%s%d", brand[1], code);
    return made;
}

static int generation_of(const sample_device *device) {
    static const int by_kind[KINDS] = {[IPHONE] = 5, [FEATURE_PHONE] = 2, [ROUTER] = 4, [MODULE] = 2};
    return by_kind[device->kind] ? by_kind[device->kind] : 4 + (int)(g_str_hash(device->model) % 2);
}

bool fleet_make(sample_fleet *self, size_t count, bool is_encrypted) {
    size_t all = count + (is_encrypted ? G_N_ELEMENTS(quiet_devices) : 0);
    *self = (sample_fleet){calloc(all, sizeof(sample_device)), all, 0};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t index = 0; self->devices && index < all; index++) {
        sample_device *each = &self->devices[index];
        *each = index < G_N_ELEMENTS(first_devices) ? first_devices[index]
                : index < count                     ? invent((int)index, random)
                                                    : quiet_devices[index - count];
        each->generation = generation_of(each);
        each->first_subscriber = self->subscribers;
        self->subscribers += each->handsets;
    }
    return self->devices;
}

static int compare_owner(const void *subscriber, const void *device) {
    const sample_device *owned = device;
    int place = *(const int *)subscriber - owned->first_subscriber;
    return place < 0 ? -1 : place >= owned->handsets;
}

const sample_device *fleet_device(const sample_fleet *self, int subscriber) {
    return bsearch(&subscriber, self->devices, self->count, sizeof(sample_device), compare_owner);
}
