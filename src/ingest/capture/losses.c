#include "ingest/capture/losses.h"

#include "base/options.h"
#include "base/slice.h"

#include <inttypes.h>

void losses_add(losses *self, const loss_reason *reason, const char *file, uint64_t packet) {
    loss *found = self->counts;
    while (found < self->counts + self->size && found->reason != reason)
        found++;
    if (found == self->counts + self->size) {
        g_assert(self->size < G_N_ELEMENTS(self->counts));
        self->counts[self->size++] = (loss){reason, 0, packet, g_strdup(file)};
    }
    found->count++;
    if (!self->first_bad && !reason->why.harmless)
        self->first_bad = found;
}

void losses_report(const losses *self, const tacit_options *options) {
    for (const loss *each = self->counts; each < self->counts + self->size; each++)
        say(options, TACIT_WARNING, "%s %" PRIu64 " %s%s: %s (first at packet %" PRIu64 " of %s)",
            each->reason->is_eviction ? "evicted" : "skipped", each->count, each->reason->thing,
            plural(each->count), each->reason->why.text, each->packet, each->file);
}

void losses_free(losses *self) {
    for (size_t index = 0; index < self->size; index++)
        g_free(self->counts[index].file);
    *self = (losses){0};
}
