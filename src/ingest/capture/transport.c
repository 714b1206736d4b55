/* TCP, UDP, and the tunnels that they and GRE carry. */
#include "ingest/capture/head.h"
#include "ingest/capture/state.h"

enum {
    PORT_OLD_RADIUS = 1646,
    PORT_RADIUS = 1813,
    PORT_GTP_C = 2123,
    PORT_GTP_U = 2152,
    PORT_VXLAN = 4789,
    PORT_GENEVE = 6081,
    PORT_PFCP = 8805,
};

enum { UDP_HEADER = 8, TCP_HEADER = 20 };

static const loss_reason bad_tcp = {"packet", {"malformed TCP header", false}, false};
static const loss_reason bad_udp = {"packet", {"malformed UDP header", false}, false};
static const loss_reason bad_mirror = {
    "packet", {"malformed GRE, ERSPAN, VXLAN or Geneve header", false}, false};
static const loss_reason bad_gtp_u = {"packet", {"malformed GTP-U header", false}, false};
static const loss_reason bad_gtpv1 = {"packet", {"malformed GTPv1-C message", false}, false};
static const loss_reason bad_gtpv2 = {"packet", {"malformed GTPv2-C message", false}, false};
static const loss_reason bad_pfcp = {"packet", {"malformed PFCP message", false}, false};
static const loss_reason bad_radius = {"packet", {"malformed RADIUS message", false}, false};

void decode_tcp(capture *self, packet *around, slice bytes) {
    enum { SYN = 0x02 };
    slice header;
    if (bytes.size < TCP_HEADER || !take_bytes(&bytes, (byte_at(bytes, 12) >> 4) * 4, &header) ||
        header.size < TCP_HEADER) {
        lose_malformed(self, around, &bad_tcp);
        return;
    }
    bool is_syn = byte_at(header, 13) & SYN;
    around->source_port = (uint16_t)be16(header, 0);
    around->destination_port = (uint16_t)be16(header, 2);
    around->sequence = be32(header, 4) + is_syn;
    if ((bytes.size || is_syn) && !self->listing.sessions)
        take_segment(self, around, bytes, is_syn);
}

/* The first byte of GTP with the protocol type set, which GTP' clears. */
static bool is_gtpv1(slice bytes) {
    return bytes.size >= 2 && byte_at(bytes, 0) >> 4 == 3;
}

static bool decode_gtp_u(capture *self, packet *around, slice bytes) {
    enum { G_PDU = 255, HEADER = 8 };
    if (!is_gtpv1(bytes) || byte_at(bytes, 1) != G_PDU || self->listing.sessions)
        return true;
    if (bytes.size < HEADER || (bytes.size < HEADER + be16(bytes, 2) && !around->is_cut))
        return false;
    around->is_tunnelled = true;
    around->tunnel = (tunnel){around->destination, be32(bytes, 4), 0};
    if (!gtpv1_skip_header(&bytes))
        return false;
    /* Sessions can also carry Ethernet, PPP or nothing but an extension header. */
    if (bytes.size && (byte_at(bytes, 0) >> 4 == 4 || byte_at(bytes, 0) >> 4 == 6))
        decode_ip(self, around, bytes);
    return true;
}

static void decode_messages(capture *self, const packet *around, slice bytes, message_decoder *decode,
                            const loss_reason *malformed) {
    while (bytes.size) {
        message heard = {0};
        if (!decode(&bytes, &heard)) {
            lose_malformed(self, around, malformed);
            return;
        }
        if (heard.action)
            take_message(self, around, &heard);
    }
}

static void decode_overlay(capture *self, packet *around, slice bytes) {
    slice header;
    bool is_geneve = around->destination_port == PORT_GENEVE;
    if (!take_bytes(&bytes, 8, &header) ||
        (is_geneve && !skip_bytes(&bytes, (byte_at(header, 0) & 0x3F) * 4)))
        lose_malformed(self, around, &bad_mirror);
    else if (is_geneve)
        decode_ethertype(self, around, be16(header, 2), bytes);
    else
        decode_ethernet(self, around, bytes);
}

/* False when the ports are not the network's own. */
static bool decode_network_service(capture *self, packet *around, slice bytes) {
    unsigned from = around->source_port, to = around->destination_port;
    if (to == PORT_GTP_U) {
        if (!decode_gtp_u(self, around, bytes))
            lose_malformed(self, around, &bad_gtp_u);
    } else if (to == PORT_GTP_C || (from == PORT_GTP_C && to != PORT_VXLAN && to != PORT_GENEVE)) {
        if (is_gtpv1(bytes))
            decode_messages(self, around, bytes, gtpv1_decode, &bad_gtpv1);
        else if (bytes.size && byte_at(bytes, 0) >> 5 == 2)
            decode_messages(self, around, bytes, gtpv2_decode, &bad_gtpv2);
    } else if (to == PORT_VXLAN || to == PORT_GENEVE) {
        decode_overlay(self, around, bytes);
    } else if (to == PORT_RADIUS || to == PORT_OLD_RADIUS) {
        decode_messages(self, around, bytes, radius_decode, &bad_radius);
    } else if (to == PORT_PFCP || from == PORT_PFCP) {
        decode_messages(self, around, bytes, pfcp_decode, &bad_pfcp);
    } else {
        return false;
    }
    return true;
}

void decode_udp(capture *self, packet *around, slice bytes) {
    if (bytes.size < UDP_HEADER || be16(bytes, 4) < UDP_HEADER ||
        (be16(bytes, 4) > bytes.size && !around->is_cut)) {
        lose_malformed(self, around, &bad_udp);
        return;
    }
    around->source_port = (uint16_t)be16(bytes, 0);
    around->destination_port = (uint16_t)be16(bytes, 2);
    bytes = slice_from(first_bytes(bytes, be16(bytes, 4)), UDP_HEADER);
    /* What a subscriber sends is never believed as signalling. */
    if (!around->is_tunnelled && decode_network_service(self, around, bytes))
        return;
    request_head head;
    if (!self->listing.sessions && slice_starts(bytes, SLICE("REGISTER ")) && head_parse(bytes, &head))
        take_request(self, around, 0, &head);
}

/* Type I has no header of its own, and no GRE sequence number. */
static bool skip_erspan(slice *bytes, bool is_type_3, bool has_sequence) {
    slice header;
    if (!is_type_3)
        return !has_sequence || skip_bytes(bytes, 8);
    return take_bytes(bytes, 12, &header) && (!(byte_at(header, 11) & 1) || skip_bytes(bytes, 8));
}

void decode_gre(capture *self, packet *around, slice bytes) {
    enum {
        CHECKSUM = 0x8000,
        KEY = 0x2000,
        SEQUENCE = 0x1000,
        VERSION = 7,
        ERSPAN = 0x88BE,
        ERSPAN_3 = 0x22EB
    };
    slice header;
    if (!take_bytes(&bytes, 4, &header)) {
        lose_malformed(self, around, &bad_mirror);
        return;
    }
    unsigned flags = be16(header, 0), type = be16(header, 2);
    bool is_erspan = type == ERSPAN || type == ERSPAN_3;
    if (flags & VERSION)
        return;
    if (!skip_bytes(&bytes, 4 * (size_t)__builtin_popcount(flags & (CHECKSUM | KEY | SEQUENCE))) ||
        (is_erspan && !skip_erspan(&bytes, type == ERSPAN_3, flags & SEQUENCE)))
        lose_malformed(self, around, &bad_mirror);
    else if (is_erspan)
        decode_ethernet(self, around, bytes);
    else
        decode_ethertype(self, around, type, bytes);
}
