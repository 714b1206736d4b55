/* Packets as a source of TSV text with the header `time imei cell host user_agent`: one line for each request
 * that could be joined to its handset. */
#pragma once

#include "ingest/source/unpacker.h"

/* Whether the first four bytes, decompressed, start a pcap or pcapng file. */
bool capture_matches(slice start);

/* Sessions, fragments and flows, carried from one file to the next. */
typedef struct capture capture;

capture *capture_new(const tacit_options *options);
/* Takes over `packets`, even when it fails. One source may be open at a time, and each starts with the
 * header. Reads return whole lines as soon as there are any. Errors leave the naming of the input to the
 * caller. */
source *capture_open(capture *self, source *packets, const char *name, tacit_error **error);
/* Live packets, until options_stop_requested. */
source *capture_open_interface(capture *self, const char *interface, tacit_error **error);
/* For the sources opened from now on. It is borrowed, and may be NULL. */
void capture_set_cursor(capture *self, packet_cursor *cursor);
/* Says the join rate, why the rest did not join, and what was malformed or evicted. Obeys --strict. */
bool capture_finish(capture *self, tacit_error **error);
void capture_free(capture *self);
