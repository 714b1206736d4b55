/* IP reassembly, outside tunnels and inside them. */
#pragma once

#include "base/memory.h"
#include "ingest/capture/envelope.h"
#include "ingest/capture/run.h"

typedef struct fragment {
    uint32_t id, offset;
    unsigned next_header;
    bool is_last;
} fragment;

typedef struct fragments fragments;

fragments *fragments_new(capture_run *run, size_t most_bytes);
/* True when it completes a datagram. The caller then frees `whole`. */
bool fragments_add(fragments *self, const envelope *around, fragment place, slice bytes, buffer *whole);
/* Counts the datagrams that are not whole, and forgets them. */
void fragments_abandon(fragments *self);
void fragments_free(fragments *self);
