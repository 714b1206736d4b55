/* Weighs whose device this is: one of the named models', an unnamed phone's, a router's or a module's. */
#pragma once

#include "recognize/learned/claims.h"
#include "recognize/learned/maker_hosts.h"
#include "recognize/learned/rates.h"

/* A claim that is credibly a model, with what is known of that model. */
typedef struct named_model {
    const claim *claimed;
    unsigned classes;    /* 1 << class, for each that it may be */
    system_group system; /* as a guest */
    float popularity;    /* its share of that system's handsets */
    size_t usual_size;   /* as in rate_counts */
    radio_type usual_radio;
    float naming[2]; /* handsets of its other devices that do not and do name it, scaled down to a few */
    uint32_t brand;  /* as maker_hosts numbers them */
    bool has_brand;
    double brand_log_ratio;
} named_model;

typedef struct owner_evidence {
    const profile *traffic;
    named_model models[MOST_CLAIMS];
    size_t model_count;
    host_evidence hosts;
} owner_evidence;

typedef struct ownership {
    float models[MOST_CLAIMS]; /* each one's chance of being the owner */
    float classes[CLASSES];
    float brands[MOST_HOST_BRANDS]; /* as in the host evidence */
    voter_set shared;               /* voters with guests, if the likeliest story is true */
} ownership;

/* Adds what the device teaches to `counts`, unless that is NULL. */
ownership find_owner(const owner_evidence *seen, const network_rates *rates, rate_counts *counts);
