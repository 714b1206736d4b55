#include "base/error.h"
#include "base/options.h"
#include "ingest/capture/decoder.h"
#include "ingest/capture/listing.h"
#include "ingest/capture/rows.h"

#include <inttypes.h>

/* A read ends after so much text or so many packets, which bounds the delay on a busy link with few requests.
 */
enum { BATCH_BYTES = 256 << 10, BATCH_PACKETS = 1 << 14 };

#define LONGEST_GAP SECONDS(3600)

struct capture {
    const tacit_options *options;
    capture_listing listing;
    bool has_rest;    /* its user will call capture_open_rest */
    decoder *decoder; /* NULL until a source is opened */
    GPtrArray *files; /* the names that held packets point to */
    capture_rows rows;
    packet_cursor *cursor; /* or NULL */
    char *jump_warning;    /* about the first file whose time does not follow on */
};

typedef struct capture_source {
    typed_source base;
    capture *owner;
    packet_reader *reader; /* NULL for the rest */
    bool began, ended;
    bool must_release;  /* all that is held back */
    tacit_error *error; /* follows the rows that came before it */
} capture_source;

static const loss_reason cut_short = {
    "packet", {"the capture is cut short in the middle of it; all before it was read", false}, SKIPPED};

bool capture_matches(slice start) {
    static const uint32_t magics[] = {0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34, 0x0A0D0D0A};
    for (size_t index = 0; index < G_N_ELEMENTS(magics) && start.size >= 4; index++)
        if (be32(start, 0) == magics[index] || be32(start, 0) == GUINT32_SWAP_LE_BE(magics[index]))
            return true;
    return false;
}

capture *capture_new(const tacit_options *options) {
    capture *self = g_new0(capture, 1);
    self->options = options;
    self->files = g_ptr_array_new_with_free_func(g_free);
    return self;
}

void capture_list(capture *self, capture_listing listing) {
    self->listing = listing;
    self->has_rest = true;
}

void capture_set_cursor(capture *self, packet_cursor *cursor) {
    self->cursor = cursor;
}

uint64_t capture_packets(const capture *self) {
    return self->decoder ? decoder_run(self->decoder)->packets : 0;
}

static void add_request(void *context, const moment *sent, const request *joined) {
    capture *self = context;
    if (!self->cursor || sent->packet > self->cursor->packet)
        rows_add_request(&self->rows, sent->time, joined);
}

static void add_session(void *context, const session_row *row) {
    capture *self = context;
    if (self->listing.on_session)
        self->listing.on_session(self->listing.context, row);
    else
        rows_add_session(&self->rows, row);
}

static void start_decoding(capture *self) {
    bool lists_sessions = self->listing.sessions;
    (lists_sessions ? rows_of_sessions : rows_of_requests)(&self->rows, option_text(self->options, "radio"));
    self->decoder = decoder_new((decoder_plan){.memory = (size_t)option_number(self->options, "memory"),
                                               .wants_hosts = option_text(self->options, "hosts"),
                                               .all = self->listing.all,
                                               .on_request = lists_sessions ? NULL : add_request,
                                               .on_session = lists_sessions ? add_session : NULL,
                                               .context = self});
}

static void note_jump(capture *self, const char *file, int64_t jump) {
    if (self->jump_warning || (jump > -SECONDS(1) && jump < LONGEST_GAP))
        return;
    self->jump_warning = g_strdup_printf(
        jump < 0 ? "%s starts %" PRId64 " s before the previous file ends; give rotated files in order, and "
                   "join those of different taps with mergecap"
                 : "%s starts %" PRId64
                   " s after the previous file ends; an address that changed hands in between is joined to "
                   "its old handset, so read unrelated captures apart",
        file, imaxabs(jump) / SECONDS(1));
}

static void take_frame(capture *self, const frame *next) {
    capture_run *run = decoder_run(self->decoder);
    if (!run->now.packet && run->packets)
        note_jump(self, run->now.file, next->time - run->now.time);
    run->now.packet++;
    decoder_take(self->decoder, next);
}

static bool check_state(const capture *self, tacit_error **error) {
    const capture_run *run = decoder_run(self->decoder);
    const loss *bad = run->first_bad;
    if (run->out_of_memory)
        return fail_memory(error);
    if (!bad || !option_switch(self->options, "strict"))
        return true;
    return fail(error, "packet %" PRIu64 ": %s; leave out --strict to go on without that %s", bad->packet,
                bad->reason->why.text, bad->reason->thing);
}

static bool is_full(const capture *self) {
    return self->rows.cells.text_bytes >= BATCH_BYTES;
}

/* For a source that has paused. Silence lets go of all that is held back. */
static frame_status await_frame(capture_source *self, frame *next) {
    capture *owner = self->owner;
    /* A feed's source must be read to notice that its file was replaced, and ends the wait itself. */
    bool is_endless = owner->cursor && !decoder_first_held(owner->decoder);
    int64_t before = g_get_monotonic_time();
    frame_status status = self->reader->next(
        self->reader, is_endless ? ENDLESS_PATIENCE : SILENCE_MILLISECONDS, next, &self->error);
    decoder_note_wait(owner->decoder, (uint32_t)(g_get_monotonic_time() / 1000 - before / 1000));
    self->must_release = status == FRAMES_PAUSED;
    return status;
}

static void end_packets(capture_source *self, frame_status status) {
    capture *owner = self->owner;
    capture_run *run = decoder_run(owner->decoder);
    run->now.packet += status != FRAMES_ENDED;
    if (status == FRAMES_CUT_SHORT)
        run_lose(run, &cut_short);
    if (status == FRAMES_FAILED) {
        g_autofree char *place = g_strdup_printf("packet %" PRIu64, run->now.packet);
        error_prefix(&self->error, place);
    }
    run->now.packet -= status != FRAMES_ENDED;
    self->ended = true;
    self->must_release = !owner->has_rest || self->error;
    if (self->must_release)
        decoder_doubt_unanswered(owner->decoder);
}

static void decode_batch(capture_source *self) {
    capture *owner = self->owner;
    for (size_t count = 0; count < BATCH_PACKETS && !is_full(owner); count++) {
        if (decoder_release(owner->decoder, self->must_release))
            continue;
        self->must_release = false;
        if (self->ended)
            return;
        frame next;
        frame_status status = self->reader->next(self->reader, 0, &next, &self->error);
        if (status == FRAMES_PAUSED && !owner->rows.cells.rows)
            status = await_frame(self, &next);
        if (status == FRAMES_PAUSED)
            return;
        if (status == FRAME_READ)
            take_frame(owner, &next);
        else
            end_packets(self, status);
    }
}

static void move_cursor(capture *self) {
    const moment *held = decoder_first_held(self->decoder);
    uint64_t done = held ? held->packet - (held->packet != 0) : decoder_run(self->decoder)->now.packet;
    if (self->cursor)
        self->cursor->packet = MAX(self->cursor->packet, done);
}

static bool read_batch(typed_source *base, typed_batch **batch, tacit_error **error) {
    capture_source *self = (capture_source *)base;
    capture *owner = self->owner;
    while (self->began && !owner->rows.cells.rows && (!self->ended || self->must_release) &&
           !(owner->cursor && *owner->cursor->cancelled)) {
        /* A feed ends quietly, by its cursor. */
        if (!owner->cursor && !options_check_cancel(owner->options, error))
            return false;
        decode_batch(self);
        move_cursor(owner);
        if (!self->error && !check_state(owner, &self->error))
            self->ended = self->must_release = true;
    }
    if (owner->rows.cells.rows || !self->began) {
        self->began = true;
        return (*batch = rows_take_batch(&owner->rows, error));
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

/* What a source that was closed early left behind still counts as signalling, but gives no rows. */
static void forget_rows(capture *self) {
    while (decoder_release(self->decoder, true))
        arrow_keep_rows(&self->rows.cells, 0);
    arrow_keep_rows(&self->rows.cells, 0);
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
    if (!self->decoder)
        start_decoding(self);
    if (!self->has_rest)
        forget_rows(self);
    if (!decoder_first_held(self->decoder))
        g_ptr_array_set_size(self->files, 0);
    char *file = g_strdup(name);
    g_ptr_array_add(self->files, file);
    capture_run *run = decoder_run(self->decoder);
    run->now = (moment){file, 0, run->now.time};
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

static bool read_rest(typed_source *base, typed_batch **batch, tacit_error **error) {
    capture *owner = ((capture_source *)base)->owner;
    if (!owner->decoder)
        return true;
    decoder_abandon(owner->decoder);
    for (size_t count = 1;
         !is_full(owner) && (decoder_release(owner->decoder, true) ||
                             (owner->listing.sessions && decoder_close_session(owner->decoder)));
         count++)
        if (!(count % BATCH_PACKETS) && !options_check_cancel(owner->options, error))
            return false;
    return !owner->rows.cells.rows || (*batch = rows_take_batch(&owner->rows, error));
}

typed_source *capture_open_rest(capture *self) {
    static const typed_source_kind kind = {read_rest, release_source};
    capture_source *opened = typed_source_new(&kind, sizeof *opened, NULL);
    opened->owner = self;
    return &opened->base;
}

static void say_summary(const capture *self, decoder_counts counts) {
    uint64_t packets = capture_packets(self);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 " packet%s, %" PRIu64 " session%s", packets, plural(packets),
                    counts.sessions, plural(counts.sessions));
    if (counts.requests) /* Rounded down, so that 100% means all. */
        g_string_append_printf(text, "; joined %" PRIu64 " of %" PRIu64 " request%s (%.1f%%)", counts.joined,
                               counts.requests, plural(counts.requests),
                               (double)(uint64_t)(counts.joined * 1000 / counts.requests) / 10);
    else if (option_text(self->options, "hosts") && !self->listing.sessions)
        g_string_append(text, "; no HTTP request, SIP REGISTER, ClientHello or DNS question to join");
    else if (!self->listing.sessions)
        g_string_append(text, "; no unencrypted HTTP request or SIP REGISTER to join");
    say(self->options, TACIT_SUMMARY, "%s", text->str);
}

bool capture_finish(capture *self, tacit_error **error) {
    if (!self->decoder)
        return true;
    const capture_run *run = decoder_run(self->decoder);
    decoder_abandon(self->decoder);
    if (!check_state(self, error))
        return error_prefix(error, run->first_bad ? run->first_bad->file : run->now.file);
    if (self->jump_warning)
        say(self->options, TACIT_WARNING, "%s", self->jump_warning);
    run_report(run, self->options);
    decoder_counts counts = decoder_count(self->decoder);
    if (!counts.sessions && !counts.joined && (counts.requests || self->listing.sessions))
        say(self->options, TACIT_WARNING,
            "no session starts in the capture; to name handsets it must hold GTP-C (UDP port 2123), PFCP "
            "(8805) or RADIUS accounting (1813)");
    say_summary(self, counts);
    return true;
}

void capture_free(capture *self) {
    if (!self)
        return;
    decoder_free(self->decoder);
    capture_rows_free(&self->rows);
    g_ptr_array_unref(self->files);
    g_free(self->jump_warning);
    g_free(self);
}
