"""What the tests of captures share."""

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


def get(host, client=CLIENT, agent=AGENT):
    return packets.tcp(client, packets.http(agent, host))


def joins(result):
    """Each printed request's host and IMEI."""
    return [(row["host"], row["imei"]) for row in result.rows]
