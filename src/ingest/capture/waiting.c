#include "ingest/capture/state.h"

/* With the allocator's header. */
enum { OVERHEAD_BYTES = 16 + REGISTRY_ENTRY_BYTES };

/* Either way, since time runs backwards when files come out of order. */
static bool is_stale(const waiting *self, const waiter *item) {
    return imaxabs(self->owner->now - item->time) > self->kind->patience;
}

void waiting_end(waiting *self, waiter *item, wait_end how) {
    registry_remove(&self->keys, item->key, item);
    g_queue_unlink(&self->ages, &item->age);
    self->bytes -= item->bytes;
    self->kind->end(self->owner, item, how);
    free(item);
}

void *waiting_find(waiting *self, uint64_t key) {
    waiter *item = registry_find(&self->keys, key, &(size_t){0});
    if (!item || !is_stale(self, item))
        return item;
    waiting_end(self, item, WAIT_ABANDONED);
    return NULL;
}

static void enqueue(waiting *self, waiter *item, size_t extra_bytes) {
    item->time = self->owner->now;
    item->bytes = self->kind->size + OVERHEAD_BYTES + extra_bytes;
    self->bytes += item->bytes;
    for (waiter *oldest; (oldest = g_queue_peek_head(&self->ages));) {
        bool stale = is_stale(self, oldest);
        if (!stale && self->bytes <= self->most_bytes)
            break;
        waiting_end(self, oldest, stale ? WAIT_ABANDONED : WAIT_EVICTED);
    }
    g_queue_push_tail_link(&self->ages, &item->age);
}

void *waiting_add(waiting *self, uint64_t key) {
    waiter *item = calloc(1, self->kind->size);
    if (item)
        *item = (waiter){.key = key, .age.data = item};
    if (!item || !registry_add(&self->keys, key, item)) {
        free(item);
        self->owner->out_of_memory = true;
        return NULL;
    }
    enqueue(self, item, 0);
    return item;
}

void waiting_renew(waiting *self, waiter *item, size_t extra_bytes) {
    g_queue_unlink(&self->ages, &item->age);
    self->bytes -= item->bytes;
    enqueue(self, item, extra_bytes);
}

void waiting_clear(waiting *self) {
    for (waiter *oldest; (oldest = g_queue_peek_head(&self->ages));)
        waiting_end(self, oldest, WAIT_ABANDONED);
    registry_free(&self->keys);
}
