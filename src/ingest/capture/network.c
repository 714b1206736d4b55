/* Link layers and IP. */
#include "ingest/capture/state.h"

#include <netinet/in.h>

enum {
    LINK_NULL = 0,
    LINK_ETHERNET = 1,
    LINK_RAW_IN_MEMORY = 12, /* libpcap's own number for LINK_RAW */
    LINK_RAW = 101,
    LINK_LOOP = 108,
    LINK_COOKED = 113,
    LINK_IPV4 = 228,
    LINK_IPV6 = 229,
    LINK_COOKED_2 = 276,
};

enum {
    TYPE_IPV4 = 0x0800,
    TYPE_BRIDGED = 0x6558,
    TYPE_VLAN = 0x8100,
    TYPE_IPV6 = 0x86DD,
    TYPE_MPLS = 0x8847,
    TYPE_QINQ = 0x88A8,
    TYPE_OLD_QINQ = 0x9100,
};

enum { DEEPEST = 16, IPV4_HEADER = 20, IPV6_HEADER = 40 };

typedef struct link_layout {
    int link;
    uint8_t header_size;
    int8_t type_offset; /* -1 when IP always follows */
} link_layout;

static const link_layout links[] = {
    {LINK_ETHERNET, 14, 12}, {LINK_COOKED, 16, 14}, {LINK_COOKED_2, 20, 0},
    {LINK_RAW, 0, -1},       {LINK_IPV4, 0, -1},    {LINK_RAW_IN_MEMORY, 0, -1},
    {LINK_IPV6, 0, -1},      {LINK_NULL, 4, -1},    {LINK_LOOP, 4, -1},
};

static const loss_reason snapped = {
    "packet", {"the snap length cut it short; capture whole packets (tcpdump -s 0)", false}, false};
static const loss_reason unknown_link = {
    "packet", {"the interface's link type is not one we read", false}, false};
static const loss_reason bad_link = {"packet", {"malformed link-layer header", false}, false};
static const loss_reason bad_ip = {"packet", {"malformed IP header", false}, false};
static const loss_reason too_deep = {"packet", {"its tunnels are nested too deeply", false}, false};

void lose_malformed(capture *self, const packet *around, const loss_reason *reason) {
    capture_lose(self, around->is_cut ? &snapped : reason);
}

static const link_layout *find_link(int link) {
    for (size_t index = 0; index < G_N_ELEMENTS(links); index++)
        if (links[index].link == link)
            return &links[index];
    return NULL;
}

static void decode_link(capture *self, packet *around, const link_layout *layout, slice bytes) {
    slice header;
    if (!take_bytes(&bytes, layout->header_size, &header))
        lose_malformed(self, around, &bad_link);
    else if (layout->type_offset < 0)
        decode_ip(self, around, bytes);
    else
        decode_ethertype(self, around, be16(header, (size_t)layout->type_offset), bytes);
}

void decode_frame(capture *self, int link, slice bytes, bool is_cut) {
    const link_layout *layout = find_link(link);
    if (layout)
        decode_link(self, &(packet){.is_cut = is_cut}, layout, bytes);
    else
        capture_lose(self, &unknown_link);
}

void decode_ethernet(capture *self, packet *around, slice bytes) {
    decode_link(self, around, find_link(LINK_ETHERNET), bytes);
}

static bool starts_like_ip(slice bytes) {
    return bytes.size && (byte_at(bytes, 0) >> 4 == 4 || byte_at(bytes, 0) >> 4 == 6);
}

static void decode_mpls(capture *self, packet *around, slice bytes) {
    enum { BOTTOM_OF_STACK = 0x100 };
    slice label;
    while (take_bytes(&bytes, 4, &label) && !(be32(label, 0) & BOTTOM_OF_STACK)) {
    }
    if (starts_like_ip(bytes))
        decode_ip(self, around, bytes);
    else if (bytes.size > 4 && !(byte_at(bytes, 0) >> 4)) /* A pseudowire's control word. */
        decode_ethernet(self, around, slice_from(bytes, 4));
}

void decode_ethertype(capture *self, packet *around, unsigned type, slice bytes) {
    for (slice tag; type == TYPE_VLAN || type == TYPE_QINQ || type == TYPE_OLD_QINQ; type = be16(tag, 2))
        if (!take_bytes(&bytes, 4, &tag)) {
            lose_malformed(self, around, &bad_link);
            return;
        }
    if (++around->depth > DEEPEST)
        capture_lose(self, &too_deep);
    else if (type == TYPE_IPV4 || type == TYPE_IPV6)
        decode_ip(self, around, bytes);
    else if (type == TYPE_BRIDGED)
        decode_ethernet(self, around, bytes);
    else if (type == TYPE_MPLS)
        decode_mpls(self, around, bytes);
}

/* Drops the link's padding. A length of 0 is what segmentation offload leaves. */
static bool fit_to_length(packet *around, slice *bytes, size_t length) {
    if (length > bytes->size)
        return around->is_cut;
    if (length) {
        bytes->size = length;
        around->is_cut = false;
    }
    return true;
}

static bool decode_ipv4(capture *self, packet *around, slice bytes) {
    enum { MORE_FRAGMENTS = 0x2000, OFFSET = 0x1FFF };
    slice header;
    if (bytes.size < IPV4_HEADER || !fit_to_length(around, &bytes, be16(bytes, 2)) ||
        !take_bytes(&bytes, (byte_at(bytes, 0) & 0xF) * 4, &header) || header.size < IPV4_HEADER)
        return false;
    around->source = ipv4_at(header, 12);
    around->destination = ipv4_at(header, 16);
    unsigned place = be16(header, 6), next_header = byte_at(header, 9);
    if (place & (MORE_FRAGMENTS | OFFSET))
        take_fragment(
            self, around,
            (fragment){be16(header, 4), (place & OFFSET) * 8, next_header, !(place & MORE_FRAGMENTS)}, bytes);
    else
        decode_ip_payload(self, around, next_header, bytes);
    return true;
}

static bool decode_ipv6(capture *self, packet *around, slice bytes) {
    slice header;
    if (!take_bytes(&bytes, IPV6_HEADER, &header) || !fit_to_length(around, &bytes, be16(header, 4)))
        return false;
    around->source = ipv6_at(header, 8);
    around->destination = ipv6_at(header, 24);
    decode_ip_payload(self, around, byte_at(header, 6), bytes);
    return true;
}

void decode_ip(capture *self, packet *around, slice bytes) {
    if (!starts_like_ip(bytes) ||
        !(byte_at(bytes, 0) >> 4 == 4 ? decode_ipv4 : decode_ipv6)(self, around, bytes))
        lose_malformed(self, around, &bad_ip);
}

static bool decode_extension(capture *self, packet *around, unsigned type, slice bytes) {
    slice header;
    if (bytes.size < 8)
        return false;
    size_t length = byte_at(bytes, 1);
    size_t size = type == IPPROTO_FRAGMENT ? 8 : type == IPPROTO_AH ? (length + 2) * 4 : (length + 1) * 8;
    if (!take_bytes(&bytes, size, &header))
        return false;
    unsigned place = be16(header, 2), next_header = byte_at(header, 0);
    if (type == IPPROTO_FRAGMENT)
        take_fragment(self, around, (fragment){be32(header, 4), place & ~7U, next_header, !(place & 1)},
                      bytes);
    else
        decode_ip_payload(self, around, next_header, bytes);
    return true;
}

void decode_ip_payload(capture *self, packet *around, unsigned next_header, slice bytes) {
    if (++around->depth > DEEPEST) {
        capture_lose(self, &too_deep);
        return;
    }
    switch (next_header) {
    case IPPROTO_TCP:
        decode_tcp(self, around, bytes);
        break;
    case IPPROTO_UDP:
        decode_udp(self, around, bytes);
        break;
    /* A subscriber's own tunnels stay shut: what they carry is not the handset's. */
    case IPPROTO_GRE:
        if (!around->is_tunnelled)
            decode_gre(self, around, bytes);
        break;
    case IPPROTO_IPIP:
    case IPPROTO_IPV6:
        if (!around->is_tunnelled)
            decode_ip(self, around, bytes);
        break;
    case IPPROTO_HOPOPTS:
    case IPPROTO_ROUTING:
    case IPPROTO_FRAGMENT:
    case IPPROTO_AH:
    case IPPROTO_DSTOPTS:
        if (!decode_extension(self, around, next_header, bytes))
            lose_malformed(self, around, &bad_ip);
        break;
    }
}
