#include "run/gather.h"

#include "base/options.h"

#include <pthread.h>

/* Past this, a worker's own tables gain nothing over the shared ones. */
#define LARGEST_TALLY ((size_t)192 << 20)

struct gather {
    const tacit_options *options;
    pthread_mutex_t lock;
    evidence *total;
    tally **tallies;
    unsigned threads;
};

/* A table doubles as it grows, and a method needs room of its own. */
evidence *evidence_for(const tacit_options *options) {
    return evidence_new((size_t)option_number(options, "memory") / 4);
}

gather *gather_new(const tacit_options *options) {
    gather *self = g_new(gather, 1);
    unsigned threads = options_threads(options);
    *self =
        (gather){options, PTHREAD_MUTEX_INITIALIZER, evidence_for(options), g_new(tally *, threads), threads};
    size_t share = (size_t)option_number(options, "memory") / 4 / threads;
    for (unsigned worker = 0; worker < threads; worker++)
        self->tallies[worker] = tally_new(CLAMP(share, 256 << 10, LARGEST_TALLY));
    return self;
}

bool gather_take(void *context, const scan_step *step, tacit_error **error) {
    gather *self = context;
    tally *own = self->tallies[step->worker];
    if (!tally_add(own, step->records->items, step->records->count, error))
        return false;
    if (!tally_is_full(own))
        return true;
    pthread_mutex_lock(&self->lock);
    bool flushed = tally_flush(own, self->total, error);
    pthread_mutex_unlock(&self->lock);
    return flushed;
}

evidence *gather_finish(gather *self, tacit_error **error) {
    for (unsigned worker = 0; worker < self->threads; worker++)
        if (!tally_flush(self->tallies[worker], self->total, error))
            return NULL;
    evidence *total = self->total;
    self->total = evidence_for(self->options);
    return total;
}

void gather_free(gather *self) {
    if (!self)
        return;
    for (unsigned worker = 0; worker < self->threads; worker++)
        tally_free(self->tallies[worker]);
    g_free((void *)self->tallies);
    evidence_free(self->total);
    g_free(self);
}
