"""Hosts and radio types in sensors' logs, joined to sessions."""

import json

import pytest
from support import dalvik, imei, log_text, tacit

NOON = 1_767_268_800
CLIENT, TAC, HOST = "10.45.0.7", "35123401", "clinic.example.org"


def zeek(column, *values):
    rows = "".join(f"{NOON}.5\t{CLIENT}\t{value}\n" for value in values)
    return f"#separator \\x09\n#fields\tts\tid.orig_h\t{column}\n{rows}"


def events(*kinds):
    common = {"timestamp": "2026-01-01T13:00:00.000000+0100", "src_ip": CLIENT}
    return "".join(json.dumps({**common, "event_type": kind, kind: body}) + "\n" for kind, body in kinds)


EVENTS = events(
    ("flow", {"age": 1}),
    ("tls", {"sni": HOST}),
    ("quic", {"sni": HOST}),
    ("dns", {"type": "query", "rrname": HOST}),
    ("dns", {"type": "request", "queries": [{"rrname": HOST}]}),
    ("dns", {"type": "answer", "rrname": HOST}),
    ("http", {"hostname": HOST, "http_user_agent": dalvik("QX-200")}),
)
ZEEK_JSON = json.dumps({"ts": NOON, "id.orig_h": CLIENT, "server_name": HOST}) + "\n"


@pytest.fixture
def join(tmp_path):
    sessions = tmp_path / "sessions.tsv"
    sessions.write_text(log_text([(CLIENT, NOON - 9, "", imei(TAC, 1))], ("address", "start", "end", "imei")))

    def run(logs, *flags, status=0):
        (tmp_path / "logs").mkdir(exist_ok=True)
        for number, log in enumerate(logs):
            (tmp_path / "logs" / str(number)).write_text(log)
        result = tacit("learn", tmp_path / "logs", "--sessions", sessions, *flags, status=status)
        assert "clinic" not in result.err + result.out
        return result

    return run


@pytest.mark.parametrize(
    ("logs", "column", "count"),
    [
        ([zeek("server_name", HOST, "-")], "server_name", 2),
        ([zeek("query", HOST)], "query", 1),
        (
            [zeek("server_name", HOST), zeek("query", "a." + HOST), zeek("host", "b." + HOST), ZEEK_JSON],
            "host",
            4,
        ),
        ([EVENTS], "host", 5),
        ([EVENTS], "tls.sni", 2),
        ([EVENTS], "dns.rrname", 3),
    ],
)
def test_sensors_logs_give_hosts(logs, column, count, join):
    assert [(row["tac"], int(row["records"])) for row in join(logs, "--hosts", column).rows] == [(TAC, count)]


def test_a_log_of_hosts_points_to_the_flag(join):
    error = join([zeek("server_name", HOST)], status=1).err
    assert "--hosts" in error and "--agent" not in error


def test_a_row_taken_for_the_header_shows_no_host():
    log = log_text([(imei(TAC, n), HOST, dalvik("QX-200")) for n in range(3)], header=None)
    assert "clinic" not in tacit("learn", "-", "--header", "yes", "--hosts", "sni", stdin=log, status=2).err
    assert "clinic" not in tacit("learn", "-", "--header", "yes", "--hosts", 2, stdin=log).err


def test_the_summary_names_the_numbering_and_a_warning_the_unknown():
    log = log_text([(imei(TAC, 1), rat) for rat in (6, 10, 1, 77)], ("imei", "rat"))
    messages = tacit("learn", "-", "--radio", "rat", stdin=log).err
    assert "numbered as in GTPv2" in messages and "kept 1 row without a value: the radio type" in messages
