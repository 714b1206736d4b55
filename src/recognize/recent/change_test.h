/* Whether a rival's share of recent traffic is more than a device's history leaves to chance. */
#pragma once

#include "recognize/recent/recent_traffic.h"

/* The device's sightings before its recent traffic. Starts as device_history_start gives it. */
typedef struct device_history {
    uint64_t records[SIDES];
    sketch handsets; /* that showed the model */
} device_history;

static inline device_history device_history_start(void) {
    device_history empty = {0};
    sketch_clear(&empty.handsets);
    return empty;
}

/* The rival's share by handsets or by records, whichever is smaller, so that neither one chatty handset nor
 * many that say little decide. */
double rival_share(const vote_count *recent);
/* Whether the rival has enough support for its history to be worth reading. */
bool rival_is_notable(const vote_count *recent, bool rival_is_named);
/* Whether it has about half of that support. */
bool rival_is_emerging(const vote_count *recent);
bool change_is_significant(const vote_count *recent, const device_history *before);
