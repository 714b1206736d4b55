#include "recognize/learned/priors.h"

const method_priors priors = {
    /* ---- Names. How often each convention holds the model, rightly cut. Traffic corrects all but the
       hint's. */
    .trust =
        {
            [CUE_PART] = 0.01F,     /* a field has up to twenty parts */
            [CUE_WORDS] = 0.03F,    /* mostly the names of apps */
            [CUE_CODE] = 0.2F,      /* boards, chips and firmware are codes too */
            [CUE_PRODUCT] = 0.7F,   /* Java apps put themselves first as well */
            [CUE_BRANDED] = 0.88F,  /* makers also name their apps and components */
            [CUE_LABELLED] = 0.9F,  /* "device" may label an id or a board */
            [CUE_GRAMMAR] = 0.96F,  /* firmware and operators' words may cling to the name */
            [CUE_ANDROID] = 0.985F, /* the system writes it, but custom firmware and apps can alter it */
            [CUE_APPLE] = 0.99F,    /* nothing else looks like it */
            [CUE_HINT] = 0.999F,    /* the header has no other use */
        },
    .slot_weight = 2,          /* a format is fixed, so a few models outweigh a convention */
    .greatest_trust = 0.995F,  /* no slot is beyond doubt */
    .least_trust = 0.02F,      /* a name that strays everywhere keeps this much of its odds */
    .name_gain = 4,            /* in odds, for a name that is the model of other TACs */
    .homeless_spread = 10,     /* TACs that may show a model before one of them must be its own */
    .exclusive_gain = 20,      /* in odds, for a name that all these handsets show, and no others */
    .slot_independence = 0.8F, /* apps copy one another's formats, so a second slot is not a second witness */
    .longer_rival = 0.75F, /* a longer reading is likelier to have a word added than the shorter one lost */
    .rival_power = 4,      /* a reading with half the votes is the right one once in 17 */
    .run_on_name = 0.7F,   /* in "Qorex QX200 slide", the last word may or may not be the model's */

    /* ---- Owner or guest. Rough guesses for a day of one handset, which the network's own rates replace. */
    .classes =
        {
            /* share, computer, guest, second guest, own system, own name, common host, rare host, likeness */
            /* Few phones tether, and about as many in every model. Every Android app can name the model. */
            [CLASS_ANDROID] = {0.62F, 0.06F, 0.03F, 0.2F, 0.7F, 0.6F, 0.9F, 0.3F, 60},
            /* Apple's own agents never name it. */
            [CLASS_APPLE] = {0.12F, 0.06F, 0.03F, 0.2F, 0.9F, 0.3F, 0.9F, 0.3F, 60},
            /* Old phones seldom tether, call little, and name themselves in their one agent. */
            [CLASS_OTHER_PHONE] = {0.1F, 0.02F, 0.01F, 0.2F, 0.1F, 0.7F, 0.6F, 0.3F, 60},
            /* Guests are what a router is for, but pocket hotspots and home routers differ. It calls its
               vendor. */
            [CLASS_ROUTER] = {0.07F, 0.5F, 0.6F, 0.6F, 0.1F, 0.01F, 0.85F, 0.7F, 8},
            /* A meter or a tracker talks to its own server alone. */
            [CLASS_MODULE] = {0.09F, 0.004F, 0.002F, 0.2F, 0.2F, 0.01F, 0.05F, 0.9F, 60},
        },
    .guest_systems = {0.68F, 0.3F, 0.02F}, /* Android's and Apple's shares of the world's phones */
    .guest_is_named = 0.4F,                /* as a phone's own traffic, but there is less of it */
    .named_guest_shows_system = 0.7F,      /* a phone with one agent has others */
    .embedded_stray = 1e-4F,               /* a module's or a router's agent behind another device */
    .rate_weight = 30,                     /* in handsets: the guesses above give way after a few TACs */
    .size_weight = 10,  /* in TACs: few of the smallest ever name a model, and they must still teach */
    .load_weight = 2,   /* in TACs: one that is alone with its load must not confirm its own class */
    .device_weight = 6, /* in handsets: one TAC is one model, however many it has */
    .own_likeness = 3,  /* models differ widely in what they say of themselves */
    .pair_weight = 5,   /* as a variance: about a hundred pairs of handsets outweigh a guess of likeness */
    .greatest_likeness = 100,       /* no two models are quite alike */
    .router_guests = 2,             /* at least, on average */
    .least_router_computer = 0.15F, /* some routers of every model serve a laptop */
    .greatest_owner_odds = 4, /* two TACs that show one guest must not vouch for each other without end */
    .repeated_guest = 0.02F,  /* that a second handset has the same guest: families own one model */
    .repeated_guest_masked = 0.4F, /* without serials, it may be the same handset again */
    .fewest_models = 30,           /* even a small log comes from a network of many models */
    .greatest_popularity = 0.15F,  /* a log of a few models says nothing of their share of the network */
    .ims_guest = 1e-4F,            /* only the SIM's own device registers; an IMEI can be rewritten */
    .fringe_share = 0.02F,         /* twice the share of handsets that must not be able to change a model */

    /* ---- Hosts. */
    .maker_domains = 3,     /* that a brand's system calls; with more, apps pass for makers */
    .namesake_domain = 1,   /* in odds, that one which starts as the brand's name does is among them */
    .maker_rate = 0.5F,     /* the share of the brand's handsets that call one in a day */
    .least_lift = 4,        /* below it, a brand's owners merely like an app more than others do */
    .host_spread = 8,       /* a gamma shape: models and regions call more or fewer of their maker's hosts */
    .sibling_host = 0.4F,   /* of a call: one app or service calls several hosts of its domain */
    .host_pair_weight = 20, /* in hosts: until more have been seen, handsets are taken to be independent */
    .unknown_brand = 0.2F,  /* of TACs: no agent in the log has named their brand */
    .unbranded_weight = 0.25F,       /* a TAC of unknown brand that calls a host may be that maker's */
    .guest_of_brand = {0.12F, 1.5F}, /* phones behind a phone and a router, times the brand's share */
    .least_guest_of_brand = 0.001F,  /* a watch or an app of any maker may be on any phone */

    /* ---- When to speak. */
    .credible = 0.5F,              /* a name is taken for some device's model */
    .clear = 0.6F,                 /* an answer teaches other TACs */
    .named = 0.75F,                /* a wrong model does more harm than a missing one */
    .mixed = 0.35F,                /* the same, for naming a router after its guest */
    .inferred = 0.6F,              /* for a family, which has no confidence beside it */
    .typed = 0.65F,                /* the same for a type */
    .inferred_brand = 0.67F,       /* the same for a brand */
    .greatest_confidence = 0.998F, /* firmware can lie */
    .stray_brand = 0.1F,           /* of a model's records: a single one below it sets no brand */
    .brand_loyalty = 0.7F, /* a brand leads wherever it shows; an operator's name shows beside brands */
    .radio_share = 0.1F,   /* of handsets: far more than have a rewritten IMEI */
};
