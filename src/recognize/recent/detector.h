/* Looks through each stage's evidence for devices that are new, or whose traffic has turned to another name.
 */
#pragma once

#include "recognize/method.h"

typedef void sighting_visitor(void *context, slice agent, uint64_t records, const sketch *handsets);

/* The strings in these calls last for the call. */
typedef struct lookout_hooks {
    /* Visits what the device showed before this stage. */
    bool (*recall)(void *context, slice key, sighting_visitor *visit, void *visit_context,
                   tacit_error **error);
    /* `found` is NULL unless the review was asked to name newcomers. */
    void (*on_new)(void *context, const device *newcomer, const answer *found);
    /* `rival` is NULL when no one name has taken the model's place. */
    void (*on_dissent)(void *context, slice key, const char *model, const char *rival, double share,
                       uint64_t handsets);
    void *context;
} lookout_hooks;

typedef struct lookout lookout;

/* Borrows the method. */
lookout *lookout_new(const method_settings *method, lookout_hooks hooks);
/* A device's standing answer. One without a name leaves the last name in force. False when out of memory. */
bool lookout_expect(lookout *self, slice key, const answer *standing);
/* `until` counts the stream's rows to the end of this stage. Calls the hooks in the order of the keys. */
bool lookout_review(lookout *self, evidence *stage, uint64_t until, bool names_newcomers,
                    tacit_error **error);
/* Forgets the traffic up to that row. */
void lookout_evict(lookout *self, uint64_t evicted);
size_t lookout_devices(const lookout *self);
/* What eviction can free. */
size_t lookout_bytes(const lookout *self);

/* The dissent that was reported, so that it is not again: for each, a key and a name, both terminated. */
void lookout_save(const lookout *self, buffer *out);
bool lookout_restore(lookout *self, slice saved);
void lookout_free(lookout *self);
