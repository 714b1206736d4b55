/* How this network's phones, routers and modules behave: the chance of each thing that a handset can show. */
#pragma once

#include "recognize/learned/verdict.h"

/* What is already known of a handset when it is asked about a system's phones. */
typedef enum { SO_FAR_ALONE, SO_FAR_SHARING, SO_FAR_NAMED_GUEST, SO_FAR_STATES } handset_state;

/* Each is answered yes or no. Those with room after them have a variant for each context. */
typedef enum {
    SHOWS_COMPUTER,
    SHOWS_NAMED_GUEST,                                                /* by system, then by handset_state */
    SHOWS_SYSTEM = SHOWS_NAMED_GUEST + PHONE_SYSTEMS * SO_FAR_STATES, /* the same, without a name */
    SHOWS_OWN_NAME = SHOWS_SYSTEM + PHONE_SYSTEMS * SO_FAR_STATES,    /* by whether it showed its system */
    /* The rest are asked once of a device, not of each handset. */
    SHOWS_ROUTER_AGENT = SHOWS_OWN_NAME + 2,
    SHOWS_MODULE_AGENT,
    CALLS_COMMON_HOSTS,                        /* by whether it showed a phone's system */
    CALLS_RARE_HOSTS = CALLS_COMMON_HOSTS + 2, /* by whether it has several handsets */
    QUESTIONS = CALLS_RARE_HOSTS + 2,
} question;

/* A model's usual size lies between the mean and the sum of its other devices' handsets, since both grow with
 * its popularity. Without other devices, it is 0 or, if others showed the name, this. */
enum { SIZE_CLASSES = 10, ONLY_SEEN_ELSEWHERE = SIZE_CLASSES - 1 };

/* 0, 1, 2 or 3, 4 to 7, and so on. */
static inline size_t size_class(float handsets) {
    return handsets > 0.5F ? MIN(ONLY_SEEN_ELSEWHERE - 1, g_bit_storage((gulong)(handsets + 0.5F))) : 0;
}

/* A device's load is its records for each handset, in steps of half a doubling. The mean of a few handsets
 * varies more than that of many, so devices are compared within a group of sizes. */
enum { LOADS = 40, LOAD_GROUPS = 3 };

/* A share of a handset or a device, as a whole number, so that threads' sums do not depend on their order. */
typedef int64_t soft_count;
enum { SOFT_ONE = 1 << 12 };

/* Of one system's models: Apple has a few, all popular, and Android a long tail. */
typedef struct size_counts {
    soft_count owners[SIZE_CLASSES][SIZE_CLASSES]; /* by the device's size, then its model's usual size */
    soft_count guests[SIZE_CLASSES];               /* by their model's usual size */
    soft_count owners_handsets[SIZE_CLASSES];      /* the same: what guests are drawn from */
} size_counts;

/* The first index is whether hosts were read for the device. */
typedef struct rate_counts {
    soft_count answers[2][CLASSES][QUESTIONS][ACTIVITIES][2];
    /* Over pairs of one device's handsets: their answers' covariance, and what it would be if they were
     * equal. */
    soft_count covariance[CLASSES][QUESTIONS], variance[CLASSES][QUESTIONS];
    soft_count classes[SIZE_CLASSES][CLASSES], handsets[CLASSES];
    soft_count loads[LOAD_GROUPS][LOADS][CLASSES];
    size_counts sizes[PHONE_SYSTEMS];
    soft_count radios[RADIO_TYPES][RADIO_TYPES]; /* by the model's radio elsewhere, then the device's */
} rate_counts;

typedef struct network_rates {
    float answers[2][CLASSES][QUESTIONS][ACTIVITIES]; /* the chance of a yes */
    float likeness[CLASSES][QUESTIONS];               /* as in class_priors */
    float classes[SIZE_CLASSES][CLASSES];
    float load_odds[LOAD_GROUPS][LOADS][CLASSES]; /* how much commoner a class is at this load than at any */
    /* How much likelier a model is to own a device of this size, or with this radio, than to be its guest. */
    float owner_odds[PHONE_SYSTEMS][SIZE_CLASSES][SIZE_CLASSES];
    float radio_odds[RADIO_TYPES][RADIO_TYPES];
} network_rates;

/* Empties `added`. */
void rate_counts_absorb(rate_counts *self, rate_counts *added);
/* With no counts, the rates are the priors. */
void rates_estimate(network_rates *self, const rate_counts *counts);
