"""Agents come whole, and once, from fragments, segments and tunnels."""

import itertools
import struct

import packets
import pytest
from captures import AGENT, CLIENT, CLIENT_6, ONE, TWO, capture, extract, get, joins, segments
from packets import ethernet, fragments, gtp_u, http, ip, register, tcp, udp
from signalling import PROTOCOLS, Gtpv2
from support import needs_pcap, tacit

pytestmark = needs_pcap

SESSION = Gtpv2(ONE, CLIENT, CLIENT_6)
HEAD = http(AGENT)


def agents(sent):
    return [row["user_agent"] for row in extract(SESSION.create() + sent).rows]


@pytest.mark.parametrize("order", [1, -1])
def test_a_head_split_at_every_byte(order):
    cuts = range(1, len(HEAD))
    sent = [each for cut in cuts for each in segments(HEAD, [cut], 2**32 - 50, 2000 + cut)[::order]]
    assert agents(sent) == [AGENT] * len(cuts)


def test_three_segments_in_any_order_with_retransmissions():
    orders = [order for order in itertools.product(range(3), repeat=5) if len(set(order)) == 3]
    sent = []
    for number, order in enumerate(orders):
        parts = segments(HEAD, [20, 60], source_port=2000 + number)
        sent += [parts[place] for place in order]
    result = tacit("extract", "-", stdin=capture(SESSION.create() + sent, step=100))
    assert [row["user_agent"] for row in result.rows] == [AGENT] * len(orders)
    assert "(100.0%)" in result.err


def test_a_byte_at_a_time():
    assert agents(segments(HEAD, range(1, len(HEAD)))) == [AGENT]


def test_a_retransmission_may_be_cut_differently():
    assert agents(segments(HEAD, [50]) + segments(HEAD, []) + segments(HEAD, [70])) == [AGENT]


def test_a_request_that_is_made_again_counts_again():
    assert agents(segments(HEAD * 2, [len(HEAD)])) == [AGENT] * 2


@pytest.mark.parametrize("size", [7, 64, 101, 1000])
def test_pipelined_requests_and_a_body_that_looks_like_one(size):
    body = http("Body/1")
    stream = (
        http("A/1", method="POST", more=f"Content-Length: {len(body)}\r\n") + body + http("B/1") + http("C/1")
    )
    assert agents(segments(stream, range(size, len(stream), size))) == ["A/1", "B/1", "C/1"]


def test_a_missing_segment_gives_no_agent():
    middle = HEAD.index(b"-200")
    first, _, last = segments(HEAD, [middle, middle + 4])
    result = extract([*SESSION.create(), first, last])
    assert not result.rows and "skipped 1 request: the end of its head is not in the capture" in result.err


def test_the_snap_length_never_shortens_an_agent():
    session = PROTOCOLS[3](ONE, CLIENT)
    frame = ethernet(get("a"))
    cut = b"".join(
        packets.pcap_record(2**51, ethernet(tcp(CLIENT, http(AGENT, "a"), size)), snap=size)
        for size in range(len(frame))
    )
    result = tacit("extract", "-", stdin=capture(session.create()) + cut)
    assert {row["user_agent"] for row in result.rows} == {AGENT}
    assert "cut before the end of a User-Agent" in result.err and "the snap length cut it short" in result.err


@pytest.mark.parametrize(
    ("fields", "agent"),
    [
        (b"user-AGENT:A/1  \r\n", "A/1"),
        (b"User-Agent: A/1\r\n\t (B)\r\n", "A/1 (B)"),
        (b"X-User-Agent: B/1\nUser-Agent: A/1\n", "A/1"),
        (b"User-Agent: A\t1\x1b\r\n", "A 1 "),
    ],
)
def test_header_spellings(fields, agent):
    assert agents([tcp(CLIENT, b"GET / HTTP/1.0\r\n" + fields + b"\r\n", port=8080)]) == [agent]


def test_an_endless_head_is_dropped():
    long = http(AGENT, more="Cookie: " + "c" * 70000 + "\r\n")
    result = extract(SESSION.create() + segments(long, range(1400, len(long), 1400)))
    assert not result.rows and "longer than 64 KiB" in result.err


@pytest.mark.parametrize("client", [CLIENT, CLIENT_6])
@pytest.mark.parametrize("order", [1, -1])
def test_fragments_inside_fragments(client, order):
    inner = [SESSION.uplink(each) for each in fragments(get("a", client), 64, 1)]
    sent = [each for number, packet in enumerate(inner) for each in fragments(packet, 48, number + 1)]
    assert agents(sent[::order]) == [AGENT]


def test_fragments_that_contradict_each_other_are_not_mixed():
    first, _ = fragments(get("a"), 96, 1)
    _, *rest = fragments(get("a", agent=AGENT.replace("Linux", "Other")), 64, 1)
    result = extract([*SESSION.create(), first, *rest])
    assert not result.rows and "a fragment of it is not in the capture" in result.err


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (0x02, b"\0\1\0\x85"),  # without E, the next type is not followed
        (0x01, b"\0\0\1\0"),
        (0x04, b"\0\0\0\x85" + b"\1\x10\x09\0"),
        (0x06, b"\0\1\0\xc0" + b"\1\0\1\x85" + b"\2\x10\x09\0\0\0\0\0"),
    ],
)
def test_gtp_u_options(flags, options):
    assert agents([gtp_u(SESSION.gateway, SESSION.teid, get("a"), flags, options)]) == [AGENT]


def gre(flags, kind, payload):
    return ip("192.0.2.5", "192.0.2.6", packets.GRE, struct.pack(">HH", flags, kind) + payload)


MIRRORS = {
    "vlan": lambda packet: ethernet(packet, [0x8100]),
    "qinq": lambda packet: ethernet(packet, [0x88A8, 0x8100]),
    "mpls": lambda packet: bytes(12) + b"\x88\x47\0\1\0\x40\0\2\1\x40" + packet,
    "padded": lambda packet: ethernet(packet) + b"\1\2\3\4",
    "gre": lambda packet: ethernet(gre(0x2000, 0x0800, bytes(4) + packet)),
    "bridged gre": lambda packet: ethernet(gre(0, 0x6558, ethernet(packet))),
    "erspan 1": lambda packet: ethernet(gre(0, 0x88BE, ethernet(packet))),
    "erspan 2": lambda packet: ethernet(gre(0x1000, 0x88BE, bytes(12) + ethernet(packet))),
    "erspan 3": lambda packet: ethernet(gre(0x1000, 0x22EB, bytes(15) + b"\1" + bytes(8) + ethernet(packet))),
    "vxlan": lambda packet: ethernet(
        udp("192.0.2.5", "192.0.2.6", 4789, b"\x08" + bytes(7) + ethernet(packet))
    ),
    "erspan 3 of ip": lambda packet: ethernet(gre(0x1000, 0x22EB, bytes(14) + b"\x08\0" + packet)),
    "pseudowire": lambda packet: bytes(12) + b"\x88\x47\0\2\1\x40" + bytes(4) + ethernet(packet),
    **{
        f"pseudowire to {first:02x}:": lambda packet, first=first: (
            bytes(12) + b"\x88\x47\0\2\1\x40" + bytes([first]) + ethernet(packet)[1:]
        )
        for first in (0x00, 0x45, 0x60, 0xA0)
    },
    "mpls in udp": lambda packet: ethernet(
        udp("192.0.2.5", "192.0.2.6", 6635, b"\0\2\1\x40" + packet, 50000)
    ),
    "linux vxlan": lambda packet: ethernet(
        udp("192.0.2.5", "192.0.2.6", 8472, b"\x08" + bytes(7) + ethernet(packet))
    ),
    "vxlan-gpe": lambda packet: ethernet(
        udp("192.0.2.5", "192.0.2.6", 4790, b"\x0c\0\0\1" + bytes(4) + packet)
    ),
    "geneve": lambda packet: ethernet(udp("192.0.2.5", "192.0.2.6", 6081, b"\1\0\x08\0" + bytes(8) + packet)),
}
LINKS = {0: b"\2\0\0\0", 101: b"", 228: b"", 113: bytes(14) + b"\x08\0", 276: b"\x08\0" + bytes(18)}


@pytest.mark.parametrize("wrap", MIRRORS.values(), ids=MIRRORS.keys())
def test_tags_and_mirrors(wrap):
    frames = enumerate(map(wrap, [*SESSION.create(), SESSION.uplink(get("a"))]))
    assert joins(tacit("extract", "-", "--strict", stdin=packets.pcap(frames))) == [("a", ONE)]


SHUT = {
    "PPPoE": bytes(12) + b"\x88\x64\x11\0\0\1\0\0\0\x21" + get("a"),
    "IPsec": ethernet(ip(CLIENT, CLIENT, 50, bytes(40))),
    "SCTP": ethernet(ip(CLIENT, CLIENT, 132, bytes(40))),
    "L2TP": ethernet(udp(CLIENT, CLIENT, 1701, bytes(6) + get("a"))),
    "its IP protocol": ethernet(ip(CLIENT, CLIENT, 253, get("a"))),
    "its EtherType": bytes(12) + b"\x88\xe5" + get("a"),
    "its MPLS": bytes(12) + b"\x88\x47\0\2\1\x40" + b"\xff" * 40,
    "its GTP-U tunnel": ethernet(SESSION.uplink(ethernet(get("a")))),
    "a subscriber's own tunnel": ethernet(SESSION.uplink(ip(CLIENT, CLIENT, 4, get("a")))),
}


def test_what_is_not_unwrapped_is_counted_by_reason():
    upkeep = [bytes(12) + b"\x08\x06" + bytes(28), ethernet(ip(CLIENT, CLIENT, 1, bytes(8)))]
    result = tacit("extract", "-", "--strict", stdin=packets.pcap(enumerate([*SHUT.values(), *upkeep])))
    assert all(f"skipped 1 packet: {reason}" in result.err for reason in SHUT)
    assert result.err.count("skipped") == len(SHUT)


@pytest.mark.parametrize("link", LINKS)
def test_link_types(link):
    frames = enumerate(LINKS[link] + packet for packet in [*SESSION.create(), get("a")])
    assert joins(tacit("extract", "-", "--strict", stdin=packets.pcap(frames, link))) == [("a", ONE)]


def test_a_request_seen_inside_and_outside_its_tunnel_counts_once():
    assert agents([SESSION.uplink(get("a")), get("a")]) == [AGENT]


def test_a_registration_needs_no_session():
    message = register(TWO, "QX-200-TB4 Qorex IMS 6.0")
    over_tcp = segments(register(TWO, "QX-200-TB4 Qorex IMS 6.0", call="2"), [100])
    sent = [udp(CLIENT, "192.0.2.9", 5060, message), udp("192.0.2.9", "192.0.2.10", 6060, message), *over_tcp]
    rows = extract(sent).rows
    assert [(row["imei"], row["user_agent"]) for row in rows] == [
        (TWO[:14] + "0", "QX-200-TB4 Qorex IMS 6.0")
    ] * 2


def test_a_registration_behind_a_hotspot_keeps_its_own_imei():
    sent = SESSION.uplink(udp(CLIENT, "192.0.2.9", 5060, register(TWO, "A IMS 6.0")))
    assert [(row["imei"], row["cell"]) for row in extract([*SESSION.create(), sent]).rows] == [
        (TWO[:14] + "0", "")
    ]


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_a_message_cut_at_any_byte_never_gives_another_imei(kind):
    session = kind(ONE, CLIENT)
    first, *rest = session.create()
    port = int.from_bytes(first[22:24], "big")
    sent = [udp(session.peer, session.gateway, port, first[28:size]) for size in range(32, len(first))]
    result = extract([*sent, *rest, get("a")])
    assert not result.rows and f"skipped {len(sent)} packets: malformed" in result.err


def test_malformed_packets_are_counted_by_reason():
    no_length = gtp_u(SESSION.gateway, SESSION.teid, get("x"), 0x04, b"\0\0\0\x85\0\0\0\0")
    sent = [*SESSION.create(), no_length, get("y")[:30], ip(CLIENT, CLIENT, 6, b"short"), no_length, get("a")]
    result = extract(sent)
    assert joins(result) == [("a", ONE)]
    assert "skipped 2 packets: malformed GTP-U header (first at packet 3 of standard input)" in result.err
    assert "1 packet: malformed IP header" in result.err and "1 packet: malformed TCP header" in result.err
    assert "standard input: packet 3: malformed GTP-U header" in extract(sent, "--strict", status=1).err


@pytest.mark.parametrize("table", ["flow", "fragment"])
def test_full_tables_evict_and_say_so(table):
    opening = {
        "flow": lambda number: tcp(CLIENT, HEAD[:40], source_port=2000 + number),
        "fragment": lambda number: fragments(get("x"), 64, number)[0],
    }[table]
    sent = [*SESSION.create(), *map(opening, range(1000)), *segments(HEAD, [30])]
    result = tacit("extract", "-", "--memory", "1M", stdin=capture(sent, step=100))
    assert len(result.rows) == 1 and "evicted" in result.err and f"the {table} table is full" in result.err
