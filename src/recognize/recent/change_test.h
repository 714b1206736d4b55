/* Whether a rival's share of recent traffic is more than a device's history leaves to chance. */
#pragma once

#include "recognize/recent/glimpses.h"

/* The device's sightings before its recent traffic. Starts as past_start gives it. */
typedef struct past {
    uint64_t records[SIDES];
    sketch handsets; /* that showed the model */
} past;

static inline past past_start(void) {
    past empty = {0};
    sketch_clear(&empty.handsets);
    return empty;
}

/* The rival's share by handsets or by records, whichever is smaller, so that neither one chatty handset nor
 * many that say little decide. */
double dissent_share(const poll_result *recent);
/* Whether the rival has enough support for its history to be worth reading. */
bool dissent_is_notable(const poll_result *recent, bool rival_is_named);
/* Whether it has about half of that support. */
bool dissent_is_stirring(const poll_result *recent);
bool dissent_is_significant(const poll_result *recent, const past *before);
