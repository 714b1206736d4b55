/* The evidence in a form that SQL can read: the table `devices`, and the view `evidence`. It follows from the
 * parts, and no answer follows from it. Each call is inside a transaction. */
#pragma once

#include "store/legacy.h"

/* Replaces it with all of the repository's evidence. Keys whose evidence was dropped get their last answer
 * back. */
bool sightings_publish(repository *self, evidence *whole, tacit_error **error);
/* The same, reading the evidence itself. */
bool sightings_publish_all(repository *self, tacit_error **error);
/* Adds a stream's latest evidence, at a cost that follows it alone. Until the next sightings_publish,
 * handsets are only a lower bound. */
bool sightings_append(repository *self, evidence *latest, tacit_error **error);

bool device_is_stored(repository *self, slice key, bool *is_stored, tacit_error **error);
/* Visits the agents and client hints of one key, in the order of their texts. */
bool device_sightings_read(repository *self, slice key, agent_visitor *visit, void *context,
                           tacit_error **error);
/* Reads all the evidence into `into`, which is empty. */
bool sightings_read(repository *self, evidence *into, tacit_error **error);
