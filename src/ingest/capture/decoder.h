/* From frames to joined requests and finished sessions.
 *
 *     frame -> unwrap -+-> signalling/ -changes--+-> timeline -> sessions/
 *                      +-> traffic/ ---requests--+
 */
#pragma once

#include "ingest/capture/packets.h"
#include "ingest/capture/traffic/requests.h"

typedef struct decoder_plan {
    size_t memory;
    bool wants_hosts;
    bool all; /* also requests without a handset, and handsets without a session */
    /* Exactly one is set. */
    void (*on_request)(void *context, const moment *sent, const request *joined);
    session_lister *on_session;
    void *context;
} decoder_plan;

typedef struct decoder_counts {
    uint64_t sessions, requests, joined;
} decoder_counts;

typedef struct decoder decoder;

decoder *decoder_new(decoder_plan plan);
/* Its `now` is the caller's to set before each frame, but for the time. */
capture_run *decoder_run(decoder *self);
void decoder_take(decoder *self, const frame *next);
/* Notes time spent waiting for a live source, which then holds its rows back no longer than it must. */
void decoder_note_wait(decoder *self, uint32_t milliseconds);
/* Lets the events of the first packet that is held back happen, if they are due or it `must`. False when it
 * does not. */
bool decoder_release(decoder *self, bool must);
/* The first packet that is held back, or NULL. */
const moment *decoder_first_held(const decoder *self);
/* For when held events must happen before every response can have come. */
void decoder_doubt_unanswered(decoder *self);
/* Gives up on fragments, segments and requests whose rest has not come. */
void decoder_abandon(decoder *self);
/* Lists a session that has not ended, and forgets it. False when there is none. */
bool decoder_close_session(decoder *self);
decoder_counts decoder_count(const decoder *self);
void decoder_free(decoder *self);
