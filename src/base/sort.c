#include "base/sort.h"

#include <glib.h>
#include <stdbool.h>

/* Which side is next is a coin toss, so it is chosen without a branch. */
static void merge(const uint64_t *left, const uint64_t *middle, const uint64_t *end, uint64_t *out) {
    const uint64_t *right = middle;
    while (left < middle && right < end) {
        bool is_right = *right < *left;
        *out++ = MIN(*left, *right);
        right += is_right;
        left += !is_right;
    }
    for (const uint64_t *rest = left < middle ? left : right, *last = left < middle ? middle : end;
         rest < last;)
        *out++ = *rest++;
}

uint64_t *sort_words(uint64_t *words, uint64_t *spare, size_t count) {
    enum { FIRST_RUN = 8 };
    for (size_t start = 0; start < count; start += FIRST_RUN)
        for (size_t next = start + 1; next < MIN(count, start + FIRST_RUN); next++) {
            uint64_t carried = words[next];
            for (size_t at = start; at < next; at++) {
                uint64_t here = words[at];
                words[at] = MIN(here, carried);
                carried = MAX(here, carried);
            }
            words[next] = carried;
        }
    for (size_t run = FIRST_RUN; run < count; run *= 2) {
        for (size_t start = 0; start < count; start += 2 * run)
            merge(words + start, words + MIN(count, start + run), words + MIN(count, start + 2 * run),
                  spare + start);
        uint64_t *merged = spare;
        spare = words;
        words = merged;
    }
    return words;
}
