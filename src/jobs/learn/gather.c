#include "jobs/learn/gather.h"

#include "base/options.h"

#include <pthread.h>

struct gather {
    const tacit_options *options;
    pthread_rwlock_t flushing; /* adding takes it to read */
    evidence *total;
    tally *counts;
};

/* A table doubles as it grows, and a method needs room of its own. */
static size_t memory_share(const tacit_options *options) {
    return (size_t)option_number(options, "memory") / 4;
}

evidence *evidence_for(const tacit_options *options) {
    return evidence_new(memory_share(options));
}

gather *gather_new(const tacit_options *options) {
    gather *self = g_new(gather, 1);
    *self = (gather){options, PTHREAD_RWLOCK_INITIALIZER, evidence_for(options),
                     tally_new(memory_share(options), options_threads(options), options_simd(options))};
    return self;
}

bool gather_add(gather *self, unsigned worker, const record_batch *records, tacit_error **error) {
    pthread_rwlock_rdlock(&self->flushing);
    bool ok = tally_add(self->counts, worker, records->items, records->count, error);
    pthread_rwlock_unlock(&self->flushing);
    if (!ok || !tally_is_full(self->counts))
        return ok;
    pthread_rwlock_wrlock(&self->flushing);
    ok = !tally_is_full(self->counts) || tally_flush(self->counts, self->total, error);
    pthread_rwlock_unlock(&self->flushing);
    return ok;
}

bool gather_take(void *context, const scan_step *step, tacit_error **error) {
    return gather_add(context, step->worker, step->records, error);
}

evidence *gather_finish(gather *self, tacit_error **error) {
    if (!tally_flush(self->counts, self->total, error))
        return NULL;
    evidence *total = self->total;
    self->total = evidence_for(self->options);
    return total;
}

void gather_free(gather *self) {
    if (!self)
        return;
    tally_free(self->counts);
    evidence_free(self->total);
    pthread_rwlock_destroy(&self->flushing);
    g_free(self);
}
