/* Says why a device got its answer, in an analyst's words. */
#pragma once

#include "recognize/learned/describe.h"

/* Fills the contenders and the reason of `out`. The device is number `index` of the page, and `standings` are
 * those that judge gave with the verdict. False when out of memory. */
bool explain_verdict(const judged *self, const standing *standings, const vocabulary *words,
                     const evidence_page *page, size_t index, answers *out);
