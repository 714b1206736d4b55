#include "base/error.h"
#include "base/options.h"
#include "ingest/capture/packets.h"
#include "ingest/capture/state.h"

#include <sodium.h>

/* A read ends after so many lines or packets, which bounds the delay on a busy link with few requests. */
enum { BATCH_BYTES = 256 << 10, BATCH_PACKETS = 1 << 14 };
/* Shares of --memory. */
enum { SESSION_SHARE = 2, WAITING_SHARE = 16 };

#define LONGEST_GAP SECONDS(3600)

typedef struct capture_source {
    source base;
    capture *owner;
    packet_reader *reader;
    size_t delivered; /* of the owner's lines */
    bool ended;
    tacit_error *error; /* follows the lines that came before it */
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
    size_t before = self->lines.size;
    decode_frame(self, next->link, next->bytes, next->is_cut);
    if (self->cursor && self->packet <= self->cursor->packet)
        self->lines.size = before;
    else if (self->cursor)
        self->cursor->packet = self->packet;
}

void capture_set_cursor(capture *self, packet_cursor *cursor) {
    self->cursor = cursor;
}

static bool check_state(const capture *self, tacit_error **error) {
    const loss *bad = self->lost.first_bad;
    if (self->out_of_memory || self->lines.failed)
        return fail_memory(error);
    if (!bad || !option_switch(self->options, "strict"))
        return true;
    return fail(error, "packet %" PRIu64 ": %s; leave out --strict to go on without that %s", bad->packet,
                bad->reason->why.text, bad->reason->thing);
}

static void decode_batch(capture_source *self) {
    capture *owner = self->owner;
    frame_status status = FRAME_READ;
    for (size_t count = 0; status == FRAME_READ && count < BATCH_PACKETS && owner->lines.size < BATCH_BYTES;
         count++) {
        frame next;
        status = self->reader->next(self->reader, !owner->lines.size, &next, &self->error);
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

static ssize_t read_lines(source *base, char *into, size_t capacity, tacit_error **error) {
    capture_source *self = (capture_source *)base;
    buffer *lines = &self->owner->lines;
    if (self->delivered == lines->size)
        self->delivered = lines->size = 0;
    const packet_cursor *cursor = self->owner->cursor;
    while (!lines->size && !self->ended && !(cursor && *cursor->cancelled))
        decode_batch(self);
    if (self->error && (!lines->size || lines->failed)) {
        error_move(error, g_steal_pointer(&self->error));
        return -1;
    }
    slice given = first_bytes(slice_from(buffer_text(lines), self->delivered), capacity);
    const char *last_break = memrchr(given.data, '\n', given.size);
    if (last_break)
        given = slice_between(given.data, last_break + 1);
    memcpy(into, given.data, given.size);
    self->delivered += given.size;
    return (ssize_t)given.size;
}

static void release_source(source *base) {
    capture_source *self = (capture_source *)base;
    self->reader->close(self->reader);
    tacit_error_free(self->error);
}

static source *new_source(capture *self, packet_reader *reader, source *packets, const char *name) {
    static const source_kind kind = {read_lines, release_source};
    if (!reader) {
        source_close(packets);
        return NULL;
    }
    capture_source *opened = source_new(&kind, sizeof *opened, packets);
    opened->owner = self;
    opened->reader = reader;
    g_free(self->file);
    self->file = g_strdup(name);
    self->packet = 0;
    self->lines.size = 0;
    buffer_add(&self->lines, capture_header(self));
    return &opened->base;
}

source *capture_open(capture *self, source *packets, const char *name, tacit_error **error) {
    if (option_given(self->options, "filter")) {
        fail_misuse(error,
                    "--filter is for --interface; to filter a file, pipe it through tcpdump -r FILE -w -");
        return new_source(self, NULL, packets, name);
    }
    return new_source(self, packets ? packets_open_file(packets, error) : NULL, packets, name);
}

source *capture_open_interface(capture *self, const char *interface, tacit_error **error) {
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

bool capture_list_rest(capture *self, size_t count, slice *lines) {
    self->lines.size = 0;
    abandon_waiting(self);
    bool any = self->sessions.ages.length || self->lines.size;
    for (session *oldest; count && (oldest = g_queue_peek_head(&self->sessions.ages)); count--)
        roster_close(self, oldest, NO_TIME);
    *lines = buffer_text(&self->lines);
    return any;
}

void capture_free(capture *self) {
    if (!self)
        return;
    slice unused;
    self->listing = (capture_listing){0};
    capture_list_rest(self, SIZE_MAX, &unused);
    registry_free(&self->sessions.bindings);
    pool_free(&self->sessions.storage);
    recent_free(&self->recent);
    losses_free(&self->lost);
    buffer_free(&self->lines);
    g_free(self->jump_warning);
    g_free(self->file);
    g_free(self);
}
