"""Public captures and a public web log, with tshark as the oracle."""

import re
import subprocess
from collections import Counter

import packets
import pytest
from captures import CLIENT, ONE, capture, get, segments
from network import Network
from signalling import Gtpv1, Gtpv2, Radius
from support import SHARED, needs_pcap, needs_shared, tacit

pytestmark = needs_pcap

IDENTITIES = ["gtp.ext_imeisv", "gtpv2.mei", "pfcp.user_id.imei", "radius.3GPP_IMEISV"]
RADIOS = [(Gtpv1, 2), (Gtpv2, 10), (Radius, 6)]


def tshark(path, fields, *arguments):
    """The values of each field, in order."""
    command = ["tshark", "-n", "-r", path, "-T", "fields", "-E", "aggregator=\1", *arguments]
    command += [word for field in fields for word in ("-e", field)]
    lines = subprocess.run(command, capture_output=True, check=True, text=True).stdout.split("\n")[:-1]
    columns = zip(*(line.split("\t") for line in lines), strict=True)
    return {
        field: [value for cell in column for value in cell.split("\1") if value]
        for field, column in zip(fields, columns, strict=True)
    }


def identities(path):
    return {row["imei"] for row in tacit("extract", "--sessions", "--all", path).rows} - {""}


@needs_shared
@pytest.mark.parametrize("path", sorted((SHARED / "real/captures").glob("*")), ids=lambda path: path.name)
def test_identities_and_agents_equal_tsharks(path):
    seen = tshark(path, [*IDENTITIES, "http.user_agent"])
    assert identities(path) == {value for field in IDENTITIES for value in seen[field]}
    agents = [row["user_agent"] for row in tacit("extract", "--all", path).rows]
    assert list(filter(None, agents)) == seen["http.user_agent"]


def assert_hosts_equal_tsharks(path):
    fields = ["tls.handshake.extensions_server_name", "dns.qry.name", "http.host"]
    # Neither a response nor the packet that an ICMP error quotes is a question.
    wanted = "frame.number == 1 or not (icmp or icmpv6 or dns.flags.response == 1 or mdns or ssdp)"
    seen = tshark(path, fields, "-o", "tcp.reassemble_out_of_order:TRUE", "-Y", wanted)
    rows = tacit("extract", "--all", "--hosts", "host", path).rows
    registered = {row["host"] for row in tacit("extract", "--all", path).rows} - set(seen["http.host"])
    assert {row["host"] for row in rows} - registered - {""} == {
        name for field in fields for name in seen[field]
    }


@needs_shared
@pytest.mark.parametrize("name", ["open5gs-*", "magma-*", "5g-*", "zeek-gtp1_*"])
def test_real_hosts_equal_tsharks(name):
    assert_hosts_equal_tsharks(next((SHARED / "real/captures").glob(name)))


def test_tshark_reads_hosts_and_radio_types_as_we_do(tmp_path):
    sessions = [
        kind(ONE, f"10.0.0.{9 + number}", control=number * 2, teid=number, radio=number)
        for kind, number in RADIOS
    ]
    sent = [
        packet for each in sessions for packet in [*each.create(), get(f"{each.radio}.example", each.ipv4)]
    ]
    sent += segments(packets.client_hello("late.example", 1500), [700, 1400], port=443)
    sent += segments(
        packets.client_hello("split.example", 99, 99, record_size=64), [3], source_port=40001, port=443
    )
    sent += [packets.udp(CLIENT, "192.0.2.53", 53, packets.question("_sip._udp.Example.org", kind=33), 40002)]
    path = tmp_path / "names.pcap"
    path.write_bytes(capture(sent))
    assert_hosts_equal_tsharks(path)
    fields = ["gtp.ext_rat_type", "gtpv2.rat_type", "radius.3GPP_RAT_Type"]
    assert list(tshark(path, fields).values()) == [[str(number)] for _, number in RADIOS]
    assert [row["radio"] for row in tacit("extract", path, "--radio", "radio").rows] == ["2G", "5G", "4G"]


@needs_shared
def test_a_real_request_joins_its_real_session():
    rows = tacit("extract", SHARED / "real/captures/open5gs-nonipsec_reg.pcapng").rows
    assert [(row["imei"][:8], row["cell"], row["host"]) for row in rows] == [
        ("86728703", "001-01-411", "connectivitycheck.gstatic.com")
    ]


def test_tshark_reads_the_simulated_network_as_we_do(tmp_path):
    network, path = Network(1, 24), tmp_path / "simulated.pcap"
    path.write_bytes(packets.pcap(network.frames(200)))
    fields = [*IDENTITIES, "http.host", "_ws.malformed"]
    seen = tshark(path, fields, "-o", "tcp.reassemble_out_of_order:TRUE")
    assert not seen["_ws.malformed"] and all(seen[field] for field in IDENTITIES)
    assert identities(path) == {value for field in IDENTITIES for value in seen[field]}
    rows = tacit("extract", path).rows
    assert set(seen["http.host"]) == {row["host"] for row in rows if "IMS" not in row["user_agent"]}


@needs_shared
def test_every_line_of_a_real_apache_log_is_read():
    path = SHARED / "real/apache-combined.log"
    agents = Counter(re.search(r'"([^"]*)"$', line)[1] for line in path.read_text().splitlines())
    clients = Counter(line.split()[0] for line in path.read_text().splitlines())
    by_client = tacit("learn", path, "--key", "client", "--strict")
    assert {row["tac"]: int(row["records"]) for row in by_client.rows} == clients
    by_agent = tacit("learn", path, "--key", "user_agent")
    wanted = {agent: count for agent, count in agents.items() if agent != "-" and len(agent) <= 256}
    assert {row["tac"]: int(row["records"]) for row in by_agent.rows} == wanted
