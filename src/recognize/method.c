#include "recognize/method.h"

#include "base/error.h"

#include <math.h>

void answers_free(answers *self) {
    free(self->items);
    arena_free(&self->text);
    *self = (answers){0};
}

/* Many makes share a bogus TAC, so it has no model; the paper's method still shows its keyword. */
static void mark_bogus(answers *out, const method_settings *settings) {
    for (size_t index = 0; index < out->count; index++) {
        if (!tac_is_bogus(out->devices[index].key))
            continue;
        if (settings->kind == METHOD_LEARNED)
            out->items[index] = (answer){.confidence = NAN, .jaccard = NAN};
        out->items[index].status = STATUS_BOGUS;
        out->items[index].reason =
            "This TAC is a placeholder or a test allocation, which unrelated devices share.";
        if (slice_equal(out->devices[index].key, settings->explain))
            out->reason = out->items[index].reason;
    }
}

bool recognize(evidence *seen, const method_settings *settings, answers *out, tacit_error **error) {
    *out = (answers){0};
    if (!(out->devices = evidence_devices(seen, &out->count, error)))
        return false;
    if (!(out->items = malloc((out->count + 1) * sizeof *out->items)))
        return fail_memory(error);
    for (size_t index = 0; index < out->count; index++)
        out->items[index] = (answer){.confidence = NAN, .jaccard = NAN};
    if (!(settings->kind == METHOD_JACCARD ? recognize_jaccard : recognize_learned)(seen, settings, out,
                                                                                    error))
        return false;
    if (settings->keys_are_tacs)
        mark_bogus(out, settings);
    return true;
}
