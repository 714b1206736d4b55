/* Pairs each GTP-C or PFCP request with its response, and puts what they agree on the timeline. */
#pragma once

#include "ingest/capture/signalling/message.h"
#include "ingest/capture/timeline.h"

typedef struct dialogues dialogues;

dialogues *dialogues_new(timeline *events, size_t most_bytes);
/* `content` is a hash of the message's bytes. */
void dialogues_take(dialogues *self, const envelope *around, const message *heard, uint64_t content);
/* Gives up on the requests that have waited too long, or on all. */
void dialogues_expire(dialogues *self);
void dialogues_abandon(dialogues *self);
/* Takes the requests that await a response for unanswered, and yet waits on. */
void dialogues_doubt(dialogues *self);
void dialogues_free(dialogues *self);
