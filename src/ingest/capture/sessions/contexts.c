#include "ingest/capture/sessions/contexts.h"

#include "base/timestamp.h"
#include "ingest/capture/tables/pool.h"
#include "ingest/capture/tables/registry.h"

#include <stdlib.h>

enum { MOST_OF_A_KIND = 48, USUAL_BINDINGS = 6, GATEWAY_MARKS = 1 << 16, CACHE_LINE = 64 };

/* A key under which a context is found. */
typedef struct binding {
    uint64_t key;
    uint32_t detail; /* a tunnel's id, or an address's family */
    key_kind kind : 8;
    bool is_leaving; /* at its context's `release` */
} binding;

typedef struct path {
    uint64_t key;
    GQueue contexts;
} path;

typedef struct stored {
    pdn_context base;
    session hosted; /* one of a session's contexts holds it, which saves a wait for memory */
    int64_t release;
    uint8_t binding_count, binding_capacity;
    bool is_active;    /* since eviction last passed over it */
    binding *bindings; /* the oldest first: `usual`, until there are more */
    binding usual[USUAL_BINDINGS];
    int64_t held_since[2];
    GList age;
    GList on_path; /* its data is the path, or NULL */
} stored;

struct context_store {
    capture_run *run;
    session_lister *list;
    void *list_context;
    pool contexts;
    registry bindings, paths;
    GQueue ages; /* eviction starts at the head, and gives an active context a second chance */
    size_t bytes, most_bytes;
    uint64_t session_count;
    uint8_t gateway_marks[GATEWAY_MARKS / 8];
};

static const loss_reason session_evicted = {
    "session", {"the session table is full; give it more with --memory", false}, EVICTED};
static const loss_reason key_crowded = {
    "session key", {"more than 64 open sessions share an address or an id", false}, EVICTED};

context_store *contexts_new(capture_run *run, size_t most_bytes, session_lister *list, void *list_context) {
    context_store *self = g_new(context_store, 1);
    *self = (context_store){run, list, list_context, {.item_size = sizeof(stored)}, .most_bytes = most_bytes};
    return self;
}

void contexts_free(context_store *self) {
    for (GList *link = self->ages.head; link; link = link->next) {
        stored *each = link->data;
        if (each->bindings != each->usual)
            free(each->bindings);
    }
    for (size_t slot = 0; slot < self->paths.slot_count; slot++)
        free(self->paths.slots[slot].item);
    registry_free(&self->paths);
    registry_free(&self->bindings);
    pool_free(&self->contexts);
    g_free(self);
}

capture_run *contexts_run(const context_store *self) {
    return self->run;
}

uint64_t contexts_sessions(const context_store *self) {
    return self->session_count;
}

/* Keys */

/* One node's id may be a key of several kinds. */
static uint64_t key_of_kind(key_kind kind, uint64_t key) {
    return key + kind * 0x9E3779B97F4A7C15;
}

static void list_hold(const context_store *self, const pdn_context *owner, client_address address,
                      int64_t since, int64_t end) {
    end = MIN(end, owner->ending);
    listed_facts facts = {owner->session->who.handset, owner->session->place, owner->apn, owner->gateway};
    self->list(self->list_context, &(session_row){address, since, end == NEVER ? NO_TIME : MAX(since, end),
                                                  owner->protocol, &facts});
}

static int64_t binding_end(const stored *owner, const binding *held) {
    return held->is_leaving ? owner->release : NEVER;
}

static void remove_binding(context_store *self, stored *owner, binding *removed, int64_t end) {
    if (removed->kind == BY_ADDRESS)
        list_hold(self, &owner->base, owner->base.addresses[removed->detail],
                  owner->held_since[removed->detail], MIN(end, binding_end(owner, removed)));
    registry_remove(&self->bindings, removed->key, owner);
    memmove(removed, removed + 1,
            (size_t)(owner->bindings + --owner->binding_count - removed) * sizeof *removed);
    self->bytes -= REGISTRY_ENTRY_BYTES;
}

static binding *find_binding(const stored *owner, uint64_t key) {
    for (binding *each = owner->bindings; each < owner->bindings + owner->binding_count; each++)
        if (each->key == key)
            return each;
    return NULL;
}

static void find_all(const context_store *self, uint64_t key, sharers *found) {
    found->count = 0;
    size_t cursor = 0;
    for (pdn_context *each; (each = registry_find(&self->bindings, key, &cursor));)
        found->items[found->count++] = each;
}

void contexts_prefetch(const context_store *self, key_kind kind, uint64_t key, prefetch_depth depth) {
    if (key && depth == FETCH_SLOT)
        registry_prefetch(&self->bindings, key_of_kind(kind, key));
    const stored *found = key && depth != FETCH_SLOT
                              ? registry_find(&self->bindings, key_of_kind(kind, key), &(size_t){0})
                              : NULL;
    for (size_t offset = 0; found && depth == FETCH_CONTEXT && offset < sizeof *found + CACHE_LINE - 1;
         offset += CACHE_LINE)
        __builtin_prefetch((const char *)found + MIN(offset, sizeof *found - 1));
    if (!found || depth != FETCH_NEIGHBOURS || kind != BY_CONTROL)
        return;
    /* It may be about to close. */
    for (size_t index = 0; index < MIN(found->binding_count, USUAL_BINDINGS); index++)
        registry_prefetch(&self->bindings, found->usual[index].key);
    const GList *const neighbours[] = {found->age.prev, found->age.next, found->on_path.prev,
                                       found->on_path.next};
    for (size_t index = 0; index < G_N_ELEMENTS(neighbours); index++)
        __builtin_prefetch(neighbours[index]);
}

void contexts_find(context_store *self, key_kind kind, uint64_t key, sharers *found) {
    found->count = 0;
    if (!key)
        return;
    key = key_of_kind(kind, key);
    find_all(self, key, found);
    size_t kept = 0;
    for (size_t index = 0; index < found->count; index++) {
        stored *each = (stored *)found->items[index];
        binding *held = find_binding(each, key);
        if (binding_end(each, held) > self->run->now.time)
            found->items[kept++] = &each->base;
        else
            remove_binding(self, each, held, NEVER);
    }
    found->count = kept;
}

static void make_room_under_key(context_store *self, uint64_t key) {
    sharers found;
    find_all(self, key, &found);
    if (found.count < MOST_SHARERS)
        return;
    pdn_context *oldest = found.items[0];
    for (size_t index = 1; index < found.count; index++)
        if (found.items[index]->start < oldest->start)
            oldest = found.items[index];
    run_lose(self->run, &key_crowded);
    remove_binding(self, (stored *)oldest, find_binding((stored *)oldest, key), self->run->now.time);
}

static void free_spilled(context_store *self, stored *owner) {
    if (owner->bindings == owner->usual)
        return;
    self->bytes -= owner->binding_capacity * sizeof(binding);
    free(owner->bindings);
}

/* A long session gathers the ids of bearers that have come and gone. The first is its default, and stays. */
static bool make_room_in_context(context_store *self, stored *owner, key_kind kind) {
    size_t count = 0, second = 0;
    for (size_t index = 0; index < owner->binding_count; index++)
        if (owner->bindings[index].kind == kind && ++count == 2)
            second = index;
    if (count == MOST_OF_A_KIND)
        remove_binding(self, owner, &owner->bindings[second], NEVER);
    if (owner->binding_count < owner->binding_capacity)
        return true;
    size_t capacity = owner->binding_capacity + USUAL_BINDINGS / 2;
    binding *grown = malloc(capacity * sizeof *grown);
    if (!grown)
        return false;
    memcpy(grown, owner->bindings, owner->binding_count * sizeof *grown);
    free_spilled(self, owner);
    self->bytes += capacity * sizeof *grown;
    owner->bindings = grown;
    owner->binding_capacity = (uint8_t)capacity;
    return true;
}

/* True when the key is new to it. */
static bool add_binding(context_store *self, stored *owner, key_kind kind, uint64_t key, uint32_t detail) {
    key = key_of_kind(kind, key);
    binding *held = find_binding(owner, key);
    if (held && binding_end(owner, held) > self->run->now.time) {
        held->is_leaving = false;
        return false;
    }
    if (held)
        remove_binding(self, owner, held, NEVER);
    make_room_under_key(self, key);
    if (!make_room_in_context(self, owner, kind) || !registry_add(&self->bindings, key, owner)) {
        self->run->out_of_memory = true;
        return false;
    }
    owner->bindings[owner->binding_count++] = (binding){key, detail, kind, false};
    self->bytes += REGISTRY_ENTRY_BYTES;
    return true;
}

void context_bind(context_store *self, pdn_context *owner, key_kind kind, uint64_t key) {
    if (key)
        add_binding(self, (stored *)owner, kind, key, 0);
}

bool gateway_is_known(const context_store *self, keyed_tunnel used) {
    return self->gateway_marks[used.gateway / 8] >> used.gateway % 8 & 1;
}

void context_bind_tunnel(context_store *self, pdn_context *owner, keyed_tunnel uplink) {
    self->gateway_marks[uplink.gateway / 8] |= (uint8_t)(1 << uplink.gateway % 8);
    add_binding(self, (stored *)owner, BY_TUNNEL, uplink.key, uplink.id);
}

void context_bind_address(context_store *self, pdn_context *owner, uint64_t key, client_address address,
                          int64_t since) {
    unsigned family = !client_is_ipv4(address);
    client_address held = owner->addresses[family];
    if (held && held != address)
        context_release(self, owner, BY_ADDRESS, address_key(self->run, held), self->run->now.time);
    owner->addresses[family] = address;
    if (add_binding(self, (stored *)owner, BY_ADDRESS, key, family))
        ((stored *)owner)->held_since[family] = since;
}

void context_release(context_store *self, pdn_context *owner, key_kind kind, uint64_t key, int64_t time) {
    stored *whole = (stored *)owner;
    int64_t release = INT64_MIN;
    for (size_t index = 0; index < whole->binding_count;) {
        binding *each = &whole->bindings[index];
        bool is_meant = key ? each->key == key_of_kind(kind, key) : each->kind == kind;
        int64_t end = MIN(binding_end(whole, each), is_meant ? time : NEVER);
        if (end <= self->run->now.time) {
            remove_binding(self, whole, each, end);
            continue;
        }
        each->is_leaving |= is_meant;
        release = MAX(release, each->is_leaving ? end : INT64_MIN);
        index++;
    }
    /* Keys leave together, with the last. To hold one too long only makes it ambiguous. */
    whole->release = release;
}

bool context_has_tunnel(const pdn_context *self, uint64_t id) {
    const stored *whole = (const stored *)self;
    for (const binding *each = whole->bindings; each < whole->bindings + whole->binding_count; each++)
        if (each->kind == BY_TUNNEL && !each->is_leaving && (id == ANY_TUNNEL || each->detail == id))
            return true;
    return false;
}

/* Paths */

static void leave_path(context_store *self, stored *leaver) {
    path *left = g_steal_pointer(&leaver->on_path.data);
    if (!left)
        return;
    g_queue_unlink(&left->contexts, &leaver->on_path);
    if (left->contexts.length)
        return;
    registry_remove(&self->paths, left->key, left);
    self->bytes -= sizeof *left + REGISTRY_ENTRY_BYTES;
    free(left);
}

static path *add_path(context_store *self, uint64_t key) {
    path *added = calloc(1, sizeof *added);
    if (!added || !registry_add(&self->paths, key, added)) {
        free(added);
        self->run->out_of_memory = true;
        return NULL;
    }
    added->key = key;
    self->bytes += sizeof *added + REGISTRY_ENTRY_BYTES;
    return added;
}

void context_set_path(context_store *self, pdn_context *moved, uint64_t key) {
    stored *whole = (stored *)moved;
    path *joined = registry_find(&self->paths, key, &(size_t){0});
    if (joined && joined == whole->on_path.data)
        return;
    leave_path(self, whole);
    if ((whole->on_path.data = joined = joined ? joined : add_path(self, key)))
        g_queue_push_tail_link(&joined->contexts, &whole->on_path);
}

void contexts_visit_path(context_store *self, uint64_t key,
                         void (*visit)(context_store *self, pdn_context *each)) {
    const path *found = registry_find(&self->paths, key, &(size_t){0});
    for (GList *link = found ? found->contexts.head : NULL, *next; link; link = next) {
        next = link->next;
        visit(self, (pdn_context *)((char *)link - offsetof(stored, on_path)));
    }
}

/* Contexts and their sessions */

pdn_context *context_open(context_store *self) {
    stored *opened = pool_take(&self->contexts);
    if (!opened) {
        self->run->out_of_memory = true;
        return NULL;
    }
    *opened = (stored){.base = {.session = &opened->hosted, .ending = NEVER, .displaced = NEVER},
                       .hosted = {.contexts = &opened->base, .placed = NO_TIME},
                       .binding_capacity = USUAL_BINDINGS,
                       .bindings = opened->usual,
                       .age.data = opened};
    g_queue_push_tail_link(&self->ages, &opened->age);
    self->bytes += sizeof *opened;
    self->session_count++;
    return &opened->base;
}

bool sessions_merge(context_store *self, session *into, session *from) {
    size_t count = 0;
    pdn_context **end = &into->contexts;
    for (; *end; end = &(*end)->sibling)
        count++;
    for (pdn_context *each = from->contexts; each; each = each->sibling)
        count++;
    if (count > MOST_SHARERS)
        return false;
    for (pdn_context *each = from->contexts; each; each = each->sibling)
        each->session = into;
    *end = from->contexts;
    self->session_count--;
    return true;
}

void context_close(context_store *self, pdn_context *closed, int64_t end) {
    stored *whole = (stored *)closed;
    if (!closed->addresses[0] && !closed->addresses[1] && closed->session->who.handset.size)
        list_hold(self, closed, 0, closed->start, end);
    while (whole->binding_count)
        remove_binding(self, whole, whole->bindings, end);
    pdn_context **link = &closed->session->contexts;
    while (*link != closed)
        link = &(*link)->sibling;
    *link = closed->sibling;
    stored *heir = closed->session == &whole->hosted ? (stored *)whole->hosted.contexts : NULL;
    if (heir)
        heir->hosted = whole->hosted;
    for (pdn_context *each = heir ? &heir->base : NULL; each; each = each->sibling)
        each->session = &heir->hosted;
    leave_path(self, whole);
    g_queue_unlink(&self->ages, &whole->age);
    free_spilled(self, whole);
    self->bytes -= sizeof *whole;
    pool_give_back(&self->contexts, whole);
}

bool contexts_close_oldest(context_store *self, int64_t end) {
    pdn_context *oldest = g_queue_peek_head(&self->ages);
    if (oldest)
        context_close(self, oldest, end);
    return oldest;
}

void context_keep(pdn_context *alive) {
    for (pdn_context *each = alive->session->contexts; each; each = each->sibling)
        ((stored *)each)->is_active = true;
}

void context_demote(context_store *self, pdn_context *ended) {
    g_queue_unlink(&self->ages, &((stored *)ended)->age);
    g_queue_push_head_link(&self->ages, &((stored *)ended)->age);
}

void contexts_trim(context_store *self) {
    for (stored *oldest; self->bytes > self->most_bytes && (oldest = g_queue_peek_head(&self->ages));) {
        bool is_open = oldest->base.ending == NEVER;
        if (is_open && oldest->is_active) {
            oldest->is_active = false;
            g_queue_push_tail_link(&self->ages, g_queue_pop_head_link(&self->ages));
            continue;
        }
        if (is_open)
            run_lose(self->run, &session_evicted);
        context_close(self, &oldest->base, self->run->now.time);
    }
}
