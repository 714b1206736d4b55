/* Dates RADIUS accounting messages by what they state, and puts them on the timeline once each. */
#pragma once

#include "ingest/capture/signalling/message.h"
#include "ingest/capture/timeline.h"

/* `content` is a hash of the message's bytes. */
void accounting_take(timeline *events, const envelope *around, const message *heard, uint64_t content);
