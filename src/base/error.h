/* Short ways to set an error. Each is false, so that a function can `return fail(...)`. */
#pragma once

#include <tacit/core.h>

#define fail(error, ...) (tacit_error_set(error, TACIT_FAILED, __VA_ARGS__), failed())
#define fail_misuse(error, ...) (tacit_error_set(error, TACIT_MISUSED, __VA_ARGS__), failed())
#define fail_memory(error) fail(error, "out of memory; try a smaller --memory or fewer --threads")

/* Lets the compiler and the analyser see that the macros above are false. */
static inline bool failed(void) {
    return false;
}

/* Puts "PLACE: " before the stored message, and returns false. */
bool error_prefix(tacit_error **error, const char *place);

/* Hands a thread's own error, which may be NULL, to the caller. The first one stays. */
void error_move(tacit_error **error, tacit_error *own);
