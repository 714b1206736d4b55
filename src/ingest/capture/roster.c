#include "ingest/capture/state.h"

enum { MOST_OF_A_KIND = 48, CACHE_LINE = 64 };

static const loss_reason session_evicted = {
    "session", {"the session table is full; give it more with --memory", false}, true};
static const loss_reason key_crowded = {
    "session key", {"more than 64 open sessions share an address or an id", false}, true};

uint64_t control_key(const capture *self, protocol spoken, ip_address gateway, uint64_t id) {
    return DIGEST(self, WORDS(gateway), id, spoken);
}

uint64_t tunnel_key(const capture *self, tunnel uplink) {
    return DIGEST(self, WORDS(uplink.gateway), uplink.id);
}

uint64_t address_key(const capture *self, client_address address) {
    return DIGEST(self, address);
}

static void list_hold(capture *self, const session *owner, client_address address, int64_t since,
                      int64_t end) {
    if (owner->ending != NO_TIME)
        end = owner->ending;
    list_session(self, &(session_row){address, since, end, owner->protocol, &owner->facts});
}

static void remove_binding(capture *self, session *owner, size_t index, int64_t end) {
    binding *removed = &owner->bindings[index];
    if (removed->kind == BY_ADDRESS)
        list_hold(self, owner, removed->detail, removed->since, end);
    registry_remove(&self->sessions.bindings, removed->key, owner);
    memmove(removed, removed + 1, (--owner->binding_count - index) * sizeof *removed);
    self->sessions.bytes -= REGISTRY_ENTRY_BYTES;
}

static void free_spilled(capture *self, session *owner) {
    if (owner->bindings == owner->usual)
        return;
    self->sessions.bytes -= owner->binding_capacity * sizeof(binding);
    free(owner->bindings);
}

void roster_close(capture *self, session *closed, int64_t end) {
    if (!closed->facts.addresses[0] && !closed->facts.addresses[1] && closed->facts.handset.size)
        list_hold(self, closed, 0, closed->start, end);
    for (size_t index = 0; index < closed->binding_count; index++)
        registry_prefetch(&self->sessions.bindings, closed->bindings[index].key);
    while (closed->binding_count)
        remove_binding(self, closed, 0, end);
    g_queue_unlink(&self->sessions.ages, &closed->age);
    self->sessions.bytes -= sizeof(session);
    free_spilled(self, closed);
    pool_give_back(&self->sessions.storage, closed);
}

static void make_room(capture *self) {
    roster *all = &self->sessions;
    for (session *oldest; all->bytes > all->most_bytes && (oldest = g_queue_peek_head(&all->ages));) {
        bool is_open = !oldest->is_displaced && oldest->ending == NO_TIME;
        if (is_open && oldest->is_active) {
            oldest->is_active = false;
            g_queue_push_tail_link(&all->ages, g_queue_pop_head_link(&all->ages));
            continue;
        }
        if (is_open)
            capture_lose(self, &session_evicted);
        roster_close(self, oldest, self->now);
    }
}

session *roster_open(capture *self, protocol spoken) {
    make_room(self);
    session *opened = pool_take(&self->sessions.storage);
    if (!opened) {
        self->out_of_memory = true;
        return NULL;
    }
    *opened = (session){.age.data = opened,
                        .bindings = opened->usual,
                        .binding_capacity = USUAL_BINDINGS,
                        .start = self->now,
                        .cell_time = NO_TIME,
                        .ending = NO_TIME,
                        .protocol = spoken};
    g_queue_push_tail_link(&self->sessions.ages, &opened->age);
    self->sessions.bytes += sizeof(session);
    self->sessions.opened++;
    return opened;
}

void roster_find(const capture *self, uint64_t key, sharers *found) {
    found->count = 0;
    size_t cursor = 0;
    for (session *each; (each = registry_find(&self->sessions.bindings, key, &cursor));) {
        for (size_t offset = 0; offset < sizeof *each; offset += CACHE_LINE)
            __builtin_prefetch((const char *)each + offset);
        found->sessions[found->count++] = each;
    }
}

void roster_unbind(capture *self, session *owner, uint64_t key) {
    for (size_t index = owner->binding_count; index--;)
        if (owner->bindings[index].key == key)
            remove_binding(self, owner, index, self->now);
}

/* False when the owner has the key already. */
static bool make_room_under_key(capture *self, const session *owner, uint64_t key) {
    sharers found;
    roster_find(self, key, &found);
    session *oldest = NULL;
    for (size_t index = 0; index < found.count; index++) {
        session *each = found.sessions[index];
        if (each == owner)
            return false;
        if (!oldest || each->start < oldest->start)
            oldest = each;
    }
    if (oldest && found.count == MOST_SHARERS) {
        capture_lose(self, &key_crowded);
        roster_unbind(self, oldest, key);
    }
    return true;
}

/* A long session gathers the ids of bearers that have come and gone. The first is its default, and stays. */
static bool make_room_in_session(capture *self, session *owner, binding_kind kind) {
    size_t count = 0, second = 0;
    for (size_t index = 0; index < owner->binding_count; index++)
        if (owner->bindings[index].kind == kind && ++count == 2)
            second = index;
    if (count == MOST_OF_A_KIND)
        remove_binding(self, owner, second, self->now);
    if (owner->binding_count < owner->binding_capacity)
        return true;
    size_t capacity = owner->binding_capacity + USUAL_BINDINGS;
    binding *grown = malloc(capacity * sizeof *grown);
    if (!grown)
        return false;
    memcpy(grown, owner->bindings, owner->binding_count * sizeof *grown);
    free_spilled(self, owner);
    self->sessions.bytes += capacity * sizeof *grown;
    owner->bindings = grown;
    owner->binding_capacity = (uint8_t)capacity;
    return true;
}

void roster_bind(capture *self, session *owner, binding_kind kind, uint64_t key, uint64_t detail) {
    if (!make_room_under_key(self, owner, key))
        return;
    if (!make_room_in_session(self, owner, kind) || !registry_add(&self->sessions.bindings, key, owner)) {
        self->out_of_memory = true;
        return;
    }
    owner->bindings[owner->binding_count++] = (binding){key, detail, self->now, kind};
    self->sessions.bytes += REGISTRY_ENTRY_BYTES;
}

bool session_has_tunnel(const session *self, uint64_t id) {
    for (size_t index = 0; index < self->binding_count; index++)
        if (self->bindings[index].kind == BY_TUNNEL &&
            (id == ANY_TUNNEL || self->bindings[index].detail == id))
            return true;
    return false;
}

void roster_displace(capture *self, session *loser) {
    for (size_t index = loser->binding_count; index--;)
        if (loser->bindings[index].kind == BY_ADDRESS)
            remove_binding(self, loser, index, self->now);
    loser->is_displaced = true;
    g_queue_unlink(&self->sessions.ages, &loser->age);
    g_queue_push_head_link(&self->sessions.ages, &loser->age);
}

void roster_touch(capture *self, session *alive) {
    for (size_t family = 0; family < 2 && alive->is_displaced; family++) {
        client_address address = alive->facts.addresses[family];
        if (address)
            roster_bind(self, alive, BY_ADDRESS, address_key(self, address), address);
    }
    alive->is_displaced = false;
    alive->is_active = true;
}
