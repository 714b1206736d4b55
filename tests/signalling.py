"""Builds the GTP-C, PFCP and RADIUS packets of a session, for the tests and the capture benchmark."""

import struct
from dataclasses import dataclass
from itertools import count

from packets import GTP_C, PFCP, RADIUS, gtp_u, packed, udp

NETWORK = b"\x00\xf1\x10"  # the test network 001-01
sequences = count(1)


def tbcd(digits: str) -> bytes:
    digits += "f" * (len(digits) % 2)
    return bytes.fromhex(digits[::-1])[::-1]


def labels(name: str) -> bytes:
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))


def u32(number: int) -> bytes:
    return struct.pack(">I", number)


@dataclass
class Session:
    """Each of create, move and delete gives a request and, but for RADIUS, its response."""

    imei: str
    ipv4: str = ""
    ipv6: str = ""
    teid: int = 0x100
    control: int = 0x200
    gateway: str = "192.0.2.1"
    apn: str = "internet"
    cell: int = 7
    imsi: str = ""
    radio: int = 0  # the RAT type's number, if it is told
    node: str = ""  # the gateway's peer, if not the usual one

    @property
    def cell_text(self) -> str:
        return f"001-01-{self.cell}"

    def create(self, accepted: bool = True) -> list[bytes]:
        raise NotImplementedError

    def move(self) -> list[bytes]:
        """Reports the present cell and tunnel, as after a handover."""
        raise NotImplementedError

    def delete(self, accepted: bool = True) -> list[bytes]:
        raise NotImplementedError

    def uplink(self, packet: bytes) -> bytes:
        return gtp_u(self.gateway, self.teid, packet, station=1 + self.cell % 200)

    @property
    def peer(self) -> str:
        return self.node or ("2001:db8:c::2" if ":" in self.gateway else "192.0.2.200")

    def exchange(self, port: int, request: bytes, response: bytes) -> list[bytes]:
        return [udp(self.peer, self.gateway, port, request), udp(self.gateway, self.peer, port, response)]


def v1(kind: int, value: bytes) -> bytes:
    return bytes([kind]) + (struct.pack(">H", len(value)) if kind >= 128 else b"") + value


class Gtpv1(Session):
    @property
    def cell_text(self) -> str:
        return f"001-01-9-{self.cell}"

    def ask(
        self, kind: int, target: int, request: bytes, response: bytes, accepted: bool = True
    ) -> list[bytes]:
        sequence = next(sequences) % 2**16

        def message(kind: int, teid: int, body: bytes) -> bytes:
            return struct.pack(">BBHIHH", 0x32, kind, len(body) + 4, teid, sequence, 0) + body

        answer = v1(1, b"\x80") + response if accepted else v1(1, b"\xc7")
        return self.exchange(
            GTP_C, message(kind, target, request), message(kind + 1, self.control + 1, answer)
        )

    def whereabouts(self) -> bytes:
        radio = v1(151, bytes([self.radio])) if self.radio else b""
        cell = v1(152, b"\0" + NETWORK + struct.pack(">HH", 9, self.cell))
        return v1(133, packed(self.peer)) * 2 + radio + cell

    def create(self, accepted: bool = True) -> list[bytes]:
        family = b"\xf1" + (b"\x8d" if self.ipv4 and self.ipv6 else b"\x21" if self.ipv4 else b"\x57")
        request = v1(2, tbcd(self.imsi)) if self.imsi else b""
        request += v1(16, u32(1)) + v1(17, u32(self.control + 1)) + v1(20, b"\5") + v1(128, family)
        request += v1(131, labels(self.apn)) + self.whereabouts()
        request += v1(154, tbcd(self.imei)) if self.imei else b""
        addresses = b"".join(packed(each) for each in (self.ipv4, self.ipv6) if each)
        response = v1(16, u32(self.teid)) + v1(17, u32(self.control)) + v1(128, family + addresses)
        return self.ask(16, 0, request, response + v1(133, packed(self.gateway)) * 2, accepted)

    def move(self) -> list[bytes]:
        response = v1(16, u32(self.teid)) + v1(133, packed(self.gateway)) * 2
        return self.ask(18, self.control, v1(16, u32(2)) + v1(20, b"\5") + self.whereabouts(), response)

    def add_bearer(self, teid: int) -> list[bytes]:
        request = v1(16, u32(3)) + v1(20, b"\6") + v1(20, b"\5") + self.whereabouts()
        return self.ask(16, self.control, request, v1(16, u32(teid)) + v1(133, packed(self.gateway)) * 2)

    def drop_bearer(self, bearer: int = 6) -> list[bytes]:
        return self.ask(20, self.control, v1(20, bytes([bearer])), b"")

    def delete(self, accepted: bool = True) -> list[bytes]:
        return self.ask(20, self.control, v1(19, b"\1") + v1(20, b"\5"), b"", accepted)


def v2(kind: int, value: bytes, instance: int = 0) -> bytes:
    return struct.pack(">BHB", kind, len(value), instance) + value


def v2_message(kind: int, teid: int, sequence: int, body: bytes, flags: int = 0x48) -> bytes:
    return struct.pack(">BBHII", flags, kind, len(body) + 8, teid, sequence << 8) + body


def f_teid(interface: int, teid: int, address: str, instance: int = 0) -> bytes:
    return v2(
        87, bytes([interface | (0x40 if ":" in address else 0x80)]) + u32(teid) + packed(address), instance
    )


@dataclass
class Gtpv2(Session):
    bearer: int = 5
    interface: str = "s11"
    anchor: tuple[str, int] | None = None  # the PGW behind a serving gateway, and its id

    @property
    def ends(self) -> tuple[int, int, int]:
        """The interface types of the peer, the gateway and its tunnel."""
        return {"s11": (10, 11, 1), "s5": (6, 7, 5), "s2b": (30, 32, 33)}[self.interface]

    def tell(self, kind: int, request: bytes, response: bytes) -> list[bytes]:
        """An exchange that the gateway begins."""
        sequence = next(sequences) % 2**23
        answer = v2_message(kind + 1, self.control, sequence, v2(2, b"\x10\0") + response)
        return self.exchange(GTP_C, answer, v2_message(kind, self.control + 1, sequence, request))[::-1]

    def add_bearer(self, teid: int) -> list[bytes]:
        uplink = f_teid(self.ends[2], teid, self.gateway)
        return self.tell(
            95, v2(73, bytes([self.bearer])) + v2(93, v2(73, b"\0") + uplink), v2(93, v2(73, b"\6"))
        )

    def drop_bearer(self) -> list[bytes]:
        return self.tell(99, v2(73, b"\6", 1), v2(93, v2(73, b"\6")))

    def release(self, cause: int = 0) -> list[bytes]:
        """The gateway deletes the default bearer."""
        default = v2(73, bytes([self.bearer]))
        return self.tell(99, default + (v2(2, bytes([cause, 0])) if cause else b""), default)

    def ask(
        self, kind: int, target: int, request: bytes, response: bytes, accepted: bool = True
    ) -> list[bytes]:
        sequence = next(sequences) % 2**23
        answer = v2(2, b"\x10\0") + response if accepted else v2(2, b"\x49\0")
        return self.exchange(
            GTP_C,
            v2_message(kind, target, sequence, request),
            v2_message(kind + 1, self.control + 1, sequence, answer),
        )

    def location(self) -> bytes:
        radio = v2(82, bytes([self.radio])) if self.radio else b""
        return radio + (
            v2(86, b"\x18" + NETWORK + b"\0\x09" + NETWORK + u32(self.cell)) if self.cell else b""
        )

    def bearer_context(self, inside: bytes = b"") -> bytes:
        return v2(93, v2(73, bytes([self.bearer])) + inside)

    def granted_bearer(self) -> bytes:
        return self.bearer_context(v2(2, b"\x10\0") + f_teid(self.ends[2], self.teid, self.gateway))

    def create(self, accepted: bool = True, target: int = 0, relocation: bool = False) -> list[bytes]:
        addresses = (b"\x40" + packed(self.ipv6) if self.ipv6 else b"") + (
            packed(self.ipv4) if self.ipv4 else b""
        )
        paa = v2(79, bytes([bool(self.ipv4) + 2 * bool(self.ipv6)]) + addresses)
        request = (v2(1, tbcd(self.imsi)) if self.imsi else b"") + (
            v2(75, tbcd(self.imei)) if self.imei else b""
        )
        request += (
            self.location() + f_teid(self.ends[0], self.control + 1, self.peer) + v2(71, labels(self.apn))
        )
        request += (paa if relocation else b"") + self.bearer_context()
        response = f_teid(self.ends[1], self.control, self.gateway, int(self.interface != "s11"))
        response += f_teid(7, self.anchor[1], self.anchor[0], 1) if self.anchor else b""
        response += (b"" if relocation and self.interface == "s11" else paa) + self.granted_bearer()
        return self.ask(32, target, request, response, accepted)

    def move(self) -> list[bytes]:
        station = f_teid(0, self.cell, f"198.51.100.{1 + self.cell % 200}")
        return self.ask(
            34, self.control, self.location() + self.bearer_context(station), self.granted_bearer()
        )

    def delete(self, accepted: bool = True, flags: int | None = None) -> list[bytes]:
        indication = b"" if flags is None else v2(77, bytes([flags, 0]))
        return self.ask(36, self.control, v2(73, bytes([self.bearer])) + indication, b"", accepted)


def pfcp(kind: int, value: bytes) -> bytes:
    return struct.pack(">HH", kind, len(value)) + value


@dataclass
class Pfcp(Session):
    gateway_chooses: bool = False
    cause: int = 1
    instance: str = ""  # names the network in place of the APN

    @property
    def cell_text(self) -> str:
        return ""

    def ask(
        self, kind: int, target: int, request: bytes, response: bytes, accepted: bool = True
    ) -> list[bytes]:
        sequence = next(sequences) % 2**24

        def message(kind: int, seid: int, body: bytes) -> bytes:
            return struct.pack(">BBHQI", 0x21, kind, len(body) + 12, seid, sequence << 8) + body

        answer = pfcp(19, bytes([self.cause])) + response if accepted else pfcp(19, b"\x40")
        return self.exchange(
            PFCP, message(kind, target, request), message(kind + 1, self.control + 1, answer)
        )

    def ends(self) -> bytes:
        tunnel = pfcp(21, (b"\2" if ":" in self.gateway else b"\1") + u32(self.teid) + packed(self.gateway))
        addresses = b"".join(packed(each) for each in (self.ipv4, self.ipv6) if each)
        return tunnel + pfcp(93, bytes([2 * bool(self.ipv4) + bool(self.ipv6)]) + addresses)

    def create(self, accepted: bool = True) -> list[bytes]:
        def f_seid(seid: int, address: str) -> bytes:
            return pfcp(57, struct.pack(">BQ", 1 if ":" in address else 2, seid) + packed(address))

        rule = pfcp(56, b"\0\1")
        wanted = pfcp(21, b"\5") + pfcp(93, b"\x10") if self.gateway_chooses else self.ends()
        wanted += pfcp(22, self.instance.encode()) if self.instance else b""
        request = f_seid(self.control + 1, self.peer) + pfcp(1, rule + pfcp(2, pfcp(20, b"\0") + wanted))
        parts = [bytes([len(tbcd(each))]) + tbcd(each) for each in (self.imsi, self.imei) if each]
        request += (
            pfcp(141, bytes([bool(self.imsi) + 2 * bool(self.imei)]) + b"".join(parts)) if parts else b""
        )
        response = f_seid(self.control, self.gateway) + (
            pfcp(8, rule + self.ends()) if self.gateway_chooses else b""
        )
        request += b"" if self.instance else pfcp(159, labels(self.apn))
        request += pfcp(275, bytes([self.radio])) if self.radio else b""
        return self.ask(50, 0, request, response, accepted)

    def move(self) -> list[bytes]:
        return self.ask(
            52, self.control, pfcp(9, pfcp(56, b"\0\1") + pfcp(2, pfcp(20, b"\0") + self.ends())), b""
        )

    def delete(self, accepted: bool = True) -> list[bytes]:
        return self.ask(54, self.control, b"", b"", accepted)


def attribute(kind: int, value: bytes) -> bytes:
    return bytes([kind, len(value) + 2]) + value


def vendor(kind: int, value: bytes) -> bytes:
    return attribute(26, u32(10415) + attribute(kind, value)) if value else b""


@dataclass
class Radius(Session):
    name: str = ""  # names the gateway in place of its address

    def account(self, status: int, more: bytes = b"", **seconds: int) -> list[bytes]:
        """`seconds` may give the delay, the duration and the timestamp."""
        body = (
            attribute(40, u32(status))
            + attribute(44, b"%x" % self.control)
            + attribute(30, self.apn.encode())
        )
        server = attribute(95 if ":" in self.gateway else 4, packed(self.gateway))
        body += attribute(32, self.name.encode()) if self.name else server
        body += attribute(8, packed(self.ipv4)) if self.ipv4 else b""
        body += attribute(97, b"\0\x40" + packed(self.ipv6)[:8]) if self.ipv6 else b""
        body += vendor(1, self.imsi.encode()) + vendor(20, self.imei.encode())
        body += vendor(22, b"\x81" + NETWORK + u32(self.cell)) if self.cell else b""
        body += (vendor(21, bytes([self.radio])) if self.radio else b"") + more
        for name, value in seconds.items():
            body += attribute({"delay": 41, "duration": 46, "timestamp": 55}[name], u32(value))
        sequence = next(sequences)
        header = struct.pack(">BBHQQ", 4, sequence % 256, 20 + len(body), 0, sequence)
        return [udp(self.gateway, self.peer, RADIUS, header + body, 50000)]

    def create(self, accepted: bool = True) -> list[bytes]:
        return self.account(1) if accepted else []

    def move(self) -> list[bytes]:
        return self.account(3)

    def delete(self, accepted: bool = True) -> list[bytes]:
        return self.account(2) if accepted else []

    def uplink(self, packet: bytes) -> bytes:
        return packet


PROTOCOLS: list[type[Session]] = [Gtpv1, Gtpv2, Pfcp, Radius]
