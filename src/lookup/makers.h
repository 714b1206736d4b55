/* Whether two brands, as lists and devices spell them, can be one phone's. */
#pragma once

#include "base/slice.h"

typedef enum { MAKERS_DIFFER, MAKERS_UNCLEAR, MAKERS_AGREE } makers_relation;

/* "Guangdong OPPO Mobile" agrees with "Oppo". An empty brand, or a sister brand, leaves it unclear. */
makers_relation compare_makers(slice left, slice right);

/* A list's maker as a brand: "Guangdong OPPO Mobile" is the well-known Oppo, and "Qorex Co., Ltd" is Qorex.
 */
slice brand_of_maker(slice maker);

/* Many makers have an X1 or an A50, so a bare key this short names a model only with its brand. */
static inline bool key_is_common(slice bare_key) {
    return bare_key.size <= 4;
}
