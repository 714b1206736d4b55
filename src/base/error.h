/* Short ways to set an error. Each is false, so that a function can `return fail(...)`. */
#pragma once

#include <tacit/core.h>

#define fail(error, ...) (tacit_error_set(error, TACIT_FAILED, __VA_ARGS__), failed())
#define fail_misuse(error, ...) (tacit_error_set(error, TACIT_MISUSED, __VA_ARGS__), failed())
#define fail_as(error, code, ...) (error_set(error, code, __VA_ARGS__), failed())
#define fail_memory(error)                                                                                   \
    fail_as(error, TACIT_ERROR_MEMORY, "out of memory; try a smaller --memory or fewer --threads")

void error_set(tacit_error **error, tacit_error_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The code for a system call's errno. */
tacit_error_code error_code_of(int system_error);

/* Lets the compiler and the analyser see that the macros above are false. */
static inline bool failed(void) {
    return false;
}

/* Puts "PLACE: " before the stored message, and returns false. */
bool error_prefix(tacit_error **error, const char *place);

/* Hands a thread's own error, which may be NULL, to the caller. The first one stays. */
void error_move(tacit_error **error, tacit_error *own);
