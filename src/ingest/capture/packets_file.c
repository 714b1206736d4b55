/* Feeds libpcap from a source, so that captures can be compressed or piped. */
#include "base/error.h"
#include "ingest/capture/packets.h"

#if TACIT_PCAP

#include "ingest/capture/wire.h"

#include <pcap/pcap.h>
#include <stdio_ext.h>

enum { INPUT_BYTES = 256 << 10, MOST_INTERFACES = 4096 };

/* pcap */
enum { PCAP_MAGIC_START = 0xA1, FILE_HEADER = 24, RECORD_HEADER = 16, PATCHED_RECORD_HEADER = 24 };
#define PATCHED_MAGIC 0xA1B2CD34

/* pcapng */
enum { BLOCK_START = 12, INTERFACE_START = 16 };
enum { INTERFACE_BLOCK = 1, OLD_PACKET_BLOCK = 2, SIMPLE_PACKET_BLOCK = 3, PACKET_BLOCK = 6 };
enum { SECTION_BLOCK = 0x0A0D0D0A, BYTE_ORDER_MARK = 0x1A2B3C4D };

/* The year 9999 ends here. */
#define LAST_SECOND 253402300799

typedef struct file_reader {
    packet_reader base;
    source *bytes;
    tacit_error *error; /* the source's */
    source *pipe;       /* the source underneath, if reading it may have to wait */
    bool at_end, was_silent;
    pcap_t *pcap; /* NULL when the file ends within its header */
    int link;

    uint32_t magic;
    bool is_pcapng, is_big_endian;
    size_t block_left, interface_count;
    uint16_t links[MOST_INTERFACES];

    size_t start, end;
    char input[INPUT_BYTES];
} file_reader;

frame frame_from_pcap(const struct pcap_pkthdr *header, const unsigned char *bytes, int link) {
    /* libpcap takes the format's unsigned seconds for signed, which shows from 2038 on. */
    int64_t second =
        header->ts.tv_sec < 0 ? (uint32_t)header->ts.tv_sec : MIN(header->ts.tv_sec, LAST_SECOND);
    int64_t fraction = CLAMP((int64_t)header->ts.tv_usec, 0, G_USEC_PER_SEC - 1);
    return (frame){{(const char *)bytes, header->caplen},
                   header->caplen < header->len,
                   link,
                   second * G_USEC_PER_SEC + fraction};
}

/* False when the input ends or fails before there are `size` bytes. */
static bool fill(file_reader *self, size_t size) {
    while (self->end - self->start < size && !self->at_end) {
        memmove(self->input, self->input + self->start, self->end - self->start);
        self->end -= self->start;
        self->start = 0;
        ssize_t got =
            source_read(self->bytes, self->input + self->end, INPUT_BYTES - self->end, &self->error);
        self->at_end = got <= 0;
        self->end += (size_t)MAX(got, 0);
    }
    return self->end - self->start >= size;
}

static uint32_t number_at(const file_reader *self, size_t offset, size_t size) {
    uint32_t number = 0;
    for (size_t index = 0; index < size; index++)
        number =
            number << 8 |
            (uint8_t)self->input[self->start + offset + (self->is_big_endian ? index : size - 1 - index)];
    return number;
}

/* libpcap refuses a pcapng file whose interfaces differ in link type or snap length, as merged ones do. So it
 * is shown the same blank values for each, and gets one block at a time while we note the packet's link. */
static void start_block(file_reader *self) {
    self->block_left = SIZE_MAX;
    if (!fill(self, BLOCK_START))
        return;
    uint32_t type = number_at(self, 0, 4);
    if (type == SECTION_BLOCK) {
        self->is_big_endian = be32((slice){self->input + self->start, BLOCK_START}, 8) == BYTE_ORDER_MARK;
        self->interface_count = 0;
    } else if (type == INTERFACE_BLOCK && fill(self, INTERFACE_START)) {
        if (self->interface_count < MOST_INTERFACES)
            self->links[self->interface_count++] = (uint16_t)number_at(self, 8, 2);
        memset(self->input + self->start + 8, 0, INTERFACE_START - 8);
    } else if (type == PACKET_BLOCK || type == OLD_PACKET_BLOCK || type == SIMPLE_PACKET_BLOCK) {
        uint32_t interface =
            type == SIMPLE_PACKET_BLOCK ? 0 : number_at(self, 8, type == PACKET_BLOCK ? 4 : 2);
        self->link = interface < self->interface_count ? self->links[interface] : -1;
    }
    self->block_left = MAX(number_at(self, 4, 4), BLOCK_START);
}

/* The size of the block or record at the offset, whose start must be there, and whether it is a packet. */
static size_t unit_size(const file_reader *self, size_t offset, bool *is_packet) {
    uint32_t type = number_at(self, offset, 4);
    if (self->is_pcapng) {
        *is_packet = type == PACKET_BLOCK || type == OLD_PACKET_BLOCK || type == SIMPLE_PACKET_BLOCK;
        return MAX(number_at(self, offset + 4, 4), BLOCK_START);
    }
    *is_packet = type != self->magic || number_at(self, offset + 8, 4);
    return !*is_packet ? FILE_HEADER
                       : (size_t)number_at(self, offset + 8, 4) +
                             (self->magic == PATCHED_MAGIC ? PATCHED_RECORD_HEADER : RECORD_HEADER);
}

/* Whether libpcap can take a packet without waiting, or would have to wait for a huge one anyway. */
static bool has_packet(const file_reader *self) {
    size_t held = self->end - self->start, offset = self->block_left;
    bool is_packet = false;
    while (!is_packet && offset <= held && held - offset >= BLOCK_START)
        offset += unit_size(self, offset, &is_packet);
    return self->at_end || (is_packet && offset <= held) || offset > INPUT_BYTES - BLOCK_START;
}

/* A decompressor may hold more than its silent pipe shows, so it is read, however long that takes, once it
 * has paused. */
static bool await_packet(file_reader *self, int patience) {
    source *pipe = self->pipe;
    if (patience == ENDLESS_PATIENCE || (patience && self->was_silent && pipe != self->bytes))
        return true;
    while (!has_packet(self)) {
        bool has_peeked = self->bytes->peeked_start < self->bytes->peeked_end;
        if (!has_peeked && pipe->is_silent(pipe, patience)) {
            self->was_silent |= patience != 0;
            return false;
        }
        fill(self, self->end - self->start + 1);
    }
    return true;
}

static ssize_t read_for_pcap(void *context, char *into, size_t capacity) {
    file_reader *self = context;
    bool is_packet;
    if (self->is_pcapng && !self->block_left)
        start_block(self);
    else if (!self->block_left) /* Record by record from a pipe, so that none hides in stdio's buffer. */
        self->block_left = self->pipe && fill(self, BLOCK_START) ? unit_size(self, 0, &is_packet) : SIZE_MAX;
    if (!fill(self, 1))
        return 0;
    size_t size = MIN(MIN(capacity, self->end - self->start), self->block_left);
    self->block_left -= size;
    memcpy(into, self->input + self->start, size);
    self->start += size;
    return (ssize_t)size;
}

/* A killed `tcpdump | gzip` leaves an archive that is cut short, which is a capture that is cut short. */
static frame_status end_of_input(file_reader *self, frame_status status, tacit_error **error) {
    if (!self->error)
        return status;
    if (strstr(tacit_error_message(self->error), "cut short"))
        return FRAMES_CUT_SHORT;
    error_move(error, g_steal_pointer(&self->error));
    return FRAMES_FAILED;
}

/* Where pcap files were joined with cat, libpcap takes 16 bytes of the next header for an empty packet. */
static bool skip_joined_header(file_reader *self, const struct pcap_pkthdr *header) {
    char rest[8];
    if (self->is_pcapng || (uint32_t)header->ts.tv_sec != self->magic || header->len || header->caplen ||
        fread(rest, sizeof rest, 1, pcap_file(self->pcap)) != 1)
        return false;
    uint32_t link = be32((slice){rest, sizeof rest}, 4);
    self->link = (uint16_t)(self->is_big_endian ? link : GUINT32_SWAP_LE_BE(link));
    return true;
}

static frame_status next_frame(packet_reader *base, int patience, frame *out, tacit_error **error) {
    file_reader *self = (file_reader *)base;
    if (!self->pcap)
        return end_of_input(self, FRAMES_CUT_SHORT, error);
    if (self->pipe && !await_packet(self, patience))
        return FRAMES_PAUSED;
    self->was_silent = false;
    struct pcap_pkthdr *header;
    const unsigned char *bytes;
    int status;
    do
        status = pcap_next_ex(self->pcap, &header, &bytes);
    while (status == 1 && skip_joined_header(self, header));
    if (status == 1) {
        *out = frame_from_pcap(header, bytes, self->link);
        return FRAME_READ;
    }
    if (feof(pcap_file(self->pcap)))
        return end_of_input(self, status == PCAP_ERROR_BREAK ? FRAMES_ENDED : FRAMES_CUT_SHORT, error);
    fail(error,
         "the capture is damaged (%s); copy it again or, if it is several of different kinds joined with "
         "cat, give them one by one",
         pcap_geterr(self->pcap));
    return FRAMES_FAILED;
}

static void close_reader(packet_reader *base) {
    file_reader *self = (file_reader *)base;
    if (self->pcap)
        pcap_close(self->pcap);
    tacit_error_free(self->error);
    g_free(self);
}

packet_reader *packets_open_file(source *bytes, tacit_error **error) {
    file_reader *self = g_new0(file_reader, 1);
    self->base = (packet_reader){next_frame, close_reader};
    self->bytes = bytes;
    while (bytes->inner)
        bytes = bytes->inner;
    self->pipe = bytes->is_silent ? bytes : NULL;
    self->is_big_endian = fill(self, 4) && (uint8_t)self->input[0] == PCAP_MAGIC_START;
    self->magic = number_at(self, 0, 4);
    self->is_pcapng = self->magic == SECTION_BLOCK;
    self->block_left = self->is_pcapng ? 0 : FILE_HEADER;
    char problem[PCAP_ERRBUF_SIZE] = "out of memory";
    FILE *file = fopencookie(self, "r", (cookie_io_functions_t){.read = read_for_pcap});
    if (file) {
        __fsetlocking(file, FSETLOCKING_BYCALLER);
        self->pcap = pcap_fopen_offline(file, problem);
    }
    if (self->pcap) {
        self->link = pcap_datalink(self->pcap);
        return &self->base;
    }
    bool is_cut_short = file && feof(file);
    if (file)
        (void)fclose(file);
    if (is_cut_short)
        return &self->base;
    fail(error, "cannot read the capture's header: %s", problem);
    close_reader(&self->base);
    return NULL;
}

#else

packet_reader *packets_open_file(source *bytes, tacit_error **error) {
    (void)bytes;
    fail(error,
         "this is a packet capture, and tacit was built without libpcap; build it with -DTACIT_PCAP=ON");
    return NULL;
}

#endif
