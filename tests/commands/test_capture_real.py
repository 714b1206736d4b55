"""Public captures and a public web log, with tshark as the oracle."""

import re
import subprocess
from collections import Counter

import packets
import pytest
from network import Network
from support import SHARED, needs_shared, tacit

IDENTITIES = ["gtp.ext_imeisv", "gtpv2.mei", "pfcp.user_id.imei", "radius.3GPP_IMEISV"]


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
