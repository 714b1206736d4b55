#include "jobs/learn/gather.h"

#include "base/options.h"
#include "recognize/hosts.h"
#include "store/spill.h"

#include <pthread.h>

struct gather {
    pthread_rwlock_t flushing; /* adding takes it to read */
    size_t memory;
    evidence *total, *calls;
    tally *counts;
    host_memory *earlier; /* NULL unless it is a stream's */
};

/* A table doubles as it grows, and a method needs room of its own. */
static size_t memory_share(const tacit_options *options) {
    return (size_t)option_number(options, "memory") / 4;
}

evidence *evidence_for(const tacit_options *options) {
    return evidence_spilling(memory_share(options), spill_to_file);
}

gather *gather_new_sharing(const tacit_options *options, unsigned shares) {
    size_t memory = memory_share(options) / shares;
    /* The calls of hosts come on top of the total, and so do the caches of two more spills. */
    const size_t for_spills = 7 << 20;
    if (option_given(options, "hosts"))
        memory = MAX(memory / 4 + for_spills, memory / 3 * 2) - for_spills;
    gather *self = g_new(gather, 1);
    *self = (gather){PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                     memory,
                     evidence_spilling(memory, spill_to_file),
                     evidence_spilling(memory, spill_to_file),
                     tally_new(memory, options_threads(options), options_simd(options)),
                     NULL};
    return self;
}

gather *gather_new(const tacit_options *options) {
    return gather_new_sharing(options, 1);
}

gather *gather_new_stream(const tacit_options *options) {
    gather *self = gather_new_sharing(options, 2);
    self->earlier = host_memory_new(2 * self->memory);
    return self;
}

bool gather_add(gather *self, unsigned worker, const record_batch *records, tacit_error **error) {
    pthread_rwlock_rdlock(&self->flushing);
    bool ok = tally_add(self->counts, worker, records, error);
    pthread_rwlock_unlock(&self->flushing);
    if (!ok || !tally_needs_room(self->counts))
        return ok;
    pthread_rwlock_wrlock(&self->flushing);
    ok = !tally_needs_room(self->counts) || tally_make_room(self->counts, self->total, self->calls, error);
    pthread_rwlock_unlock(&self->flushing);
    return ok;
}

bool gather_take(void *context, const scan_step *step, tacit_error **error) {
    return gather_add(context, step->worker, step->records, error);
}

evidence *gather_finish(gather *self, tacit_error **error) {
    evidence *total = self->total, *calls = self->calls;
    if (!tally_flush(self->counts, total, calls, error) ||
        !(self->earlier ? host_memory_fold(self->earlier, calls, total, error)
                        : hosts_fold(calls, total, error)))
        return NULL;
    self->total = evidence_like(total, self->memory);
    self->calls = evidence_like(calls, self->memory);
    evidence_free(calls);
    return total;
}

void gather_free(gather *self) {
    if (!self)
        return;
    tally_free(self->counts);
    evidence_free(self->total);
    evidence_free(self->calls);
    host_memory_free(self->earlier);
    pthread_rwlock_destroy(&self->flushing);
    g_free(self);
}
