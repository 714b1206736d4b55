/* Decides which of a device's candidates, if any, is its own model, and what kind of device it is. */
#pragma once

#include "recognize/learned/makers.h"
#include "recognize/learned/owner.h"

/* All that the last round learned. */
typedef struct knowledge {
    agent_statistics agents;
    makers brands;
    maker_hosts *hosts;
    network_rates rates;
} knowledge;

/* `before` is as in statistics.h. Fills `scores`, one for each candidate, best first, and adds to `counts`
 * unless that is NULL. */
verdict judge(const profile *traffic, const knowledge *known, const verdict *before, candidate_score *scores,
              rate_counts *counts);
