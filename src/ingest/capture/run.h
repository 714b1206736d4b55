/* What every stage of a run over captures needs: the packet at hand, the count of what was lost, what was
 * seen lately, and secret keys for its tables. */
#pragma once

#include "base/skips.h"
#include "ingest/capture/tables/recent.h"

#include <glib.h>

#define SECONDS(count) ((int64_t)(count)*G_USEC_PER_SEC)

typedef struct moment {
    const char *file;
    uint64_t packet; /* its number in the file */
    int64_t time;    /* in microseconds */
} moment;

typedef enum { SKIPPED, EVICTED, MISPLACED } loss_kind;

typedef struct loss_reason {
    const char *thing; /* "packet", "request"... */
    skip_reason why;
    loss_kind kind;
} loss_reason;

typedef struct loss {
    const loss_reason *reason;
    uint64_t count, packet;
    char *file;
} loss;

/* COPY_SECONDS outlasts retransmissions, and the way from one tap to the next. */
enum { MOST_LOSS_REASONS = 64, COPY_SECONDS = 120, ANY_SECONDS = INT32_MAX };

typedef struct capture_run {
    moment now;
    uint64_t packets; /* of all files */
    bool out_of_memory;
    const loss *first_bad; /* that is not harmless */
    recent_cache recent;
    size_t loss_count;
    loss losses[MOST_LOSS_REASONS];
    unsigned char secret[16];
} capture_run;

void run_start(capture_run *self, size_t recent_bytes);
/* The value kept under a RECENT_KEY within so many seconds of now, or 0. */
uint64_t run_recall(const capture_run *self, uint64_t key, int64_t seconds);
void run_remember(capture_run *self, uint64_t key, uint64_t value);
/* Counts one more, and keeps the place of the first. */
void run_lose(capture_run *self, const loss_reason *reason);
/* Counts a packet that is too short for its headers: as `reason`, unless the snap length explains it. */
void run_lose_malformed(capture_run *self, bool is_cut, const loss_reason *reason);
/* One warning for each reason. */
void run_report(const capture_run *self, const tacit_options *options);
void run_free(capture_run *self);

/* A key for a registry from a list of numbers. It stands for them, as 64 secret bits don't collide. */
#define DIGEST(run, ...) run_digest(run, WORD_LIST(__VA_ARGS__))
uint64_t run_digest(const capture_run *self, const uint64_t *words, size_t size);
