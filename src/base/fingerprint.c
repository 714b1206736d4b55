#include "base/fingerprint.h"

#include <stdlib.h>
#include <xxhash.h>
#if __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

enum { CLOSEST_MARKS = 1024 };

struct fingerprinter {
    XXH3_state_t *state;
    fingerprint result;
    uint64_t next_mark;
    uint64_t *sizes;
    digest *starts;
    size_t count, noted;
};

static digest digest_of(XXH128_hash_t hash) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, hash);
    digest made;
    memcpy(made.bytes, canonical.digest, DIGEST_BYTES);
    return made;
}

void fingerprint_of_name(fingerprint *self, slice name) {
    *self = (fingerprint){.whole = digest_of(XXH3_128bits_withSeed(name.data, name.size, 1))};
}

fingerprinter *fingerprinter_new(const uint64_t *sizes, size_t count) {
    fingerprinter *self = g_new(fingerprinter, 1);
    *self = (fingerprinter){.state = XXH3_createState(),
                            .next_mark = CLOSEST_MARKS,
                            .sizes = g_memdup2(sizes, count * sizeof *sizes),
                            .starts = g_new(digest, count),
                            .count = count};
    XXH3_128bits_reset(self->state);
    return self;
}

void fingerprinter_add(fingerprinter *self, slice text) {
    fingerprint *result = &self->result;
    if (text.size)
        result->is_cut = slice_end(text)[-1] != '\n';
    while (text.size) {
        uint64_t next_size = self->noted < self->count ? self->sizes[self->noted] : UINT64_MAX;
        size_t step = (size_t)MIN(text.size, MIN(self->next_mark, next_size) - result->size);
        XXH3_128bits_update(self->state, text.data, step);
        text = slice_from(text, step);
        result->size += step;
        if (result->size == next_size)
            self->starts[self->noted++] = digest_of(XXH3_128bits_digest(self->state));
        if (result->size == self->next_mark) {
            digest start = digest_of(XXH3_128bits_digest(self->state));
            memcpy(result->marks + result->mark_bytes, start.bytes, 2);
            result->mark_bytes += 2;
            self->next_mark += MAX(CLOSEST_MARKS, self->next_mark / 16);
        }
    }
}

const fingerprint *fingerprinter_result(fingerprinter *self) {
    self->result.whole = digest_of(XXH3_128bits_digest(self->state));
    return &self->result;
}

void fingerprinter_free(fingerprinter *self) {
    if (!self)
        return;
    XXH3_freeState(self->state);
    g_free(self->sizes);
    g_free(self->starts);
    g_free(self);
}

static int by_size(const void *left, const void *right) {
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

bool fingerprint_starts(const fingerprint *longer, const fingerprinter *noted, const fingerprint *shorter) {
    if (!shorter->size || shorter->size >= longer->size)
        return false;
    const uint64_t *size = noted && noted->noted
                               ? bsearch(&shorter->size, noted->sizes, noted->noted, sizeof *size, by_size)
                               : NULL;
    if (size)
        return !memcmp(&noted->starts[size - noted->sizes], &shorter->whole, DIGEST_BYTES);
    return shorter->mark_bytes && shorter->mark_bytes <= longer->mark_bytes &&
           !memcmp(shorter->marks, longer->marks, shorter->mark_bytes);
}
