/* Shows the working for one device: its candidates, their slots, and the hosts that tell its brand. */
#pragma once

#include "recognize/learned/describe.h"

/* Fills the contenders and the hosts of `out`. The device is number `index` of the page, and `scores` are
 * those that judge gave with the verdict. False when out of memory. */
bool explain_verdict(const judged *self, const candidate_score *scores, const agent_parser *parser,
                     const evidence_page *page, size_t index, answers *out);
