"""Builds packets and capture files, for the tests and the capture benchmark."""

import socket
import struct
from collections.abc import Iterable, Sequence
from functools import cache

TCP, UDP, GRE = 6, 17, 47
GTP_C, GTP_U, PFCP, RADIUS, SIP = 2123, 2152, 8805, 1813, 5060
ETHERNET, RAW = 1, 101
Timed = tuple[int, bytes]  # microseconds since 1970, and a frame


@cache
def packed(address: str) -> bytes:
    return socket.inet_pton(socket.AF_INET6 if ":" in address else socket.AF_INET, address)


def ip(source: str, destination: str, protocol: int, payload: bytes, ident: int = 0, place: int = 0) -> bytes:
    ends = packed(source) + packed(destination)
    if ":" in source:
        return struct.pack(">IHBB", 6 << 28, len(payload), protocol, 64) + ends + payload
    return (
        struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(payload), ident, place, 64, protocol, 0) + ends + payload
    )


def fragments(datagram: bytes, size: int, ident: int) -> list[bytes]:
    """Cuts an IP packet into fragments of `size` bytes, a multiple of 8."""
    is_v6 = datagram[0] >> 4 == 6
    header, payload = (datagram[:40], datagram[40:]) if is_v6 else (datagram[:20], datagram[20:])
    pieces = []
    for offset in range(0, len(payload), size):
        piece, more = payload[offset : offset + size], offset + size < len(payload)
        if is_v6:
            start = header[:4] + struct.pack(">HB", len(piece) + 8, 44) + header[7:]
            pieces.append(start + struct.pack(">BBHI", header[6], 0, offset | more, ident) + piece)
        else:
            place = struct.pack(">HHH", 20 + len(piece), ident & 0xFFFF, offset // 8 | more << 13)
            pieces.append(header[:2] + place + header[8:] + piece)
    return pieces


def udp(source: str, destination: str, port: int, payload: bytes, source_port: int = 0) -> bytes:
    # IPv6 forbids a checksum of 0. Nobody here verifies it.
    header = struct.pack(">HHHH", source_port or port, port, 8 + len(payload), 0xFFFF if ":" in source else 0)
    return ip(source, destination, UDP, header + payload)


def tcp(
    source: str,
    payload: bytes,
    sequence: int = 1000,
    source_port: int = 40000,
    port: int = 80,
    flags: int = 0x18,
) -> bytes:
    header = struct.pack(">HHIIBBHHH", source_port, port, sequence % 2**32, 1, 0x50, flags, 65535, 0, 0)
    return ip(source, "2001:db8:ffff::80" if ":" in source else "203.0.113.80", TCP, header + payload)


def gtp_u(
    gateway: str, teid: int, inner: bytes, flags: int = 0, options: bytes = b"", station: int = 1
) -> bytes:
    header = struct.pack(">BBHI", 0x30 | flags, 255, len(options) + len(inner), teid)
    source = f"2001:db8:e::{station}" if ":" in gateway else f"198.51.100.{station}"
    return udp(source, gateway, GTP_U, header + options + inner)


def ethernet(packet: bytes, tags: Sequence[int] = ()) -> bytes:
    kind = b"\x86\xdd" if packet[0] >> 4 == 6 else b"\x08\x00"
    return b"\2\0\0\0\0\1\2\0\0\0\0\2" + b"".join(struct.pack(">HH", tag, 7) for tag in tags) + kind + packet


def http(agent: str, host: str = "example.org", method: str = "GET", more: str = "") -> bytes:
    return f"{method} / HTTP/1.1\r\nHost: {host}\r\nUser-Agent: {agent}\r\n{more}Accept: */*\r\n\r\n".encode()


def register(imei: str, agent: str, call: str = "1", domain: str = "ims.example.org") -> bytes:
    return (
        f"REGISTER sip:{domain} SIP/2.0\r\nVia: SIP/2.0/UDP 192.0.2.9;branch=z9hG4bK{call}\r\n"
        f"From: <sip:a@{domain}>;tag=1\r\nTo: <sip:a@{domain}>\r\nCall-ID: {call}\r\nCSeq: 1 REGISTER\r\n"
        f'Contact: <sip:a@192.0.2.9>;+sip.instance="<urn:gsma:imei:{imei[:8]}-{imei[8:14]}-0>"\r\n'
        f"User-Agent: {agent}\r\nContent-Length: 0\r\n\r\n"
    ).encode()


def client_hello(host: str, before: int = 0, after: int = 0, record_size: int = 16384) -> bytes:
    """With so many bytes of other extensions on each side of the name."""

    def vector(content: bytes) -> bytes:
        return struct.pack(">H", len(content)) + content

    def other(kind: int, size: int) -> bytes:
        return (
            struct.pack(">H", kind) + vector(bytes(place * 7 % 251 for place in range(size))) if size else b""
        )

    name = b"\0\0" + vector(vector(b"\0" + vector(host.encode()))) if host else b""
    body = b"\3\3" + bytes(range(32)) + b"\x20" + bytes(32) + vector(b"\x13\1\xc0\x2f") + b"\1\0"
    body += vector(other(0x1A1A, before) + name + other(0x2A2A, after))
    message = b"\1\0" + vector(body)
    starts = range(0, len(message), record_size)
    return b"".join(b"\x16\3\1" + vector(message[start : start + record_size]) for start in starts)


def question(host: str, ident: int = 1, kind: int = 1, flags: int = 0x0100) -> bytes:
    name = b"".join(bytes([len(label)]) + label.encode() for label in host.split(".") if label)
    return struct.pack(">6H", ident, flags, 1, 0, 0, 0) + name + struct.pack(">BHH", 0, kind, 1)


def pcap_header(link: int = ETHERNET, order: str = "<", nano: bool = False) -> bytes:
    return struct.pack(order + "IHHIIII", 0xA1B23C4D if nano else 0xA1B2C3D4, 2, 4, 0, 0, 262144, link)


def pcap_record(time: int, frame: bytes, order: str = "<", nano: bool = False, snap: int = 262144) -> bytes:
    second, fraction = divmod(time, 1_000_000)
    kept = frame[:snap]
    return struct.pack(order + "IIII", second, fraction * (1000 if nano else 1), len(kept), len(frame)) + kept


def pcap(
    frames: Iterable[Timed], link: int = ETHERNET, order: str = "<", nano: bool = False, snap: int = 262144
) -> bytes:
    records = (pcap_record(time, frame, order, nano, snap) for time, frame in frames)
    return pcap_header(link, order, nano) + b"".join(records)


def pcapng(frames: Iterable[tuple[int, int, bytes]], links: Sequence[int], order: str = "<") -> bytes:
    """Each frame is its time, its interface's place in `links`, and its bytes."""

    def block(kind: int, body: bytes) -> bytes:
        body += bytes(-len(body) % 4)
        size = struct.pack(order + "I", len(body) + 12)
        return struct.pack(order + "I", kind) + size + body + size

    blocks = [block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1))]
    blocks += [block(1, struct.pack(order + "HHI", link, 0, 65535 + link)) for link in links]
    for time, interface, frame in frames:
        start = struct.pack(order + "IIIII", interface, *divmod(time, 2**32), len(frame), len(frame))
        blocks.append(block(6, start + frame))
    return b"".join(blocks)
