/* The hosts that one device's handsets called, and the systems that they give away. */
#pragma once

#include "recognize/evidence.h"
#include "recognize/learned/agent/vocabulary.h"

enum { DOMAIN_LEVELS = 3 };

/* How the name that a domain's owner registered starts: "qore" for push.qorexcloud.com.cn. */
typedef struct name_start {
    char letters[4];
} name_start;

typedef struct called_host {
    /* The host, then its last three labels, then its last two; 0 for a level that repeats the one before.
     * They are hashes, until maker_hosts_bind makes them numbers. */
    uint32_t domains[DOMAIN_LEVELS];
    name_start owner;
    float handsets;
    bool is_sibling; /* the one before it has the same last two labels, and at least as many handsets */
} called_host;

typedef struct host_profile {
    called_host *items; /* without the systems' own, and the least called */
    size_t count;
    float handsets;                     /* that called any host; 0 when hosts were not read */
    float calls;                        /* pairs of a handset and a host */
    float systems[SYSTEM_COMPUTER + 1]; /* the share of handsets that called each system's own hosts */
    float unreadable;                   /* the share that called a host of fewer than ten handsets */
    bool has_ims;
} host_profile;

typedef struct host_facts {
    uint32_t domains[DOMAIN_LEVELS];
    name_start owner;
    uint8_t system; /* SYSTEM_NONE unless a platform's own services call it */
    bool is_shared; /* that platform's apps call it on other platforms too */
    bool is_ims;
} host_facts;

host_facts host_read(slice host);

/* One thread's scratch memory. Starts as {0}. */
typedef struct host_reader {
    uint32_t page;
    struct remembered_host *remembered;
    called_host *drafts;
    size_t draft_capacity;
    called_host none[1]; /* for a device without hosts to point to */
} host_reader;

/* Call it before each page. */
void host_reader_turn_page(host_reader *self);
void host_reader_free(host_reader *self);

/* False when out of memory. */
bool host_profile_make(host_reader *self, sighting_list hosts, arena *storage, host_profile *out);
