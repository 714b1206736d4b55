/* Packets as a source of typed rows, `time imei cell host user_agent`: one for each request that could be
 * joined to its handset. The option `hosts` adds rows for TLS and DNS, and `radio` adds a column. */
#pragma once

#include "ingest/typed/source.h"

#include <stdatomic.h>

/* Shared by a feed and the capture that it reads. */
typedef struct packet_cursor {
    /* Packets up to this one only renew the sessions, and give no rows. Each batch moves it to the last
     * packet whose rows have all been given. */
    uint64_t packet;
    const atomic_bool *cancelled; /* ends the capture */
} packet_cursor;

/* Whether the first four bytes, decompressed, start a pcap or pcapng file. */
bool capture_matches(slice start);

/* Sessions, fragments and flows, carried from one file to the next. */
typedef struct capture capture;

capture *capture_new(const tacit_options *options);
/* Takes over `packets`, even when it fails. One source may be open at a time. Its first batch is empty, and
 * the others come as soon as there are rows. Errors leave the naming of the input to the caller. */
typed_source *capture_open(capture *self, source *packets, const char *name, tacit_error **error);
/* Live packets, until options_stop_requested. */
typed_source *capture_open_interface(capture *self, const char *interface, tacit_error **error);
/* Whether the source, which may be NULL, is a capture's. */
bool capture_owns(const typed_source *rows);
/* For the sources opened from now on. It is borrowed, and may be NULL. */
void capture_set_cursor(capture *self, packet_cursor *cursor);
/* Says the join rate, why the rest did not join, and what was malformed or evicted. Obeys --strict. */
bool capture_finish(capture *self, tacit_error **error);
void capture_free(capture *self);
