#include "ingest/capture/tables/assembly.h"

static int64_t offset_of(const assembly *self, uint32_t position) {
    return (int32_t)(position - self->base);
}

static bool agrees(const assembly *self, int64_t from, slice piece) {
    for (const struct run *run = self->runs; run < self->runs + self->run_count; run++) {
        int64_t first = MAX(from, run->from), last = MIN(from + (int64_t)piece.size, run->to);
        if (first < last && memcmp(self->bytes.data + first, piece.data + (first - from), last - first) != 0)
            return false;
    }
    return true;
}

static void move_base_back(assembly *self, uint32_t distance) {
    memmove(self->bytes.data + distance, self->bytes.data, self->bytes.size);
    self->base -= distance;
    for (struct run *run = self->runs; run < self->runs + self->run_count; run++)
        *run = (struct run){run->from + distance, run->to + distance};
}

static void add_run(assembly *self, struct run added) {
    uint32_t kept = 0;
    for (const struct run *run = self->runs; run < self->runs + self->run_count; run++)
        if (run->to < added.from || run->from > added.to)
            self->runs[kept++] = *run;
        else
            added = (struct run){MIN(run->from, added.from), MAX(run->to, added.to)};
    self->runs[kept] = added;
    self->run_count = kept + 1;
}

bool assembly_add(assembly *self, uint32_t position, slice piece) {
    if (!piece.size)
        return true;
    if (!self->run_count)
        self->base = position;
    int64_t from = offset_of(self, position), before = MAX(-from, 0);
    int64_t size = before + MAX(from + (int64_t)piece.size, (int64_t)self->bytes.size);
    if (size > LONGEST_ASSEMBLY || self->run_count == MOST_RUNS || !agrees(self, from, piece) ||
        !buffer_room(&self->bytes, (size_t)size - self->bytes.size))
        return false;
    if (before)
        move_base_back(self, (uint32_t)before);
    from += before;
    memcpy(self->bytes.data + from, piece.data, piece.size);
    self->bytes.size = (size_t)size;
    add_run(self, (struct run){(uint32_t)from, (uint32_t)(from + (int64_t)piece.size)});
    return true;
}

slice assembly_from(const assembly *self, uint32_t position) {
    int64_t from = offset_of(self, position);
    for (const struct run *run = self->runs; run < self->runs + self->run_count; run++)
        if (from >= run->from && from < run->to)
            return slice_between(self->bytes.data + from, self->bytes.data + run->to);
    return SLICE("");
}

void assembly_drop_before(assembly *self, uint32_t position) {
    int64_t offset = offset_of(self, position);
    if (offset >= (int64_t)self->bytes.size)
        assembly_clear(self);
    if (offset <= 0 || !self->run_count)
        return;
    uint32_t dropped = (uint32_t)offset, kept = 0;
    self->bytes.size -= dropped;
    memmove(self->bytes.data, self->bytes.data + dropped, self->bytes.size);
    self->base = position;
    for (const struct run *run = self->runs; run < self->runs + self->run_count; run++)
        if (run->to > dropped)
            self->runs[kept++] = (struct run){MAX(run->from, dropped) - dropped, run->to - dropped};
    self->run_count = kept;
}
