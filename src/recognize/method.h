/* The two methods behind one call. Neither's answers depend on threads, memory or the order of the evidence.
 */
#pragma once

#include "base/dictionary.h"
#include "recognize/answers.h"

typedef enum { METHOD_LEARNED, METHOD_JACCARD } method_kind;

typedef struct method_settings {
    method_kind kind;
    size_t candidates;     /* kept for each device; 0 for the method's default */
    dictionary stop_words; /* lower case */
    unsigned threads;
    size_t memory;
    bool keys_are_tacs;
    slice explain; /* the key whose contenders are wanted, or empty */
} method_settings;

/* Fills `out`, which borrows the evidence's devices. Free it whether or not this succeeds. */
bool recognize(evidence *seen, const method_settings *settings, answers *out, tacit_error **error);

/* Each gets `out` with every answer unknown. */
bool recognize_jaccard(evidence *seen, const method_settings *settings, answers *out, tacit_error **error);
bool recognize_learned(evidence *seen, const method_settings *settings, answers *out, tacit_error **error);
