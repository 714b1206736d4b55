"""Captures as they arrive: in any container, compressed, cut, piped or live."""

import gzip
import select
import signal
import socket
import subprocess

import packets
import pytest
from captures import AGENT, CLIENT, ONE, TWO, capture, extract, get, joins, timed
from network import MODELS, START, Network
from signalling import Gtpv2
from support import TACIT, needs_pcap, tacit

pytestmark = needs_pcap

SENT = [*Gtpv2(ONE, CLIENT).create(), get("a"), get("b")]
BOTH = [("a", ONE), ("b", ONE)]


def pcapng(order="<"):
    """Two interfaces with different link types, as mergecap writes."""
    frames = [(time, place % 2, frame[14 * (place % 2) :]) for place, (time, frame) in enumerate(timed(SENT))]
    return packets.pcapng(frames, [packets.ETHERNET, packets.RAW], order)


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


def joined_with_cat(**settings):
    later = packets.pcap([(START + 200_000, SENT[2]), (START + 300_000, SENT[3])], packets.RAW, **settings)
    return capture(SENT[:2], **settings) + later


CONTAINERS = {
    "pcap": lambda: capture(SENT),
    "big-endian": lambda: capture(SENT, order=">"),
    "nanoseconds": lambda: capture(SENT, nano=True),
    "pcapng": pcapng,
    "big-endian pcapng": lambda: pcapng(">"),
    "gzip": lambda: gzip.compress(capture(SENT)),
    "zstd": lambda: zstd(pcapng()),
    "cat": joined_with_cat,
    "big-endian cat": lambda: joined_with_cat(order=">", nano=True),
}


@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS.keys())
def test_containers_are_told_by_content(make, tmp_path):
    (tmp_path / "data.txt").write_bytes(make())
    result = tacit("extract", tmp_path / "data.txt", "--strict")
    assert result.out == (
        "time\timei\tcell\thost\tuser_agent\n"
        f"2026-01-01T00:00:00.200000Z\t{ONE}\t001-01-7\ta\t{AGENT}\n"
        f"2026-01-01T00:00:00.300000Z\t{ONE}\t001-01-7\tb\t{AGENT}\n"
    )
    assert tacit("extract", "-", stdin=make()).out == result.out


@pytest.mark.parametrize("whole", [capture(SENT), pcapng()], ids=["pcap", "pcapng"])
@pytest.mark.parametrize("missing", [1, 100, len(SENT[-1]) + 20])
def test_a_capture_cut_mid_packet_gives_what_came_before(whole, missing):
    result = tacit("extract", "-", stdin=whole[:-missing])
    assert joins(result) == BOTH[:1] and "cut short" in result.err and "packet 4" in result.err
    assert "cut short" in tacit("extract", "-", "--strict", stdin=whole[:-missing], status=1).err
    assert tacit("learn", "-", stdin=whole[:-missing]).rows[0]["records"] == "1"


def test_a_cut_archive_gives_what_came_before():
    packed = gzip.compress(packets.pcap(Network(1, 10).frames(200)))
    whole, cut = (tacit("extract", "-", stdin=data) for data in (packed, packed[: len(packed) // 2]))
    assert len(cut.rows) > len(whole.rows) // 3 and whole.out.startswith(cut.out) and "cut short" in cut.err


def test_damage_is_an_error_after_what_came_before():
    result = tacit("extract", "-", stdin=capture(SENT) + b"\xff" * 64, status=1)
    assert joins(result) == BOTH and "packet 5: the capture is damaged" in result.err


def test_what_is_no_capture(tmp_path):
    assert "not a pcap or pcapng capture" in tacit("extract", "-", stdin="imei\tagent\n", status=1).err
    assert "empty" in tacit("extract", "-", status=1).err
    assert "no input" in tacit("extract", status=2).err
    assert "--filter is for --interface" in extract(SENT, "--filter", "udp", status=2).err
    assert "link type" in tacit("extract", "-", stdin=capture(SENT, link=105)).err
    (tmp_path / "1.pcap").write_bytes(capture(SENT))
    (tmp_path / "2.pcap").touch()
    assert joins(tacit("extract", tmp_path)) == BOTH


def test_a_capture_without_signalling_says_what_is_missing():
    error = tacit("learn", "-", stdin=capture([get("a")]), status=1).err
    assert "must hold GTP-C" in error and "no request could be joined" in error and CLIENT not in error


def test_learn_reads_captures_as_it_reads_their_extract(tmp_path):
    frames = list(Network(1, 50).frames(600))
    for part in range(3):
        size = len(frames) // 3 + 1
        (tmp_path / f"{part}.gz").write_bytes(gzip.compress(packets.pcap(frames[part * size :][:size])))
    learned = tacit("learn", tmp_path, "--threads", "4")
    assert [row["model"] for row in learned.rows] == list(MODELS)
    assert learned.out == tacit("learn", "-", stdin=tacit("extract", tmp_path).bytes).out


@pytest.mark.parametrize("agent", ['"A/1', 'A/1 (8" B)', "A/1, B/2; C|D", "#A/1", '{"a": 1}'])
def test_an_agent_never_changes_how_learn_reads_the_lines(agent):
    sent = [*SENT[:2], *(get(f"h{number}", agent=agent) for number in range(3))]
    result = tacit("learn", "-", "--key", "user_agent", "--strict", stdin=capture(sent))
    assert [(row["tac"], row["records"]) for row in result.rows] == [(agent, "3")]


def test_learn_knows_ims_agents():
    agents = {
        ONE: "QX-200-TB4 Qorex IMS 6.0",
        TWO: "PRD-IR92/12 term-Qorex/QX-300-AB1.240105 device-type/smart-phone",
    }
    sent = [
        packets.udp(
            CLIENT, "192.0.2.9", packets.SIP, packets.register(f"{imei[:8]}{serial:06}", agent, f"{serial}")
        )
        for imei, agent in agents.items()
        for serial in range(20)
    ]
    assert [row["model"] for row in tacit("learn", "-", stdin=capture(sent)).rows] == ["QX-200", "QX-300"]


def read_line(process):
    assert select.select([process.stdout], [], [], 30)[0], "no line came"
    return process.stdout.readline().decode()


def start(*arguments):
    pipe = subprocess.PIPE
    return subprocess.Popen([TACIT, "extract", *arguments], stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)


@pytest.mark.parametrize("data", [capture(SENT), pcapng()], ids=["pcap", "pcapng"])
def test_lines_come_while_the_pipe_is_open(data):
    with start("-") as process:
        process.stdin.write(data)
        assert [read_line(process).split("\t")[3] for _ in range(3)] == ["host", "a", "b"]


def test_a_live_interface():
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        address = own.getsockname()
        with start("--interface", "lo", "--filter", f"udp port {address[1]}") as process:
            try:
                if not read_line(process):
                    assert b"no permission" in process.stderr.read()
                    pytest.skip("capturing needs CAP_NET_RAW")
                own.sendto(packets.register(ONE, "A IMS 6.0"), address)
                assert read_line(process).endswith(f"\t{ONE[:14]}0\t\tims.example.org\tA IMS 6.0\n")
            finally:
                process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0 and b"joined 1 of 1 request" in process.stderr.read()
