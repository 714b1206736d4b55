#include "ingest/capture/decoder.h"

#include "ingest/capture/sessions/procedures.h"
#include "ingest/capture/signalling/signalling.h"
#include "ingest/capture/traffic/streams.h"
#include "ingest/capture/unwrap.h"

#include <inttypes.h>

/* Shares of the memory. */
enum { SESSION_SHARE = 2, TIMELINE_SHARE = 8, WAITING_SHARE = 16 };
/* Events are held back until there are so many bytes of them or a live source has waited so long and, beyond
 * that, for twice as long as accounting has been late. */
enum { LEAST_HELD_BYTES = 8 << 20, LEAST_HELD_MILLISECONDS = 1000 };
#define LONGEST_HOLD SECONDS(3600)
enum { PREFETCHED_EVENTS = 24 };

struct decoder {
    capture_run run;
    decoder_plan plan;
    unwrapper unwrapper;
    signalling *signalling;
    streams *streams;
    request_log requests;
    timeline events;
    uint64_t prefetched; /* the serial of the last event that was */
    context_store *sessions;
};

static void take_payload(void *context, const envelope *around, slice payload) {
    decoder *self = context;
    /* What a subscriber sends is never believed as signalling. */
    if ((!around->is_tcp && !around->is_tunnelled && signalling_take(self->signalling, around, payload)) ||
        !self->plan.on_request)
        return;
    if (around->is_tcp)
        streams_take(self->streams, around, payload);
    else
        requests_add_datagram(&self->requests, around, payload);
}

static void list_hold(void *context, const session_row *row) {
    const decoder *self = context;
    /* A stand-in for a start that was then seen leaves an empty hold. */
    if (self->plan.on_session && (row->start != row->end || !row->address))
        self->plan.on_session(self->plan.context, row);
}

decoder *decoder_new(decoder_plan plan) {
    decoder *self = g_new0(decoder, 1);
    size_t share = plan.memory / WAITING_SHARE;
    run_start(&self->run, share);
    self->plan = plan;
    self->events.run = &self->run;
    self->requests = (request_log){.events = &self->events, .wants_hosts = plan.wants_hosts};
    self->unwrapper =
        (unwrapper){&self->run, fragments_new(&self->run, share), plan.on_request, take_payload, self};
    self->signalling = signalling_new(&self->events, share);
    self->streams = streams_new(&self->requests, share);
    self->sessions = contexts_new(&self->run, plan.memory / SESSION_SHARE, list_hold, self);
    return self;
}

capture_run *decoder_run(decoder *self) {
    return &self->run;
}

void decoder_take(decoder *self, const frame *next) {
    self->run.now.time = next->time;
    self->run.packets++;
    unwrap_frame(&self->unwrapper, next->link, next->bytes, next->is_cut);
    signalling_expire(self->signalling);
}

void decoder_note_wait(decoder *self, uint32_t milliseconds) {
    self->events.waited += milliseconds;
}

static bool is_due(const decoder *self, const event *first) {
    const timeline *events = &self->events;
    int64_t horizon = MIN(2 * events->lateness, LONGEST_HOLD),
            waited = (int64_t)(events->waited - first->waited);
    return events->bytes > self->plan.memory / TIMELINE_SHARE ||
           waited > LEAST_HELD_MILLISECONDS + horizon / 1000 ||
           (events->bytes > LEAST_HELD_BYTES && imaxabs(self->run.now.time - first->at.time) >= horizon);
}

static void happen(decoder *self, event *due) {
    self->run.now = due->at;
    if (due->kind == EVENT_REQUEST) {
        /* One that is stamped early by its tap's clock gets a second try when its turn comes. */
        due->has_happened = request_join((request *)due->body, self->sessions);
        return;
    }
    const session_change *change = (session_change *)due->body;
    due->has_happened = true;
    const session_facts *facts = &change->facts;
    if (!apply_change(self->sessions, change) && self->plan.all && facts->who.handset.size)
        list_hold(self, &(session_row){
                            0, due->at.time, due->at.time, change->protocol,
                            &(listed_facts){facts->who.handset, facts->place, facts->apn, facts->gateway}});
}

/* Sessions are reached at random, so a group of events waits for memory together. */
static void prefetch_group(decoder *self, const event *first) {
    for (prefetch_depth depth = 0; depth < PREFETCH_DEPTHS; depth++)
        for (const event *each = first; each && each->serial < first->serial + PREFETCHED_EVENTS;
             each = timeline_following(&self->events, each)) {
            self->prefetched = each->serial;
            if (each->kind == EVENT_REQUEST)
                request_prefetch((const request *)each->body, self->sessions, depth);
            else
                prefetch_change(self->sessions, (const session_change *)each->body, depth);
        }
}

static void release_first(decoder *self, event *first) {
    if (first->serial > self->prefetched)
        prefetch_group(self, first);
    for (event *earlier; (earlier = timeline_take_earlier(&self->events));)
        happen(self, earlier);
    if (!first->has_happened)
        happen(self, first);
    self->run.now = first->at;
    const request *joined = (request *)first->body;
    if (first->kind == EVENT_REQUEST && requests_count(&self->requests, joined) &&
        (self->plan.all || request_gives_row(joined)))
        self->plan.on_request(self->plan.context, &first->at, joined);
    timeline_drop_first(&self->events);
}

bool decoder_release(decoder *self, bool must) {
    event *first = timeline_first(&self->events);
    /* A group goes while it is still in the processor's cache. */
    if (!first || (!must && (first->serial > self->prefetched || !first->serial) && !is_due(self, first)))
        return false;
    moment present = self->run.now, released = first->at;
    do
        release_first(self, first);
    while ((first = timeline_first(&self->events)) && first->at.packet == released.packet &&
           first->at.file == released.file);
    self->run.now = present;
    return true;
}

const moment *decoder_first_held(const decoder *self) {
    const event *first = timeline_first(&self->events);
    return first ? &first->at : NULL;
}

void decoder_doubt_unanswered(decoder *self) {
    signalling_doubt(self->signalling);
}

void decoder_abandon(decoder *self) {
    signalling_abandon(self->signalling);
    fragments_abandon(self->unwrapper.fragments);
    streams_abandon(self->streams);
}

bool decoder_close_session(decoder *self) {
    return contexts_close_oldest(self->sessions, NEVER);
}

decoder_counts decoder_count(const decoder *self) {
    return (decoder_counts){contexts_sessions(self->sessions), self->requests.count, self->requests.joined};
}

void decoder_free(decoder *self) {
    if (!self)
        return;
    streams_free(self->streams);
    fragments_free(self->unwrapper.fragments);
    signalling_free(self->signalling);
    contexts_free(self->sessions);
    timeline_free(&self->events);
    run_free(&self->run);
    g_free(self);
}
