#include "base/error.h"
#include "base/options.h"
#include "ingest/capture/packets.h"
#include "ingest/capture/state.h"

#include <sodium.h>

/* A read ends after so much text or so many packets, which bounds the delay on a busy link with few requests.
 */
enum { BATCH_BYTES = 256 << 10, BATCH_PACKETS = 1 << 14, BATCH_SESSIONS = 2048 };
/* Shares of --memory. */
enum { SESSION_SHARE = 2, WAITING_SHARE = 16 };

#define LONGEST_GAP SECONDS(3600)

typedef struct capture_source {
    typed_source base;
    capture *owner;
    packet_reader *reader;
    bool began, ended;
    tacit_error *error; /* follows the rows that came before it */
} capture_source;

static const loss_reason cut_short = {
    "packet", {"the capture is cut short in the middle of it; all before it was read", false}, false};

bool capture_matches(slice start) {
    static const uint32_t magics[] = {0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34, 0x0A0D0D0A};
    for (size_t index = 0; index < G_N_ELEMENTS(magics) && start.size >= 4; index++)
        if (be32(start, 0) == magics[index] || be32(start, 0) == GUINT32_SWAP_LE_BE(magics[index]))
            return true;
    return false;
}

uint64_t capture_digest(const capture *self, const uint64_t *words, size_t size) {
    uint64_t digest;
    crypto_shorthash((unsigned char *)&digest, (const unsigned char *)words, size, self->secret);
    return digest;
}

capture *capture_new(const tacit_options *options) {
    capture *self = g_new0(capture, 1);
    size_t memory = (size_t)option_number(options, "memory");
    self->options = options;
    randombytes_buf(self->secret, sizeof self->secret);
    self->sessions.most_bytes = memory / SESSION_SHARE;
    self->sessions.storage.item_size = sizeof(session);
    waiting table = {.owner = self, .most_bytes = memory / WAITING_SHARE};
    self->dialogues = self->fragments = self->flows = table;
    self->dialogues.kind = &dialogue_kind;
    self->fragments.kind = &fragment_kind;
    self->flows.kind = &flow_kind;
    self->recent.most_bytes = table.most_bytes;
    list_columns(self);
    return self;
}

static void note_jump(capture *self, int64_t jump) {
    if (self->jump_warning || (jump > -SECONDS(1) && jump < LONGEST_GAP))
        return;
    self->jump_warning = g_strdup_printf(
        jump < 0 ? "%s starts %" PRId64 " s before the previous file ends; give rotated files in order, and "
                   "join those of different taps with mergecap"
                 : "%s starts %" PRId64
                   " s after the previous file ends; an address that changed hands in between is joined to "
                   "its old handset, so read unrelated captures apart",
        self->file, imaxabs(jump) / SECONDS(1));
}

static void take_frame(capture *self, const frame *next) {
    if (!self->packet && self->packets)
        note_jump(self, next->time - self->now);
    self->now = next->time;
    self->packet++;
    self->packets++;
    size_t before = self->rows.rows;
    decode_frame(self, next->link, next->bytes, next->is_cut);
    if (self->cursor && self->packet <= self->cursor->packet)
        arrow_keep_rows(&self->rows, before);
    else if (self->cursor)
        self->cursor->packet = self->packet;
}

void capture_set_cursor(capture *self, packet_cursor *cursor) {
    self->cursor = cursor;
}

static bool check_state(const capture *self, tacit_error **error) {
    const loss *bad = self->lost.first_bad;
    if (self->out_of_memory || self->unfolded.failed)
        return fail_memory(error);
    if (!bad || !option_switch(self->options, "strict"))
        return true;
    return fail(error, "packet %" PRIu64 ": %s; leave out --strict to go on without that %s", bad->packet,
                bad->reason->why.text, bad->reason->thing);
}

static void decode_batch(capture_source *self) {
    capture *owner = self->owner;
    frame_status status = FRAME_READ;
    for (size_t count = 0;
         status == FRAME_READ && count < BATCH_PACKETS && owner->rows.text_bytes < BATCH_BYTES; count++) {
        frame next;
        status = self->reader->next(self->reader, !owner->rows.rows, &next, &self->error);
        if (status == FRAME_READ)
            take_frame(owner, &next);
    }
    if (status == FRAMES_CUT_SHORT)
        losses_add(&owner->lost, &cut_short, owner->file, owner->packet + 1);
    if (status == FRAMES_FAILED) {
        g_autofree char *place = g_strdup_printf("packet %" PRIu64, owner->packet + 1);
        error_prefix(&self->error, place);
    }
    self->ended = !check_state(owner, &self->error) || (status != FRAME_READ && status != FRAMES_PAUSED);
}

static bool read_batch(typed_source *base, typed_batch **batch, tacit_error **error) {
    capture_source *self = (capture_source *)base;
    capture *owner = self->owner;
    while (self->began && !owner->rows.rows && !self->ended && !(owner->cursor && *owner->cursor->cancelled))
        decode_batch(self);
    if (owner->rows.rows || !self->began) {
        self->began = true;
        return (*batch = list_batch(owner, error));
    }
    bool ok = !self->error;
    error_move(error, g_steal_pointer(&self->error));
    return ok;
}

static void release_source(typed_source *base) {
    capture_source *self = (capture_source *)base;
    if (self->reader)
        self->reader->close(self->reader);
    tacit_error_free(self->error);
}

bool capture_owns(const typed_source *rows) {
    return rows && rows->kind->read == read_batch;
}

static typed_source *new_source(capture *self, packet_reader *reader, source *packets, const char *name) {
    static const typed_source_kind kind = {read_batch, release_source};
    if (!reader) {
        source_close(packets);
        return NULL;
    }
    capture_source *opened = typed_source_new(&kind, sizeof *opened, packets);
    opened->owner = self;
    opened->reader = reader;
    g_free(self->file);
    self->file = g_strdup(name);
    self->packet = 0;
    arrow_keep_rows(&self->rows, 0);
    return &opened->base;
}

typed_source *capture_open(capture *self, source *packets, const char *name, tacit_error **error) {
    if (option_given(self->options, "filter")) {
        fail_misuse(error,
                    "--filter is for --interface; to filter a file, pipe it through tcpdump -r FILE -w -");
        return new_source(self, NULL, packets, name);
    }
    return new_source(self, packets ? packets_open_file(packets, error) : NULL, packets, name);
}

typed_source *capture_open_interface(capture *self, const char *interface, tacit_error **error) {
    return new_source(self, packets_open_interface(interface, self->options, error), NULL, interface);
}

static void abandon_waiting(capture *self) {
    waiting_clear(&self->dialogues);
    waiting_clear(&self->fragments);
    waiting_clear(&self->flows);
}

static void say_summary(const capture *self) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 " packet%s, %" PRIu64 " session%s", self->packets, plural(self->packets),
                    self->sessions.opened, plural(self->sessions.opened));
    if (self->requests) /* Rounded down, so that 100% means all. */
        g_string_append_printf(text, "; joined %" PRIu64 " of %" PRIu64 " request%s (%.1f%%)", self->joined,
                               self->requests, plural(self->requests),
                               (double)(uint64_t)(self->joined * 1000 / self->requests) / 10);
    else if (!self->listing.sessions)
        g_string_append(text, "; no unencrypted HTTP request or SIP REGISTER to join");
    say(self->options, TACIT_SUMMARY, "%s", text->str);
}

bool capture_finish(capture *self, tacit_error **error) {
    if (!self->file)
        return true;
    abandon_waiting(self);
    if (!check_state(self, error))
        return error_prefix(error, self->lost.first_bad ? self->lost.first_bad->file : self->file);
    if (self->jump_warning)
        say(self->options, TACIT_WARNING, "%s", self->jump_warning);
    losses_report(&self->lost, self->options);
    if (!self->sessions.opened && !self->joined && (self->requests || self->listing.sessions))
        say(self->options, TACIT_WARNING,
            "no session starts in the capture; to name handsets it must hold GTP-C (UDP port 2123), PFCP "
            "(8805) "
            "or RADIUS accounting (1813)");
    say_summary(self);
    return true;
}

static void close_sessions(capture *self, size_t count) {
    abandon_waiting(self);
    for (session *oldest; count && (oldest = g_queue_peek_head(&self->sessions.ages)); count--)
        roster_close(self, oldest, NO_TIME);
}

static bool read_rest(typed_source *base, typed_batch **batch, tacit_error **error) {
    capture *owner = ((capture_source *)base)->owner;
    do
        close_sessions(owner, BATCH_SESSIONS);
    while (!owner->rows.rows && owner->sessions.ages.length);
    return !owner->rows.rows || (*batch = list_batch(owner, error));
}

typed_source *capture_open_rest(capture *self) {
    static const typed_source_kind kind = {read_rest, release_source};
    capture_source *opened = typed_source_new(&kind, sizeof *opened, NULL);
    opened->owner = self;
    return &opened->base;
}

void capture_free(capture *self) {
    if (!self)
        return;
    capture_list(self, (capture_listing){0});
    close_sessions(self, SIZE_MAX);
    registry_free(&self->sessions.bindings);
    pool_free(&self->sessions.storage);
    recent_free(&self->recent);
    losses_free(&self->lost);
    arrow_builder_free(&self->rows);
    buffer_free(&self->unfolded);
    g_free(self->jump_warning);
    g_free(self->file);
    g_free(self);
}
