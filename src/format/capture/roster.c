#include "format/capture/state.h"

typedef struct binding {
    registry_entry entry;
    session *owner;
    struct binding *sibling;
    binding_kind kind;
    uint64_t detail;
    int64_t since;
} binding;

/* With the allocator's header and a share of the buckets. */
enum { SESSION_BYTES = sizeof(session) + 16, BINDING_BYTES = sizeof(binding) + 32, MOST_TUNNELS_HELD = 48 };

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

static void remove_binding(capture *self, binding **link, int64_t end) {
    binding *removed = *link;
    if (removed->kind == BY_ADDRESS)
        list_hold(self, removed->owner, removed->detail, removed->since, end);
    *link = removed->sibling;
    registry_remove(&self->sessions.bindings, &removed->entry);
    self->sessions.bytes -= BINDING_BYTES;
    free(removed);
}

void roster_close(capture *self, session *closed, int64_t end) {
    if (!closed->facts.addresses[0] && !closed->facts.addresses[1] && closed->facts.handset.size)
        list_hold(self, closed, 0, closed->start, end);
    while (closed->bindings)
        remove_binding(self, &closed->bindings, end);
    g_queue_unlink(&self->sessions.ages, &closed->age);
    self->sessions.bytes -= SESSION_BYTES;
    free(closed);
}

static void make_room(capture *self) {
    roster *all = &self->sessions;
    for (session *oldest; all->bytes > all->most_bytes && (oldest = g_queue_peek_head(&all->ages));) {
        if (!oldest->is_displaced && oldest->ending == NO_TIME)
            capture_lose(self, &session_evicted);
        roster_close(self, oldest, self->now);
    }
}

session *roster_open(capture *self, protocol spoken) {
    make_room(self);
    session *opened = malloc(sizeof *opened);
    if (!opened) {
        self->out_of_memory = true;
        return NULL;
    }
    *opened = (session){
        .age.data = opened, .start = self->now, .cell_time = NO_TIME, .ending = NO_TIME, .protocol = spoken};
    g_queue_push_tail_link(&self->sessions.ages, &opened->age);
    self->sessions.bytes += SESSION_BYTES;
    self->sessions.opened++;
    return opened;
}

void roster_find(const capture *self, uint64_t key, sharers *found) {
    found->count = 0;
    for (binding *each = registry_find(&self->sessions.bindings, key); each;
         each = registry_next(&each->entry))
        found->sessions[found->count++] = each->owner;
}

void roster_unbind(capture *self, session *owner, uint64_t key) {
    binding **link = &owner->bindings;
    while (*link && (*link)->entry.key != key)
        link = &(*link)->sibling;
    if (*link)
        remove_binding(self, link, self->now);
}

/* False when the owner has the key already. */
static bool make_room_under_key(capture *self, const session *owner, uint64_t key) {
    size_t count = 0;
    binding *oldest = registry_find(&self->sessions.bindings, key);
    for (binding *each = oldest; each; each = registry_next(&each->entry), count++) {
        if (each->owner == owner)
            return false;
        if (each->since < oldest->since)
            oldest = each;
    }
    if (count == MOST_SHARERS) {
        capture_lose(self, &key_crowded);
        roster_unbind(self, oldest->owner, key);
    }
    return true;
}

/* A long session gathers the ids of bearers that have come and gone. The first is its default, and stays. */
static void make_room_in_session(capture *self, session *owner, binding_kind kind) {
    size_t count = 0;
    binding **oldest = NULL, **second_oldest = NULL;
    for (binding **link = &owner->bindings; *link; link = &(*link)->sibling)
        if ((*link)->kind == kind) {
            second_oldest = oldest;
            oldest = link;
            count++;
        }
    if (count >= MOST_TUNNELS_HELD && second_oldest)
        remove_binding(self, second_oldest, self->now);
}

void roster_bind(capture *self, session *owner, binding_kind kind, uint64_t key, uint64_t detail) {
    if (!make_room_under_key(self, owner, key))
        return;
    make_room_in_session(self, owner, kind);
    binding *added = malloc(sizeof *added);
    if (added)
        *added = (binding){{key, NULL}, owner, owner->bindings, kind, detail, self->now};
    if (!added || !registry_add(&self->sessions.bindings, &added->entry)) {
        free(added);
        self->out_of_memory = true;
        return;
    }
    owner->bindings = added;
    self->sessions.bytes += BINDING_BYTES;
}

bool session_has_tunnel(const session *self, uint64_t id) {
    for (const binding *each = self->bindings; each; each = each->sibling)
        if (each->kind == BY_TUNNEL && (id == ANY_TUNNEL || each->detail == id))
            return true;
    return false;
}

void roster_displace(capture *self, session *loser) {
    for (binding **link = &loser->bindings; *link;)
        if ((*link)->kind == BY_ADDRESS)
            remove_binding(self, link, self->now);
        else
            link = &(*link)->sibling;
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
    g_queue_unlink(&self->sessions.ages, &alive->age);
    g_queue_push_tail_link(&self->sessions.ages, &alive->age);
}
