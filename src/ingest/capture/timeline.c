/* Events lie one after another in a queue of chunks. Those that are dated before an event that came earlier
 * are also in a binary heap. The rest are in order already, so to merge the two gives the order of time. */
#include "ingest/capture/timeline.h"

#include "base/memory.h"

enum { CHUNK_BYTES = 128 << 10 };

typedef struct event_chunk {
    struct event_chunk *newer;
    size_t start, end;
    char bytes[CHUNK_BYTES];
} event_chunk;

typedef struct backdated {
    int64_t time;
    event *event;
} backdated;

static bool precedes(backdated left, backdated right) {
    return left.time != right.time ? left.time < right.time : left.event->serial < right.event->serial;
}

static void heap_push(timeline *self, backdated added) {
    size_t place = self->heap_size++;
    for (; place && precedes(added, self->heap[(place - 1) / 2]); place = (place - 1) / 2)
        self->heap[place] = self->heap[(place - 1) / 2];
    self->heap[place] = added;
}

static void heap_pop(timeline *self) {
    backdated moved = self->heap[--self->heap_size];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < self->heap_size; place = child) {
        child += child + 1 < self->heap_size && precedes(self->heap[child + 1], self->heap[child]);
        if (!precedes(self->heap[child], moved))
            break;
        self->heap[place] = self->heap[child];
    }
    self->heap[place] = moved;
}

static bool make_room(timeline *self, size_t size) {
    if (self->newest && self->newest->end + size <= CHUNK_BYTES)
        return true;
    event_chunk *added = self->spare ? g_steal_pointer(&self->spare) : malloc(sizeof *added);
    if (!added)
        return false;
    added->newer = NULL;
    added->start = added->end = 0;
    *(self->newest ? &self->newest->newer : &self->oldest) = added;
    self->newest = added;
    return true;
}

void *timeline_add(timeline *self, event_kind kind, int64_t time, size_t size) {
    size = (sizeof(event) + size + 7) / 8 * 8;
    g_assert(size <= CHUNK_BYTES);
    if (!RESERVE(self->heap, self->heap_capacity, self->heap_size + 1) || !make_room(self, size)) {
        self->run->out_of_memory = true;
        return NULL;
    }
    event *added = (event *)(self->newest->bytes + self->newest->end);
    *added = (event){self->run->now, self->count++, (uint32_t)size, self->waited, kind, false};
    added->at.time = time;
    if (self->bytes && time < self->latest)
        heap_push(self, (backdated){time, added});
    else
        self->latest = time;
    self->newest->end += size;
    self->bytes += size;
    return added->body;
}

event *timeline_first(const timeline *self) {
    return self->oldest ? (event *)(self->oldest->bytes + self->oldest->start) : NULL;
}

const event *timeline_following(const timeline *self, const event *known) {
    const char *next = (const char *)known + known->size;
    return next < self->oldest->bytes + self->oldest->end ? (const event *)next : NULL;
}

event *timeline_take_earlier(timeline *self) {
    event *first = timeline_first(self);
    if (!self->heap_size || precedes((backdated){first->at.time, first}, self->heap[0]))
        return NULL;
    event *taken = self->heap[0].event;
    heap_pop(self);
    return taken;
}

void timeline_drop_first(timeline *self) {
    const event *first = timeline_first(self);
    event_chunk *chunk = self->oldest;
    if (first->kind == EVENT_REQUEST)
        self->reached = first->at.time;
    self->bytes -= first->size;
    chunk->start += first->size;
    if (chunk->start < chunk->end)
        return;
    if (!(self->oldest = chunk->newer))
        self->newest = NULL;
    free(self->spare);
    self->spare = chunk;
}

void timeline_free(timeline *self) {
    for (event_chunk *chunk; (chunk = self->oldest); free(chunk))
        self->oldest = chunk->newer;
    free(self->spare);
    free(self->heap);
}
