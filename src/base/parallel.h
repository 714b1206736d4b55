/* Runs numbered steps on several threads. */
#pragma once

#include <stdatomic.h>
#include <tacit/core.h>

/* `worker` is below the thread count and runs one step at a time, so it can index scratch memory. */
typedef bool parallel_step(void *context, size_t step, unsigned worker, tacit_error **error);

/* Runs steps 0 to count - 1, the caller being worker 0. After a failure no further step starts. */
bool parallel_for(unsigned threads, size_t count, parallel_step *step, void *context, tacit_error **error);

/* For a wait that is likely to be short. Waking a thread can take as long as a block of input does, so one
 * waiter at a time, the one that gets `is_taken`, polls for up to half a millisecond before its caller
 * sleeps. True once `is_over` is. */
bool wait_briefly(atomic_bool *is_taken, bool (*is_over)(void *context), void *context);
