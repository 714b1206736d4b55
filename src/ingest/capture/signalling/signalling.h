/* Turns GTP-C, PFCP and RADIUS datagrams into changes on the timeline. */
#pragma once

#include "base/slice.h"
#include "ingest/capture/envelope.h"
#include "ingest/capture/timeline.h"

typedef struct signalling signalling;

/* The changes borrow their APNs from it. */
signalling *signalling_new(timeline *events, size_t most_bytes);
/* False when the ports are not signalling's. */
bool signalling_take(signalling *self, const envelope *around, slice payload);
/* Gives up on the requests that have waited too long for a response, or on all. */
void signalling_expire(signalling *self);
void signalling_abandon(signalling *self);
/* Takes the requests that await a response for unanswered, and yet waits on. */
void signalling_doubt(signalling *self);
void signalling_free(signalling *self);
