/* The keys under which sessions are found by address and by tunnel. 0 is none. */
#pragma once

#include "ingest/capture/envelope.h"
#include "ingest/capture/run.h"

typedef struct keyed_tunnel {
    uint64_t key;
    uint32_t id;
    uint16_t bearer;
    uint16_t gateway; /* a hash of its address */
} keyed_tunnel;

static inline uint64_t address_key(const capture_run *run, client_address address) {
    return address ? DIGEST(run, address) : 0;
}

static inline keyed_tunnel key_tunnel(const capture_run *run, tunnel uplink) {
    if (!address_is_set(uplink.gateway))
        return (keyed_tunnel){0};
    return (keyed_tunnel){DIGEST(run, WORDS(uplink.gateway), uplink.id), uplink.id, uplink.bearer,
                          (uint16_t)XXH3_64bits(&uplink.gateway, sizeof uplink.gateway)};
}
