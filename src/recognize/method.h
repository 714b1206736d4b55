/* The two methods behind one call. Neither's answers depend on threads, memory or the order of the evidence.
 */
#pragma once

#include "base/dictionary.h"
#include "recognize/answers.h"

typedef enum { METHOD_LEARNED, METHOD_JACCARD } method_kind;

/* The brand that an imported catalogue gives a device or its model, which may be empty; or NULL. */
typedef const char *catalog_brand_of(void *catalog, slice key, slice model);

typedef struct method_settings {
    const tacit_options *options; /* only to see whether the job is cancelled; may be NULL */
    method_kind kind;
    size_t candidates;     /* kept for each device; 0 for the method's default */
    dictionary stop_words; /* lower case */
    unsigned threads;
    size_t memory;
    bool keys_are_tacs;
    slice explain;                   /* the key whose contenders are wanted, or empty */
    catalog_brand_of *catalog_brand; /* may be NULL; one thread calls it */
    void *catalog;
} method_settings;

/* Fills `out`, which borrows the evidence's devices. Free it whether or not this succeeds. */
bool recognize(evidence *seen, const method_settings *settings, answers *out, tacit_error **error);

/* Each gets `out` with every answer unknown. */
bool recognize_jaccard(evidence *seen, const method_settings *settings, answers *out, tacit_error **error);
bool recognize_learned(evidence *seen, const method_settings *settings, answers *out, tacit_error **error);
