/* Everything that the method assumes before it has seen traffic, and how sure it must be to speak. */
#pragma once

#include "recognize/learned/agent/cues.h"

/* What a TAC can be. The phones come first, and have the numbers of their systems. */
typedef enum {
    CLASS_ANDROID = SYSTEM_ANDROID,
    CLASS_APPLE = SYSTEM_APPLE,
    CLASS_OTHER_PHONE = SYSTEM_OTHER_PHONE,
    CLASS_ROUTER,
    CLASS_MODULE,
    CLASSES,
} device_class;

static inline bool class_is_phone(device_class which) {
    return which < CLASS_ROUTER;
}

/* The chances of what one handset of a class shows. A guest is any other device behind it. */
typedef struct class_priors {
    float share;        /* of TACs */
    float computer;     /* it carries one */
    float guest;        /* it carries a phone that shows itself */
    float second_guest; /* the same, when it is known to carry some device */
    float own_system, own_name;
    float common_host, rare_host;
    float likeness; /* how many handsets it takes for a TAC's own rate of guests to outweigh the class's */
} class_priors;

/* Each has its reason beside its value, in priors.c. */
typedef struct method_priors {
    float trust[CUES];
    float slot_weight, greatest_trust, least_trust;
    float name_gain, exclusive_gain, slot_independence, longer_rival, rival_power, run_on_name,
        homeless_spread;
    class_priors classes[CLASSES];
    float guest_systems[PHONE_SYSTEMS];
    float guest_is_named, named_guest_shows_system, embedded_stray;
    float rate_weight, size_weight, load_weight, device_weight, own_likeness, pair_weight, greatest_likeness,
        router_guests, least_router_computer, greatest_owner_odds;
    float repeated_guest, repeated_guest_masked, fewest_models, greatest_popularity, ims_guest, fringe_share;
    float maker_domains, namesake_domain, maker_rate, least_lift, host_spread, unknown_brand,
        unbranded_weight, sibling_host, host_pair_weight;
    float guest_of_brand[2], least_guest_of_brand;
    float credible, clear, named, mixed, inferred, typed, inferred_brand, greatest_confidence;
    float stray_brand, brand_loyalty, radio_share;
} method_priors;

extern const method_priors priors;
