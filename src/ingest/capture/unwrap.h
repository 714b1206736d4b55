/* Takes links, mirrors, IP and tunnels off a frame, down to a TCP or UDP payload. */
#pragma once

#include "ingest/capture/fragments.h"

typedef struct unwrapper {
    capture_run *run;
    fragments *fragments;
    bool opens_gtp_u;
    /* The payload lasts until it returns. */
    void (*take)(void *context, const envelope *around, slice payload);
    void *context;
} unwrapper;

/* `link` is a LINKTYPE or DLT number. Whatever it cannot unwrap is counted. */
void unwrap_frame(const unwrapper *self, int link, slice bytes, bool is_cut);
