/* Learns which hosts belong to which brand of Android phone, and what a device's hosts then say of its own.
 */
#pragma once

#include "recognize/learned/verdict.h"

enum { MOST_HOST_BRANDS = 4 };

typedef struct maker_hosts maker_hosts;

/* Numbers the profiles' domains, and binds them. NULL when out of memory. */
maker_hosts *maker_hosts_new(profile *profiles, size_t count);
void maker_hosts_free(maker_hosts *self);
/* Gives a profile that it was not made from its numbers. It only reads `self`. */
void maker_hosts_bind(maker_hosts *self, profile *traffic);

/* A device's brand, as far as anything but hosts tells it. */
typedef struct device_brand {
    slice name;      /* empty when not known; it must outlast the next maker_hosts_learn */
    bool is_in_name; /* the model's name alone gives it away */
} device_brand;

/* Forgets the last round. `brands` has one for each verdict. False when out of memory. */
bool maker_hosts_learn(maker_hosts *self, const profile *profiles, const verdict *verdicts,
                       const device_brand *brands, size_t count);

/* Brands are numbered from 1; 0 is any that no device has. */
uint32_t maker_hosts_number(const maker_hosts *self, slice brand);
slice maker_hosts_name(const maker_hosts *self, uint32_t brand);
/* Whether the host is one of the brand's own. */
bool maker_hosts_has(const maker_hosts *self, uint32_t brand, slice host);

/* A brand whose hosts the device called. */
typedef struct called_brand {
    uint32_t brand;
    double
        log_ratio; /* of the calls' likelihood if the device is of this brand, to that if of an unknown one */
    float share;   /* of Android handsets */
    float prior[2]; /* for a device with no model, and with one whose name tells no brand */
    float handsets; /* that called them, on the scale of the ratio */
    uint64_t hosts; /* a bit, not always its own, for each: sister brands share hosts */
} called_brand;

typedef struct host_evidence {
    called_brand brands[MOST_HOST_BRANDS]; /* likeliest first */
    size_t count;
    double other_brands[2];        /* the sum of prior times ratio over the rest, known or not */
    float handsets, exposure;      /* how many independent handsets the device is worth, and how active */
    bool is_known;                 /* enough phones show which hosts are common */
    bool calls_common, calls_rare; /* hosts that phones do and do not call, on most of its handsets */
} host_evidence;

/* `before` is as in statistics.h. */
host_evidence maker_hosts_weigh(const maker_hosts *self, const host_profile *hosts, const verdict *before);
/* The log ratio of any brand, also of one whose hosts the device did not call. */
double maker_hosts_log_ratio(const maker_hosts *self, const host_evidence *seen, uint32_t brand);
