/* How often each handset in a log visited each host. IMEIs are held only here, and only in memory. */
#pragma once

#include "base/dictionary.h"
#include "ingest/reader/scan.h"

#include <pthread.h>

typedef struct visit {
    uint32_t host, count;
} visit;

typedef struct itinerary {
    visit *visits; /* by ascending host */
    size_t count, capacity;
} itinerary;

/* The numbering of handsets and hosts differs from run to run. Starts as {0}. */
typedef struct visits {
    dictionary handsets; /* their 14 digits */
    itinerary *itineraries;
    dictionary hosts;
    uint64_t without_serial, without_host; /* rows */

    const tacit_options *options;
    pthread_mutex_t lock;
    dictionary spellings; /* of hosts, as the log has them */
    uint32_t *spelt_hosts;
    size_t itinerary_capacity, spelt_capacity, visit_bytes;
    buffer name;
} visits;

/* Reads the column that the option `hosts` names. */
bool visits_read(visits *self, inputs *all, tacit_error **error);
void visits_free(visits *self);
