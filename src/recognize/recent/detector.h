/* Looks for devices that are new, have got their name, or whose traffic has turned to another name. */
#pragma once

#include "recognize/method.h"

typedef void sighting_visitor(void *context, slice agent, uint64_t records, const sketch *handsets);

/* The strings in these calls last for the call. */
typedef struct detector_hooks {
    /* Visits what the device showed before this stage. */
    bool (*recall)(void *context, slice key, sighting_visitor *visit, void *visit_context,
                   tacit_error **error);
    /* `found` is NULL unless the review was asked to name new devices. */
    void (*on_new)(void *context, const device *added, const answer *found);
    /* A device that had no name, or only a family, has more in its standing answer. */
    void (*on_named)(void *context, slice key);
    /* `rival` is NULL when no one name has taken the model's place. */
    void (*on_disagreement)(void *context, slice key, const char *model, const char *rival, double share,
                            uint64_t handsets);
    void *context;
} detector_hooks;

typedef struct change_detector change_detector;

/* Borrows the method. */
change_detector *detector_new(const method_settings *method, detector_hooks hooks);
/* A device's standing answer. One without a name leaves the last name in force. False when out of memory. */
bool detector_expect(change_detector *self, slice key, const answer *standing);
/* `until` counts the stream's rows to the end of this stage. Calls the hooks in the order of the keys. */
bool detector_review(change_detector *self, evidence *stage, uint64_t until, bool names_new,
                     tacit_error **error);
/* Forgets the traffic up to that row. */
void detector_evict(change_detector *self, uint64_t evicted);
size_t detector_devices(const change_detector *self);
/* What eviction can free. */
size_t detector_bytes(const change_detector *self);

/* The disagreements that were reported, so that they are not again: for each, a key and a name, both
 * terminated. */
void detector_save(const change_detector *self, buffer *out);
bool detector_restore(change_detector *self, slice saved);
void detector_free(change_detector *self);
