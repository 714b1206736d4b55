/* Joins the pieces of a sample of texts into the groups that best have terms of their own. Each function is
 * false when out of memory. */
#pragma once

#include "stream/kmeans/subset.h"

/* As subset_take, without rare terms and most copies of a text. */
bool vocabularies_sample(subset *sample, const lloyd *whole, const size_t *places, size_t count);
/* The sample's centres are the pieces. Stores the groups' centres in `found`, unless the `known` centres,
 * which are in the window's coordinates and may be none, are as good or, if they are `published`, nearly so.
 */
bool vocabularies_join(subset *sample, const centres *known, bool published, centres *found);
