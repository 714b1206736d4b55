#include "ingest/log/holds.h"

#include "base/error.h"
#include "base/memory.h"

typedef struct entry {
    hold held;
    int64_t rival_end;
} entry;

/* Sorted by address and start. Once finished, an entry sums up its address's holds so far: `end` and
 * `handset` are those of the one that ends last, and `rival_end` is the last end of any other handset's. */
struct session_table {
    entry *entries;
    size_t count, capacity;
    bool out_of_memory, has_handset;
};

const skip_reason client_is_no_address = {"the client is not an IP address", false};
const skip_reason no_session = {"no session held the address at that time", true};
static const skip_reason ambiguous = {"the address is ambiguous, as several handsets held it at that time",
                                      true};
static const skip_reason nameless = {"the address's session has no IMEI", true};

session_table *holds_new(void) {
    return g_new0(session_table, 1);
}

void holds_add(session_table *self, const hold *added) {
    self->has_handset |= added->handset.size != 0;
    if (RESERVE(self->entries, self->capacity, self->count + 1))
        self->entries[self->count++] = (entry){*added, INT64_MIN};
    else
        self->out_of_memory = true;
}

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static int by_start(const void *left, const void *right) {
    const hold *one = left, *other = right;
    return one->address != other->address ? ORDER(one->address, other->address)
                                          : ORDER(one->start, other->start);
}

static int by_pool(const void *left, const void *right) {
    const hold *one = left, *other = right;
    return one->pool != other->pool ? ORDER(one->pool, other->pool) : by_start(left, right);
}

static void close_lost_stops(session_table *self) {
    qsort(self->entries, self->count, sizeof *self->entries, by_pool);
    int64_t next_start = STILL_OPEN;
    for (size_t index = self->count - 1; index--;) {
        hold *each = &self->entries[index].held, *next = &self->entries[index + 1].held;
        if (!each->pool || each->pool != next->pool || each->address != next->address)
            next_start = STILL_OPEN;
        else if (next->start > each->start)
            next_start = next->start;
        if (each->end == STILL_OPEN)
            each->end = next_start;
    }
}

static void sum_up(entry *each, const entry *before) {
    const imei *one = &each->held.handset, *other = &before->held.handset;
    bool is_same = !memcmp(one->digits, other->digits, HANDSET_DIGITS);
    each->rival_end =
        is_same ? before->rival_end : MAX(before->rival_end, MIN(each->held.end, before->held.end));
    if (before->held.end > each->held.end) {
        each->held.end = before->held.end;
        each->held.handset = before->held.handset;
    }
}

bool holds_finish(session_table *self, tacit_error **error) {
    if (self->out_of_memory)
        return fail_memory(error);
    if (!self->has_handset)
        return fail(error, "no session has both an address and an IMEI");
    close_lost_stops(self);
    qsort(self->entries, self->count, sizeof *self->entries, by_start);
    for (entry *each = self->entries + 1; each < self->entries + self->count; each++)
        if (each->held.address == each[-1].held.address)
            sum_up(each, each - 1);
    return true;
}

static const entry *last_started(const session_table *self, client_address address, int64_t time) {
    const entry *first = self->entries;
    const hold wanted = {.address = address, .start = time};
    for (size_t count = self->count; count > 1; count -= count / 2)
        first += by_start(first + count / 2, &wanted) <= 0 ? count / 2 : 0;
    return first->held.address == address && first->held.start <= time ? first : NULL;
}

const skip_reason *session_table_find(const session_table *self, slice address, time_span when, imei *out) {
    ip_address client;
    if (!address_parse(address, &client))
        return &client_is_no_address;
    const entry *found = last_started(self, client_of(client), when.end - 1);
    if (!found || found->held.end <= when.first)
        return &no_session;
    if (found->rival_end > when.first)
        return &ambiguous;
    *out = found->held.handset;
    return out->size ? NULL : &nameless;
}

void session_table_free(session_table *self) {
    if (self)
        free(self->entries);
    g_free(self);
}
