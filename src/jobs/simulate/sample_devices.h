/* The invented devices of the sample traffic. They are the same on every day. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { ANDROID, APPS_ONLY, IPHONE, FEATURE_PHONE, ROUTER, MODULE, KINDS } device_kind;

typedef struct sample_device {
    char tac[9];
    const char *brand;
    char model[24]; /* empty if it never tells */
    const char *board;
    device_kind kind;
    int handsets, first_subscriber;
    int first_sold, first_named; /* days, from 0 */
    int generation;              /* of its best radio */
} sample_device;

typedef struct sample_fleet {
    sample_device *devices; /* the caller frees them */
    size_t count;
    int subscribers;
} sample_fleet;

/* An encrypted network has two more devices, which only their hosts tell. False when out of memory. */
bool fleet_make(sample_fleet *self, size_t count, bool is_encrypted);
const sample_device *fleet_device(const sample_fleet *self, int subscriber);
