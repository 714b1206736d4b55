/* Packets from libpcap: out of a file's bytes, or live. A kind of reader embeds this struct first. */
#pragma once

#include "ingest/source/source.h"

typedef struct frame {
    slice bytes;
    bool is_cut;
    int link;
    int64_t time;
} frame;

typedef enum { FRAME_READ, FRAMES_PAUSED, FRAMES_ENDED, FRAMES_CUT_SHORT, FRAMES_FAILED } frame_status;

enum { ENDLESS_PATIENCE = -1, SILENCE_MILLISECONDS = 300 };

typedef struct packet_reader {
    /* It pauses when no packet comes within so many milliseconds. The frame lasts until the next call. */
    frame_status (*next)(struct packet_reader *self, int patience, frame *out, tacit_error **error);
    void (*close)(struct packet_reader *self);
} packet_reader;

/* Borrows `bytes`. */
packet_reader *packets_open_file(source *bytes, tacit_error **error);
packet_reader *packets_open_interface(const char *name, const tacit_options *options, tacit_error **error);

struct pcap_pkthdr;
frame frame_from_pcap(const struct pcap_pkthdr *header, const unsigned char *bytes, int link);
