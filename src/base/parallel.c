#include "base/parallel.h"

#include "base/error.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>

typedef struct loop {
    parallel_step *step;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} loop;

typedef struct loop_worker {
    loop *shared;
    unsigned number;
    pthread_t thread;
    tacit_error *error;
} loop_worker;

static void *work(void *argument) {
    loop_worker *worker = argument;
    loop *shared = worker->shared;
    for (size_t step; !shared->failed && (step = shared->next++) < shared->count;)
        if (!shared->step(shared->context, step, worker->number, &worker->error))
            shared->failed = true;
    return NULL;
}

bool parallel_for(unsigned threads, size_t count, parallel_step *step, void *context, tacit_error **error) {
    loop shared = {.step = step, .context = context, .count = count};
    unsigned wanted = (unsigned)MAX(1, MIN(threads, count)), started = 1;
    loop_worker *workers = g_new0(loop_worker, wanted);
    for (unsigned number = 0; number < wanted; number++)
        workers[number] = (loop_worker){.shared = &shared, .number = number};
    /* Where the system refuses a thread, the others do its share. */
    while (started < wanted && !pthread_create(&workers[started].thread, NULL, work, &workers[started]))
        started++;
    work(&workers[0]);
    for (unsigned number = 0; number < started; number++) {
        if (number)
            pthread_join(workers[number].thread, NULL);
        error_move(error, workers[number].error);
    }
    g_free(workers);
    return !shared.failed;
}

bool wait_briefly(atomic_bool *is_taken, bool (*is_over)(void *context), void *context) {
    enum { MICROSECONDS = 500 };
    bool over = is_over(context);
    if (over || atomic_exchange(is_taken, true))
        return over;
    for (gint64 end = g_get_monotonic_time() + MICROSECONDS;
         !(over = is_over(context)) && g_get_monotonic_time() < end;)
        sched_yield();
    *is_taken = false;
    return over;
}
