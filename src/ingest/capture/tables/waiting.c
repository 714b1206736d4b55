#include "ingest/capture/tables/waiting.h"

#include <inttypes.h>
#include <string.h>

/* Either way, since time runs backwards when files come out of order. */
static bool is_stale(const waiting *self, const waiter *item) {
    return imaxabs(self->run->now.time - item->time) > self->kind->patience;
}

void waiting_end(waiting *self, waiter *item, wait_end how) {
    registry_remove(&self->keys, item->key, item);
    g_queue_unlink(&self->ages, &item->age);
    self->bytes -= item->bytes;
    if (self->kind->end)
        self->kind->end(self, item, how);
    pool_give_back(&self->items, item);
}

void *waiting_find(waiting *self, uint64_t key) {
    waiter *item = registry_find(&self->keys, key, &(size_t){0});
    if (!item || !is_stale(self, item))
        return item;
    waiting_end(self, item, WAIT_ABANDONED);
    return NULL;
}

void waiting_expire(waiting *self) {
    while (self->ages.head) {
        waiter *oldest = self->ages.head->data;
        bool stale = is_stale(self, oldest);
        if (!stale && self->bytes <= self->most_bytes)
            break;
        waiting_end(self, oldest, stale ? WAIT_ABANDONED : WAIT_EVICTED);
    }
}

static void enqueue(waiting *self, waiter *item, size_t extra_bytes) {
    item->time = self->run->now.time;
    item->bytes = self->kind->size + REGISTRY_ENTRY_BYTES + extra_bytes;
    self->bytes += item->bytes;
    waiting_expire(self);
    g_queue_push_tail_link(&self->ages, &item->age);
}

void *waiting_add(waiting *self, uint64_t key) {
    self->items.item_size = self->kind->size;
    waiter *item = pool_take(&self->items);
    if (!item || !registry_add(&self->keys, key, item)) {
        self->run->out_of_memory = true;
        return NULL;
    }
    memset(item, 0, self->kind->size);
    *item = (waiter){.key = key, .age.data = item};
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
    pool_free(&self->items);
}
