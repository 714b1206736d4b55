#include "base/skips.h"

#include "base/error.h"
#include "base/options.h"
#include "base/slice.h"

#include <inttypes.h>

/* Keeps the counts in order of their first place, so that reports don't depend on threads. */
static void add_count(skips *self, skip_count added) {
    size_t index = 0;
    while (index < self->size && self->counts[index].reason != added.reason)
        index++;
    if (index == MOST_SKIP_REASONS)
        index--;
    if (index < self->size) {
        added.count += self->counts[index].count;
        added.first = MIN(added.first, self->counts[index].first);
    } else {
        self->size++;
    }
    for (; index && self->counts[index - 1].first > added.first; index--)
        self->counts[index] = self->counts[index - 1];
    self->counts[index] = added;
}

void skips_add(skips *self, const skip_reason *reason, uint64_t place) {
    add_count(self, (skip_count){reason, 1, place});
}

void skips_merge(skips *self, const skips *other, uint64_t offset) {
    for (const skip_count *each = other->counts; each < other->counts + other->size; each++)
        add_count(self, (skip_count){each->reason, each->count, each->first + offset});
}

uint64_t skips_total(const skips *self) {
    uint64_t total = 0;
    for (size_t index = 0; index < self->size; index++)
        total += self->counts[index].count;
    return total;
}

const skip_count *skips_first_bad(const skips *self) {
    for (size_t index = 0; index < self->size; index++)
        if (!self->counts[index].reason->harmless)
            return &self->counts[index];
    return NULL;
}

void skips_report(const skips *self, const tacit_options *options, const char *name, const char *thing,
                  const char *place) {
    for (const skip_count *each = self->counts; each < self->counts + self->size; each++)
        say(options, TACIT_WARNING, "%s: skipped %" PRIu64 " %s%s: %s (first at %s %" PRIu64 ")", name,
            each->count, thing, plural(each->count), each->reason->text, place, each->first);
}

bool skips_check(const skips *self, const tacit_options *options, const char *name, const char *place,
                 tacit_error **error) {
    const skip_count *bad = skips_first_bad(self);
    if (!bad || !option_switch(options, "strict"))
        return true;
    return fail(error, "%s: %s %" PRIu64 ": %s; mend it, or leave out --strict to skip it", name, place,
                bad->first, bad->reason->text);
}
