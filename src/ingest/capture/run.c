#include "ingest/capture/run.h"

#include "base/options.h"
#include "base/slice.h"

#include <inttypes.h>
#include <sodium.h>

void run_start(capture_run *self, size_t recent_bytes) {
    *self = (capture_run){.recent.most_bytes = recent_bytes};
    randombytes_buf(self->secret, sizeof self->secret);
}

uint64_t run_recall(const capture_run *self, uint64_t key, int64_t seconds) {
    return recent_find(&self->recent, key, self->now.time, seconds);
}

void run_remember(capture_run *self, uint64_t key, uint64_t value) {
    self->out_of_memory |= !recent_add(&self->recent, key, self->now.time, value);
}

uint64_t run_digest(const capture_run *self, const uint64_t *words, size_t size) {
    uint64_t digest;
    crypto_shorthash((unsigned char *)&digest, (const unsigned char *)words, size, self->secret);
    return digest;
}

void run_lose(capture_run *self, const loss_reason *reason) {
    loss *found = self->losses;
    while (found < self->losses + self->loss_count && found->reason != reason)
        found++;
    if (found == self->losses + self->loss_count) {
        g_assert(self->loss_count < MOST_LOSS_REASONS);
        self->losses[self->loss_count++] = (loss){reason, 0, self->now.packet, g_strdup(self->now.file)};
    }
    found->count++;
    if (!self->first_bad && !reason->why.harmless)
        self->first_bad = found;
}

void run_lose_malformed(capture_run *self, bool is_cut, const loss_reason *reason) {
    static const loss_reason snapped = {
        "packet", {"the snap length cut it short; capture whole packets (tcpdump -s 0)", false}, false};
    run_lose(self, is_cut ? &snapped : reason);
}

void run_report(const capture_run *self, const tacit_options *options) {
    static const char *const verbs[] = {
        [SKIPPED] = "skipped", [EVICTED] = "evicted", [MISPLACED] = "misplaced"};
    for (const loss *each = self->losses; each < self->losses + self->loss_count; each++)
        say(options, TACIT_WARNING, "%s %" PRIu64 " %s%s: %s (first at packet %" PRIu64 " of %s)",
            verbs[each->reason->kind], each->count, each->reason->thing, plural(each->count),
            each->reason->why.text, each->packet, each->file);
}

void run_free(capture_run *self) {
    recent_free(&self->recent);
    for (size_t index = 0; index < self->loss_count; index++)
        g_free(self->losses[index].file);
}
