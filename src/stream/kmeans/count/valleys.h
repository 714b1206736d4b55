/* Joins the pieces of a sample that no gap keeps apart. Each function is false when out of memory. */
#pragma once

#include "stream/kmeans/subset.h"

/* As subset_take. */
bool valleys_sample(subset *sample, const lloyd *whole, const size_t *places, size_t count);
/* The sample's centres are the pieces, of which the first `known` began as the stream's clusters. Stores the
 * groups' means in `found`, unless the groups are just those clusters. */
bool valleys_join(subset *sample, size_t known, centres *found);
