/* How a feed reads packet captures, whose decoding it cannot see from here. */
#pragma once

#include "ingest/source/source.h"

#include <stdatomic.h>

/* Shared by a feed and the capture that it reads. */
typedef struct packet_cursor {
    /* Packets up to this one only renew the sessions, and give no lines. A read with room for
     * CURSOR_READ_BYTES moves it to the last packet whose lines were given. */
    uint64_t packet;
    const atomic_bool *cancelled; /* ends the capture */
} packet_cursor;

enum { CURSOR_READ_BYTES = 4 << 20 };

typedef struct feed_unpacker {
    /* Whether four decompressed bytes start a capture. */
    bool (*matches)(slice start);
    /* Lines from `packets`, which it takes over, or from the interface `name` if that is NULL. */
    source *(*open)(void *context, source *packets, const char *name, packet_cursor *cursor,
                    tacit_error **error);
    void *context;
} feed_unpacker;
