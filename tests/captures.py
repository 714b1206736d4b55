"""What the tests of captures share."""

import itertools

import packets
from network import START
from support import tacit

ONE, TWO = "3512340112345607", "8612340265432101"
CLIENT, CLIENT_6 = "10.0.0.1", "2001:db8:1:1::1"
AGENT = "Dalvik/2.1.0 (Linux; U; Android 14; QX-200 Build/AB1)"


def timed(sent, start=START, step=100_000):
    return [(start + step * place, packets.ethernet(packet)) for place, packet in enumerate(sent)]


def capture(sent, start=START, step=100_000, **settings):
    return packets.pcap(timed(sent, start, step), **settings)


def extract(sent, *arguments, status=0):
    return tacit("extract", "-", *arguments, stdin=capture(sent), status=status)


def extract_at(moments, *arguments):
    """Each moment is its second and its packets, which follow each other by a millisecond."""
    frames = [frame for second, sent in moments for frame in timed(sent, START + round(second * 10**6), 1000)]
    return tacit("extract", "-", *arguments, stdin=packets.pcap(frames))


def segments(data, cuts, sequence=1000, source_port=40000, port=80):
    edges = itertools.pairwise([0, *cuts, len(data)])
    return [packets.tcp(CLIENT, data[start:end], sequence + start, source_port, port) for start, end in edges]


def get(host, client=CLIENT, agent=AGENT):
    return packets.tcp(client, packets.http(agent, host))


def joins(result):
    """Each printed request's host and IMEI."""
    return [(row["host"], row["imei"]) for row in result.rows]
