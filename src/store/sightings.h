/* Evidence in a repository. Each call is inside a transaction. */
#pragma once

#include "recognize/evidence.h"
#include "store/repository.h"

/* Adds the evidence to the totals and, unless `content` is 0, to what that content is known to have added. */
bool sightings_add(repository *self, evidence *seen, int64_t content, tacit_error **error);
/* Takes a content's records out of the totals. Its handsets stay, so other content must hold them too. */
bool sightings_subtract(repository *self, int64_t content, tacit_error **error);
/* Adds the totals to `into`. */
bool sightings_read(repository *self, evidence *into, tacit_error **error);
