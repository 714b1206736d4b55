"""Messages are framed wherever their segments are cut, and give hosts and radio types only when asked."""

import csv
import io
import json
import random
from dataclasses import replace

import packets
import pytest
from captures import AGENT, CLIENT, ONE, capture, extract, get, segments
from packets import client_hello, http, question, register, tcp, udp
from signalling import Gtpv1, Gtpv2, Pfcp, Radius
from support import needs_pcap, tacit

pytestmark = needs_pcap

SESSION = Gtpv2(ONE, CLIENT)
HOSTS = ("--hosts", "host")


def hosts(sent, *arguments):
    result = tacit("extract", "-", *arguments, stdin=capture(SESSION.create() + sent, step=10))
    return [row["host"] for row in result.rows], result.err


def sip(first_line, body=b"", length="Content-Length"):
    return f"{first_line}\r\nCall-ID: x\r\nUser-Agent: B/1\r\n{length}: {len(body)}\r\n\r\n".encode() + body


def sip_stream(name, decoy):
    body = register(ONE, "Decoy/1", "0", "decoy") if decoy else b"<reginfo>\0\1</reginfo>"
    return (
        b"\r\n\r\n"
        + sip("SIP/2.0 200 OK", b"v=0\r\n")
        + register(ONE, "A/1", f"{name}a", f"{name}a")
        + sip("NOTIFY sip:a@example.org SIP/2.0", body, "l")
        + b"\r\n"
        + register(ONE, "A/1", f"{name}b", f"{name}b")
    )


def http_stream(name, decoy):
    body = http("Decoy/1", "decoy") if decoy else b"a=1&b=2"
    chunks = b"%X;x=y\r\n%s\r\n3\r\nabc\r\n0\r\nDigest: 1\r\n\r\n" % (len(body), body)
    chunked = http("A/1", f"{name}a", "POST", "Content-Length: 3\r\nTransfer-Encoding: gzip, Chunked\r\n")
    return (
        chunked
        + chunks
        + b"\r\n"
        + http("A/1", f"{name}b", "PURGE", f"Content-Length: {len(body)}\r\n")
        + body
    )


def dns_stream(name, decoy):
    return b"".join(
        len(each).to_bytes(2, "big") + each for each in (question(f"{name}a"), question(f"{name}b"))
    )


STREAMS = {"sip": (sip_stream, 5060), "http": (http_stream, 80), "dns": (dns_stream, 53)}


@pytest.mark.parametrize(("make", "port"), STREAMS.values(), ids=STREAMS.keys())
def test_a_stream_cut_at_every_byte_and_at_random(make, port):
    chance, size = random.Random(1), len(make("0000", True))
    cuts = [[cut] for cut in range(1, size)] + [range(1, size)]
    cuts += [sorted(chance.sample(range(1, size), chance.randint(2, 12))) for _ in range(300)]
    sent = [
        each
        for number, places in enumerate(cuts)
        for each in segments(make(f"{number:04}", True), places, 2**32 - 200, 10000 + number, port)
    ]
    found, messages = hosts(sent, *HOSTS)
    assert found == [f"{number:04}{end}" for number in range(len(cuts)) for end in "ab"]
    assert "skipped" not in messages


@pytest.mark.parametrize(("make", "port"), STREAMS.values(), ids=STREAMS.keys())
def test_segments_that_are_repeated_or_overtake_each_other(make, port):
    chance, sent, size = random.Random(2), [], len(make("000", False))
    for number in range(500):
        parts = segments(
            make(f"{number:03}", False), sorted(chance.sample(range(1, size), 3)), 9, 10000 + number, port
        )
        sent += [parts[0], *chance.sample(parts[1:], 3), chance.choice(parts)]
    assert sorted(hosts(sent, *HOSTS)[0]) == [f"{number:03}{end}" for number in range(500) for end in "ab"]


def test_a_register_after_bytes_whose_start_was_missed():
    late = tcp(CLIENT, b"tuple></reginfo>" + register(ONE, "A/1", "1", "a"), port=5060)
    after_ping = udp(CLIENT, "192.0.2.9", 5060, b"\r\n\r\n" + register(ONE, "A/1", "2", "b"))
    assert hosts([late, after_ping])[0] == ["a", "b"]


@pytest.mark.parametrize("record_size", [16384, 37])
@pytest.mark.parametrize("order", [1, -1])
def test_a_client_hello_cut_at_every_byte(record_size, order):
    cuts = range(1, len(client_hello("h000.example", 150, 40, record_size)))
    sent = [
        each
        for cut in cuts
        for each in segments(
            client_hello(f"h{cut:03}.example", 150, 40, record_size), [cut], 7, 10000 + cut, 443
        )[::order]
    ]
    found, messages = hosts(sent, *HOSTS)
    assert found == [f"h{cut:03}.example" for cut in cuts] and "skipped" not in messages


def encrypted_traffic():
    hello = client_hello("tls.example", before=2000)
    return [
        *segments(hello, [1200], port=443) * 2,
        tcp(CLIENT, b"\x17\3\3\0\4abcd", 1000 + len(hello), port=443),
        *(udp(CLIENT, "192.0.2.53", 53, question("dns.example", kind=kind), 40001) for kind in (1, 28, 28)),
        udp("192.0.2.53", CLIENT, 40001, question("dns.example", flags=0x8180), 53),
        udp(CLIENT, "203.0.113.80", 443, b"\xc3\0\0\0\1" + bytes(1200), 40002),
        tcp(CLIENT, b"GET / HTTP/1.1\r\nHost: bare.example\r\n\r\n", source_port=40003),
        get("agent.example"),
    ]


def test_hosts_are_read_only_when_asked_for():
    assert hosts(encrypted_traffic())[0] == ["agent.example"]
    found, messages = hosts(encrypted_traffic(), *HOSTS)
    assert found == ["tls.example", "dns.example", "dns.example", "bare.example", "agent.example"]
    assert "skipped 1 QUIC Initial packet" in messages and "example" not in messages
    assert "give --hosts host" in extract([], "--hosts", "sni", status=2).err


def test_names_that_cannot_be_read_are_counted_and_never_shown():
    hellos = [client_hello(""), client_hello("se\tcret"), client_hello("secret.example", 90)[:-5]]
    sent = [tcp(CLIENT, each, source_port=40000 + place, port=443) for place, each in enumerate(hellos)]
    sent += [
        udp(CLIENT, "192.0.2.53", 53, each, 40009)
        for each in (question("."), question("secret.example")[:22])
    ]
    found, messages = hosts(sent, *HOSTS, "--strict")
    assert not found and "cret" not in messages and "joined 0 of 5" in messages
    assert "2 requests: its ClientHello or DNS question names no host" in messages
    assert "2 requests: its ClientHello or DNS question is malformed" in messages


@pytest.mark.parametrize(
    ("kind", "numbers"),
    [
        (Gtpv1, {2: "2G", 5: "3G", 3: "", 6: "4G", 10: ""}),
        (Gtpv2, {1: "3G", 8: "4G", 10: "5G", 3: ""}),
        (Radius, {6: "4G", 51: "5G", 3: "", 2: "2G"}),
        (Pfcp, {10: "5G"}),
    ],
)
def test_the_radio_type_is_the_last_that_signalling_told(kind, numbers):
    first, *later = (kind(ONE, CLIENT, radio=number) for number in numbers)
    sent = [*first.create(), get("first")]
    for session in later:
        sent += [*session.move(), *replace(session, radio=0).move(), get(str(session.radio))]
    assert [row["radio"] for row in extract(sent, "--radio", "radio").rows] == list(numbers.values())
    assert "radio" not in extract(sent).rows[0]


def test_learn_takes_hosts_and_radio_types_from_a_capture_as_from_its_extract():
    packed, flags = (
        capture(replace(SESSION, radio=6).create() + encrypted_traffic()),
        (*HOSTS, "--radio", "radio"),
    )
    learned = tacit("learn", "-", *flags, stdin=packed)
    assert "joined 5 of 5" in learned.err and "example" not in learned.err
    assert (
        learned.out
        == tacit("learn", "-", *flags, stdin=tacit("extract", "-", *flags, stdin=packed).bytes).out
    )


@pytest.mark.parametrize("listing", [(), ("--sessions",)])
def test_output_forms(listing):
    sent = [*SESSION.create(), get("a", agent=AGENT + ', "x"'), get("b")]
    rows = extract(sent, *listing).rows
    assert extract(sent, *listing, "--output", "tsv").rows == rows
    assert json.loads(extract(sent, *listing, "--output", "json").out) == rows
    assert list(csv.DictReader(io.StringIO(extract(sent, *listing, "--output", "csv").out))) == rows
    header, first, *_ = extract(sent, *listing, "--output", "table").out.splitlines()
    assert first[header.index("imei") :].startswith(ONE)
    assert extract([], *listing, "--output", "csv").out == ",".join(rows[0]) + "\n"
    assert json.loads(tacit("extract", "-", "--output", "json", stdin=packets.pcap([])).out) == []
