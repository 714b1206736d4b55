/* Runs numbered steps on several threads. */
#pragma once

#include <tacit/core.h>

/* `worker` is below the thread count and runs one step at a time, so it can index scratch memory. */
typedef bool parallel_step(void *context, size_t step, unsigned worker, tacit_error **error);

/* Runs steps 0 to count - 1, the caller being worker 0. After a failure no further step starts. */
bool parallel_for(unsigned threads, size_t count, parallel_step *step, void *context, tacit_error **error);
