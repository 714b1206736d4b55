/* Opens, changes and closes sessions as signalling says. */
#pragma once

#include "ingest/capture/sessions/change.h"
#include "ingest/capture/sessions/contexts.h"

void prefetch_change(const context_store *store, const session_change *change, prefetch_depth depth);
/* At the run's present time. False when the handset that it names, if any, gets no session from it. */
bool apply_change(context_store *store, const session_change *change);
