/* Puts TCP segments together where a message spans them. */
#pragma once

#include "ingest/capture/traffic/requests.h"

typedef struct streams streams;

streams *streams_new(request_log *log, size_t most_bytes);
void streams_take(streams *self, const envelope *around, slice payload);
/* Counts the requests that are not whole, and forgets them. */
void streams_abandon(streams *self);
void streams_free(streams *self);
