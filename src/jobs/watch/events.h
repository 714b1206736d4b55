/* What a stage of `watch` has to report, as JSON. */
#pragma once

#include "recognize/recent/detector.h"
#include "store/conclusions.h"

/* The members of three arrays. Starts as {0}. */
typedef struct stage_events {
    buffer new_devices, named, disagreeing;
    uint64_t all_new, all_disagreeing; /* in the whole run */
} stage_events;

void stage_events_add_new_device(stage_events *self, const device_record *added);
void stage_events_add_named(stage_events *self, const device_record *named);
void stage_events_add_disagreement(stage_events *self, slice key, const char *model, const char *rival,
                                   double share, uint64_t handsets);
/* The bytes that wait to be published. */
size_t stage_events_size(const stage_events *self);
/* Appends "new":[...],"disagreeing":[...],"named":[...] and starts the next stage. */
void stage_events_publish(stage_events *self, buffer *out);
void stage_events_free(stage_events *self);
