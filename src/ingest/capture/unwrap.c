/* Each layer names the next, and any layer may carry any other, so these functions call each other until
 * DEEPEST stops them. */
#include "ingest/capture/unwrap.h"

#include "ingest/capture/signalling/message.h"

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
    LONGEST_LENGTH = 1500, /* up to here, an EtherType is an IEEE 802.3 frame's length */
    TYPE_IPV4 = 0x0800,
    TYPE_ERSPAN_3 = 0x22EB,
    TYPE_BRIDGED = 0x6558,
    TYPE_VLAN = 0x8100,
    TYPE_IPV6 = 0x86DD,
    TYPE_MPLS = 0x8847,
    TYPE_MPLS_MULTICAST = 0x8848,
    TYPE_PPPOE = 0x8864,
    TYPE_QINQ = 0x88A8,
    TYPE_ERSPAN = 0x88BE,
    TYPE_OLD_QINQ = 0x9100,
};

enum {
    PROTOCOL_OSPF = 89,
    PROTOCOL_ETHERIP = 97,
    PROTOCOL_VRRP = 112,
    PROTOCOL_L2TP = 115,
    PROTOCOL_MPLS = 137,
    PROTOCOL_ETHERNET = 143
};

enum {
    PORT_L2TP = 1701,
    PORT_GTP_U = 2152,
    PORT_IPSEC = 4500,
    PORT_GRE = 4754,
    PORT_VXLAN = 4789,
    PORT_VXLAN_GPE = 4790,
    PORT_GENEVE = 6081,
    PORT_MPLS = 6635,
    PORT_LINUX_VXLAN = 8472,
    PORT_TZSP = 37008,
};

enum {
    DEEPEST = 16,
    ETHERNET_HEADER = 14,
    IPV4_HEADER = 20,
    IPV6_HEADER = 40,
    UDP_HEADER = 8,
    TCP_HEADER = 20
};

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

static const loss_reason unknown_link = {
    "packet", {"the interface's link type is not one we read", false}, SKIPPED};
static const loss_reason too_deep = {"packet", {"its tunnels are nested too deeply", false}, SKIPPED};
static const loss_reason bad_link = {"packet", {"malformed link-layer header", false}, SKIPPED};
static const loss_reason bad_ip = {"packet", {"malformed IP header", false}, SKIPPED};
static const loss_reason bad_tcp = {"packet", {"malformed TCP header", false}, SKIPPED};
static const loss_reason bad_udp = {"packet", {"malformed UDP header", false}, SKIPPED};
static const loss_reason bad_mirror = {
    "packet", {"malformed GRE, ERSPAN, VXLAN or Geneve header", false}, SKIPPED};
static const loss_reason bad_gtp_u = {"packet", {"malformed GTP-U header", false}, SKIPPED};

/* Sound packets that may hide requests. */
static const loss_reason in_pppoe = {"packet", {"PPPoE is not unwrapped", true}, SKIPPED};
static const loss_reason in_ipsec = {"packet", {"IPsec is not unwrapped", true}, SKIPPED};
static const loss_reason in_other_tunnel = {
    "packet", {"L2TP, PPTP, EtherIP and TZSP are not unwrapped", true}, SKIPPED};
static const loss_reason in_own_tunnel = {
    "packet", {"a subscriber's own tunnel is not unwrapped", true}, SKIPPED};
static const loss_reason unknown_type = {"packet", {"its EtherType is not one we unwrap", true}, SKIPPED};
static const loss_reason in_sctp = {"packet", {"SCTP is not unwrapped", true}, SKIPPED};
static const loss_reason unknown_protocol = {
    "packet", {"its IP protocol is not one we unwrap", true}, SKIPPED};
static const loss_reason unknown_content = {
    "packet", {"its MPLS, ERSPAN or VXLAN header is followed by neither IP nor Ethernet", true}, SKIPPED};
static const loss_reason gtp_u_without_ip = {"packet", {"its GTP-U tunnel does not carry IP", true}, SKIPPED};

static void unwrap_ethertype(const unwrapper *self, envelope *around, unsigned type, slice bytes);
static void unwrap_ip(const unwrapper *self, envelope *around, slice bytes);
static void unwrap_ip_payload(const unwrapper *self, envelope *around, unsigned next_header, slice bytes);

static void lose_malformed(const unwrapper *self, const envelope *around, const loss_reason *reason) {
    run_lose_malformed(self->run, around->is_cut, reason);
}

/* Links */

static void unwrap_link(const unwrapper *self, envelope *around, const link_layout *layout, slice bytes) {
    slice header;
    if (!take_bytes(&bytes, layout->header_size, &header))
        lose_malformed(self, around, &bad_link);
    else if (layout->type_offset < 0)
        unwrap_ip(self, around, bytes);
    else
        unwrap_ethertype(self, around, be16(header, (size_t)layout->type_offset), bytes);
}

void unwrap_frame(const unwrapper *self, int link, slice bytes, bool is_cut) {
    for (size_t index = 0; index < G_N_ELEMENTS(links); index++)
        if (links[index].link == link) {
            unwrap_link(self, &(envelope){.is_cut = is_cut}, &links[index], bytes);
            return;
        }
    run_lose(self->run, &unknown_link);
}

static void unwrap_ethernet(const unwrapper *self, envelope *around, slice bytes) {
    unwrap_link(self, around, &links[0], bytes);
}

static bool is_tag(unsigned type) {
    return type == TYPE_VLAN || type == TYPE_QINQ || type == TYPE_OLD_QINQ;
}

/* A link's own upkeep, which wraps nothing: ARP, RARP, pauses, LACP, PPPoE discovery, EAPOL, LLDP, PTP, CFM
 * and loop tests. */
static bool is_upkeep(unsigned type) {
    static const uint16_t types[] = {0x0806, 0x8035, 0x8808, 0x8809, 0x8863,
                                     0x888E, 0x88CC, 0x88F7, 0x8902, 0x9000};
    for (size_t index = 0; index < G_N_ELEMENTS(types); index++)
        if (types[index] == type)
            return true;
    return false;
}

static unsigned ip_version(slice bytes) {
    unsigned version = bytes.size ? byte_at(bytes, 0) >> 4 : 0;
    return version == 4 || version == 6 ? version : 0;
}

static bool fills_as_ip(slice bytes) {
    return bytes.size >= IPV4_HEADER && ip_version(bytes) &&
           bytes.size == (ip_version(bytes) == 4 ? be16(bytes, 2) : IPV6_HEADER + be16(bytes, 4));
}

static bool looks_like_ethernet(slice bytes) {
    if (bytes.size <= ETHERNET_HEADER)
        return false;
    unsigned type = be16(bytes, 12), version = ip_version(slice_from(bytes, ETHERNET_HEADER));
    return (type == TYPE_IPV4 && version == 4) || (type == TYPE_IPV6 && version == 6) || is_tag(type) ||
           type == TYPE_MPLS || type == TYPE_PPPOE || is_upkeep(type);
}

/* Nothing says what follows the labels, and a pseudowire's control word is optional (RFC 4448), so a MAC
 * address can start as IP or as that word does. */
static void unwrap_mpls(const unwrapper *self, envelope *around, slice bytes) {
    enum { BOTTOM_OF_STACK = 0x100, CONTROL_WORD = 4 };
    slice label;
    while (take_bytes(&bytes, 4, &label) && !(be32(label, 0) & BOTTOM_OF_STACK)) {
    }
    if (bytes.size > CONTROL_WORD && !(byte_at(bytes, 0) >> 4) &&
        looks_like_ethernet(slice_from(bytes, CONTROL_WORD)))
        unwrap_ethernet(self, around, slice_from(bytes, CONTROL_WORD));
    else if (!fills_as_ip(bytes) && looks_like_ethernet(bytes))
        unwrap_ethernet(self, around, bytes);
    else if (ip_version(bytes))
        unwrap_ip(self, around, bytes);
    else
        run_lose(self->run, &unknown_content);
}

static void unwrap_ethertype(const unwrapper *self, envelope *around, unsigned type, slice bytes) {
    const slice snap = SLICE("\xAA\xAA\x03\0\0\0"); /* RFC 1042 */
    for (slice tag; is_tag(type) || (type <= LONGEST_LENGTH && slice_starts(bytes, snap));
         type = be16(tag, tag.size - 2))
        if (!take_bytes(&bytes, is_tag(type) ? 4 : snap.size + 2, &tag)) {
            lose_malformed(self, around, &bad_link);
            return;
        }
    if (++around->depth > DEEPEST)
        run_lose(self->run, &too_deep);
    else if (type == TYPE_IPV4 || type == TYPE_IPV6)
        unwrap_ip(self, around, bytes);
    else if (type == TYPE_BRIDGED)
        unwrap_ethernet(self, around, bytes);
    else if (type == TYPE_MPLS || type == TYPE_MPLS_MULTICAST)
        unwrap_mpls(self, around, bytes);
    else if (type > LONGEST_LENGTH && !is_upkeep(type))
        run_lose(self->run, type == TYPE_PPPOE ? &in_pppoe : &unknown_type);
}

/* Mirrors and tunnels. Each is false when its header is malformed. */

/* Type I has no header of its own, and no GRE sequence number. */
static bool unwrap_erspan(const unwrapper *self, envelope *around, bool is_type_3, bool has_sequence,
                          slice bytes) {
    enum { TRUNCATED = 0x04, HAS_SUBHEADER = 0x01, FRAME_ETHERNET = 0, FRAME_IP = 2 };
    slice header;
    if (!take_bytes(&bytes,
                    is_type_3      ? 12
                    : has_sequence ? 8
                                   : 0,
                    &header) ||
        (is_type_3 && byte_at(header, 11) & HAS_SUBHEADER && !skip_bytes(&bytes, 8)))
        return false;
    around->is_cut |= header.size && byte_at(header, 2) & TRUNCATED;
    unsigned frame_type = is_type_3 ? byte_at(header, 10) >> 2 & 0x1F : FRAME_ETHERNET;
    if (frame_type == FRAME_ETHERNET)
        unwrap_ethernet(self, around, bytes);
    else if (frame_type == FRAME_IP)
        unwrap_ip(self, around, bytes);
    else
        run_lose(self->run, &unknown_content);
    return true;
}

static bool unwrap_gre(const unwrapper *self, envelope *around, slice bytes) {
    enum { CHECKSUM = 0x8000, KEY = 0x2000, SEQUENCE = 0x1000, VERSION = 7 };
    slice header;
    if (!take_bytes(&bytes, 4, &header))
        return false;
    unsigned flags = be16(header, 0), type = be16(header, 2);
    if (flags & VERSION) {
        run_lose(self->run, &in_other_tunnel);
        return true;
    }
    if (!skip_bytes(&bytes, 4 * (size_t)__builtin_popcount(flags & (CHECKSUM | KEY | SEQUENCE))))
        return false;
    if (type == TYPE_ERSPAN || type == TYPE_ERSPAN_3)
        return unwrap_erspan(self, around, type == TYPE_ERSPAN_3, flags & SEQUENCE, bytes);
    unwrap_ethertype(self, around, type, bytes);
    return true;
}

static bool unwrap_vxlan(const unwrapper *self, envelope *around, slice bytes) {
    enum { NAMES_NEXT = 0x04, NEXT_IPV4 = 1, NEXT_IPV6 = 2, NEXT_ETHERNET = 3 };
    slice header;
    if (!take_bytes(&bytes, 8, &header))
        return false;
    bool names_next = around->destination_port == PORT_VXLAN_GPE && byte_at(header, 0) & NAMES_NEXT;
    unsigned next = names_next ? byte_at(header, 3) : NEXT_ETHERNET;
    if (next == NEXT_ETHERNET)
        unwrap_ethernet(self, around, bytes);
    else if (next == NEXT_IPV4 || next == NEXT_IPV6)
        unwrap_ip(self, around, bytes);
    else
        run_lose(self->run, &unknown_content);
    return true;
}

static bool unwrap_geneve(const unwrapper *self, envelope *around, slice bytes) {
    slice header;
    if (!take_bytes(&bytes, 8, &header) || !skip_bytes(&bytes, (byte_at(header, 0) & 0x3F) * 4))
        return false;
    unwrap_ethertype(self, around, be16(header, 2), bytes);
    return true;
}

static bool unwrap_gtp_u(const unwrapper *self, envelope *around, slice bytes) {
    enum { G_PDU = 255, HEADER = 8 };
    if (!is_gtpv1(bytes) || byte_at(bytes, 1) != G_PDU || !self->opens_gtp_u)
        return true;
    if (bytes.size < HEADER || (bytes.size < HEADER + be16(bytes, 2) && !around->is_cut))
        return false;
    around->is_tunnelled = true;
    around->tunnel = (tunnel){around->destination, be32(bytes, 4), 0};
    if (!gtpv1_skip_header(&bytes))
        return false;
    if (ip_version(bytes))
        unwrap_ip(self, around, bytes);
    else if (bytes.size) /* Sessions can also carry Ethernet or PPP. */
        run_lose(self->run, &gtp_u_without_ip);
    return true;
}

/* Transport */

/* False when the port is no tunnel's. */
static bool unwrap_by_port(const unwrapper *self, envelope *around, slice bytes) {
    enum { HAS_NETWORK_ID = 0x08 };
    unsigned port = around->destination_port;
    bool is_sound = true;
    /* The rarer ports are also a client's own now and then, so the content must agree. */
    if (port == PORT_GTP_U)
        is_sound = unwrap_gtp_u(self, around, bytes);
    else if (port == PORT_VXLAN || ((port == PORT_LINUX_VXLAN || port == PORT_VXLAN_GPE) && bytes.size &&
                                    (byte_at(bytes, 0) & 0x78) == HAS_NETWORK_ID))
        is_sound = unwrap_vxlan(self, around, bytes);
    else if (port == PORT_GENEVE)
        is_sound = unwrap_geneve(self, around, bytes);
    else if (port == PORT_GRE && around->source_port >= 0xC000) /* RFC 8086 */
        is_sound = unwrap_gre(self, around, bytes);
    else if (port == PORT_MPLS && around->source_port >= 0xC000) /* RFC 7510 */
        unwrap_mpls(self, around, bytes);
    else if (port == PORT_L2TP || (port == PORT_TZSP && slice_starts(bytes, SLICE("\1\0\0"))))
        run_lose(self->run, &in_other_tunnel);
    else
        return false;
    if (!is_sound)
        lose_malformed(self, around, port == PORT_GTP_U ? &bad_gtp_u : &bad_mirror);
    return true;
}

static bool unwrap_udp(const unwrapper *self, envelope *around, slice bytes) {
    if (bytes.size < UDP_HEADER || be16(bytes, 4) < UDP_HEADER ||
        (be16(bytes, 4) > bytes.size && !around->is_cut))
        return false;
    around->source_port = (uint16_t)be16(bytes, 0);
    around->destination_port = (uint16_t)be16(bytes, 2);
    bytes = slice_from(first_bytes(bytes, be16(bytes, 4)), UDP_HEADER);
    /* RFC 3948: key exchanges start with four zeros, and keepalives are one byte. */
    if (around->destination_port == PORT_IPSEC && bytes.size > 4 && be32(bytes, 0))
        run_lose(self->run, &in_ipsec);
    else if (around->is_tunnelled || !unwrap_by_port(self, around, bytes))
        self->take(self->context, around, bytes);
    return true;
}

static bool unwrap_tcp(const unwrapper *self, envelope *around, slice bytes) {
    enum { SYN = 0x02 };
    slice header;
    if (bytes.size < TCP_HEADER || !take_bytes(&bytes, (byte_at(bytes, 12) >> 4) * 4, &header) ||
        header.size < TCP_HEADER)
        return false;
    around->is_tcp = true;
    around->is_syn = byte_at(header, 13) & SYN;
    around->source_port = (uint16_t)be16(header, 0);
    around->destination_port = (uint16_t)be16(header, 2);
    around->sequence = be32(header, 4) + around->is_syn;
    if (bytes.size || around->is_syn)
        self->take(self->context, around, bytes);
    return true;
}

/* IP */

static void unwrap_fragment(const unwrapper *self, envelope *around, fragment place, slice bytes) {
    buffer whole;
    if (!place.offset && (around->is_cut || place.is_last)) {
        unwrap_ip_payload(self, around, place.next_header, bytes);
    } else if (fragments_add(self->fragments, around, place, bytes, &whole)) {
        unwrap_ip_payload(self, around, place.next_header, buffer_text(&whole));
        buffer_free(&whole);
    }
}

/* Drops the link's padding. A length of 0 is what segmentation offload leaves. */
static bool fit_to_length(envelope *around, slice *bytes, size_t length) {
    if (length > bytes->size)
        return around->is_cut;
    if (length) {
        bytes->size = length;
        around->is_cut = false;
    }
    return true;
}

static bool unwrap_ipv4(const unwrapper *self, envelope *around, slice bytes) {
    enum { MORE_FRAGMENTS = 0x2000, OFFSET = 0x1FFF };
    slice header;
    if (bytes.size < IPV4_HEADER || !fit_to_length(around, &bytes, be16(bytes, 2)) ||
        !take_bytes(&bytes, (byte_at(bytes, 0) & 0xF) * 4, &header) || header.size < IPV4_HEADER)
        return false;
    around->source = ipv4_at(header, 12);
    around->destination = ipv4_at(header, 16);
    unsigned place = be16(header, 6);
    unwrap_fragment(
        self, around,
        (fragment){be16(header, 4), (place & OFFSET) * 8, byte_at(header, 9), !(place & MORE_FRAGMENTS)},
        bytes);
    return true;
}

static bool unwrap_ipv6(const unwrapper *self, envelope *around, slice bytes) {
    slice header;
    if (!take_bytes(&bytes, IPV6_HEADER, &header) || !fit_to_length(around, &bytes, be16(header, 4)))
        return false;
    around->source = ipv6_at(header, 8);
    around->destination = ipv6_at(header, 24);
    unwrap_ip_payload(self, around, byte_at(header, 6), bytes);
    return true;
}

static void unwrap_ip(const unwrapper *self, envelope *around, slice bytes) {
    if (!ip_version(bytes) || !(ip_version(bytes) == 4 ? unwrap_ipv4 : unwrap_ipv6)(self, around, bytes))
        lose_malformed(self, around, &bad_ip);
}

static bool unwrap_extension(const unwrapper *self, envelope *around, unsigned type, slice bytes) {
    slice header;
    if (bytes.size < 8)
        return false;
    size_t length = byte_at(bytes, 1);
    size_t size = type == IPPROTO_FRAGMENT ? 8 : type == IPPROTO_AH ? (length + 2) * 4 : (length + 1) * 8;
    if (!take_bytes(&bytes, size, &header))
        return false;
    unsigned place = be16(header, 2), next_header = byte_at(header, 0);
    if (type == IPPROTO_FRAGMENT)
        unwrap_fragment(self, around, (fragment){be32(header, 4), place & ~7U, next_header, !(place & 1)},
                        bytes);
    else
        unwrap_ip_payload(self, around, next_header, bytes);
    return true;
}

static void unwrap_ip_tunnel(const unwrapper *self, envelope *around, unsigned next_header, slice bytes) {
    if (around->is_tunnelled) /* What it carries is not the handset's. */
        run_lose(self->run, &in_own_tunnel);
    else if (next_header == IPPROTO_IPIP || next_header == IPPROTO_IPV6)
        unwrap_ip(self, around, bytes);
    else if (next_header == PROTOCOL_MPLS)
        unwrap_mpls(self, around, bytes);
    else if (next_header == PROTOCOL_ETHERNET)
        unwrap_ethernet(self, around, bytes);
    else if (next_header != IPPROTO_GRE)
        run_lose(self->run, &in_other_tunnel);
    else if (!unwrap_gre(self, around, bytes))
        lose_malformed(self, around, &bad_mirror);
}

static void unwrap_ip_payload(const unwrapper *self, envelope *around, unsigned next_header, slice bytes) {
    if (++around->depth > DEEPEST) {
        run_lose(self->run, &too_deep);
        return;
    }
    switch (next_header) {
    case IPPROTO_TCP:
        if (!unwrap_tcp(self, around, bytes))
            lose_malformed(self, around, &bad_tcp);
        break;
    case IPPROTO_UDP:
        if (!unwrap_udp(self, around, bytes))
            lose_malformed(self, around, &bad_udp);
        break;
    case IPPROTO_ESP:
        run_lose(self->run, &in_ipsec);
        break;
    case IPPROTO_SCTP:
        run_lose(self->run, &in_sctp);
        break;
    case IPPROTO_GRE:
    case IPPROTO_IPIP:
    case IPPROTO_IPV6:
    case PROTOCOL_ETHERIP:
    case PROTOCOL_L2TP:
    case PROTOCOL_MPLS:
    case PROTOCOL_ETHERNET:
        unwrap_ip_tunnel(self, around, next_header, bytes);
        break;
    case IPPROTO_HOPOPTS:
    case IPPROTO_ROUTING:
    case IPPROTO_FRAGMENT:
    case IPPROTO_AH:
    case IPPROTO_DSTOPTS:
        if (!unwrap_extension(self, around, next_header, bytes))
            lose_malformed(self, around, &bad_ip);
        break;
    case IPPROTO_ICMP:
    case IPPROTO_ICMPV6:
    case IPPROTO_IGMP:
    case IPPROTO_NONE:
    case IPPROTO_PIM:
    case PROTOCOL_OSPF:
    case PROTOCOL_VRRP:
        break;
    default:
        run_lose(self->run, &unknown_protocol);
    }
}
