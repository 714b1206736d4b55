/* What the parts of the packet decoder share.
 *
 *     packets -> network -> transport -+-> gtpv1, gtpv2, pfcp, radius -> dialogue -> exchange -> roster
 *                (fragments)           +-> flows -> head -> requests -> join ------------------------^
 */
#pragma once

#include "ingest/capture/listing.h"
#include "ingest/capture/losses.h"
#include "ingest/capture/recent.h"
#include "ingest/capture/roster.h"
#include "ingest/capture/waiting.h"
#include "model/arrow_builder.h"

#include <inttypes.h>

#define SECONDS(count) ((int64_t)(count)*G_USEC_PER_SEC)

struct capture {
    const tacit_options *options;
    capture_listing listing;
    unsigned char secret[16];

    char *file;
    uint64_t packet; /* the number, in its file, of the one being decoded */
    int64_t now;     /* its time */

    roster sessions;
    waiting dialogues, fragments, flows;
    recent_cache recent;

    arrow_builder rows;
    buffer unfolded;
    packet_cursor *cursor; /* or NULL */

    uint64_t packets, requests, joined;
    losses lost;
    char *jump_warning; /* about the first file whose time does not follow on */
    bool out_of_memory;
};

/* What the headers around some bytes have said. */
typedef struct packet {
    ip_address source, destination;
    uint16_t source_port, destination_port;
    uint32_t sequence; /* TCP's */
    bool is_cut;       /* the capture's snap length took its end */
    bool is_tunnelled; /* a subscriber sent or gets it, through GTP-U */
    tunnel tunnel;
    unsigned depth;
} packet;

/* A key for a registry from a list of numbers. Keys stand for the numbers, as 64 secret bits don't collide.
 */
#define DIGEST(self, ...)                                                                                    \
    capture_digest(self, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))
#define WORDS(address) (address).high, (address).low
#define PORTS(packet) ((uint64_t)(packet)->source_port << 16 | (packet)->destination_port)
uint64_t capture_digest(const capture *self, const uint64_t *words, size_t size);

static inline void capture_lose(capture *self, const loss_reason *reason) {
    losses_add(&self->lost, reason, self->file, self->packet);
}

/* network.c. `link` is a LINKTYPE or DLT number. */
void decode_frame(capture *self, int link, slice bytes, bool is_cut);
void decode_ethernet(capture *self, packet *around, slice bytes);
void decode_ethertype(capture *self, packet *around, unsigned type, slice bytes);
void decode_ip(capture *self, packet *around, slice bytes);
/* What follows the IP header, once it is whole. */
void decode_ip_payload(capture *self, packet *around, unsigned next_header, slice bytes);
/* Counts a packet that is too short for its headers: as `reason`, unless the snap length explains it. */
void lose_malformed(capture *self, const packet *around, const loss_reason *reason);

/* fragments.c */
typedef struct fragment {
    uint32_t id, offset;
    unsigned next_header;
    bool is_last;
} fragment;

extern const waiting_kind fragment_kind;
void take_fragment(capture *self, packet *around, fragment place, slice bytes);

/* transport.c */
void decode_udp(capture *self, packet *around, slice bytes);
void decode_tcp(capture *self, packet *around, slice bytes);
void decode_gre(capture *self, packet *around, slice bytes);

/* dialogue.c */
extern const waiting_kind dialogue_kind;
void take_message(capture *self, const packet *around, const message *heard);

/* flows.c */
extern const waiting_kind flow_kind;
void take_segment(capture *self, const packet *around, slice bytes, bool is_new_connection);

/* requests.c */
typedef struct request_head request_head;

/* `position` is the TCP sequence number of its first byte. */
void take_request(capture *self, const packet *around, uint32_t position, const request_head *head);
/* Whether a request that starts there was taken lately. */
bool request_was_taken(capture *self, const packet *around, uint32_t position);
/* Counts a request whose head is not whole. */
void lose_request(capture *self, const loss_reason *reason);

/* join.c. Finds the session of the handset that sent the packet, or returns why there is none. */
const loss_reason *join_packet(capture *self, const packet *around, const session **found);

/* listing.c */
void list_request(capture *self, const imei *handset, const char *cell, slice host, slice agent);
void list_session(capture *self, const session_row *row);
/* Sets `rows` to the listing's columns, and moves them out as a batch. */
void list_columns(capture *self);
typed_batch *list_batch(capture *self, tacit_error **error);
