"""Web servers' and proxies' logs as they are really written: extra fields, proxies, JSON, and times."""

import json
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from support import SHARED, dalvik, imei, log_text, needs_shared, tacit

NOON = 1_767_268_800  # 2026-01-01T12:00:00Z
FIRST, NEXT, OTHER = "35123401", "86770012", "35999901"
CLIENT, NEIGHBOUR, PROXY = "10.45.0.7", "10.45.0.8", "192.0.2.7"
AGENT = dalvik("QX-200")
SESSIONS = [
    (CLIENT, NOON - 1000, NOON - 300, imei(FIRST, 1)),
    (CLIENT, NOON - 300, NOON + 1000, imei(NEXT, 1)),
    (NEIGHBOUR, NOON - 1000, NOON + 1000, imei(OTHER, 1)),
    ("2001:db8:1:1::/64", NOON - 1000, NOON + 1000, imei(FIRST, 2)),
]


def records(result):
    return {row["tac"]: int(row["records"]) for row in result.rows}


@pytest.fixture
def join(tmp_path):
    sessions = tmp_path / "sessions.tsv"
    sessions.write_text(log_text(SESSIONS, ("address", "start", "end", "imei")))
    return lambda log, *flags, status=0: tacit(
        "learn", "-", "--sessions", sessions, *flags, stdin=log, status=status
    )


def combined(more="", client=CLIENT, size=5):
    return f'{client} - - [01/Jan/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 {size} "-" "{AGENT}"{more}\n'


def w3c(taken, software="Microsoft Internet Information Services 10.0"):
    fields = "#Fields: date time c-ip cs(User-Agent) time-taken"
    return (
        f"#Software: {software}\n{fields}\n2026-01-01 12:00:00 {CLIENT} {AGENT.replace(' ', '+')} {taken}\n"
    )


def squid(taken):
    head = (
        f"{NOON}.120 {taken:6} {CLIENT} TCP_MISS/200 5 GET http://a.example/ - HIER_DIRECT/{PROXY} text/html"
    )
    return f"{head} [Host: a.example\\r\\nUser-Agent: {AGENT}\\r\\n] [HTTP/1.1 200 OK\\r\\n\\r]\n"


def line(**members):
    return json.dumps(members) + "\n"


def caddy(taken=0.01, client=CLIENT, **headers):
    listed = {name.replace("_", "-"): [value] for name, value in {"User_Agent": AGENT, **headers}.items()}
    return line(ts=NOON + 0.25, request={"remote_ip": client, "headers": listed}, duration=taken)


@pytest.mark.parametrize(
    "more",
    [' "{}"', " {}", ' "-" 0.004 imei={}', ' rt=0.1 x_imei="{}" cell=7', ' "a \\"b\\" c" "{}" "d"', "\t{}"],
)
def test_fields_after_the_agent_are_columns(more):
    result = tacit(
        "learn", "-", "--strict", stdin="".join(combined(more.format(imei(FIRST, n))) for n in range(6))
    )
    assert [(row["tac"], row["model"], row["handsets"]) for row in result.rows] == [(FIRST, "QX-200", "6")]


def test_a_named_field_may_move_or_be_missing():
    log = combined(" a=1 cell=7") + combined(" cell=8 a=1") + combined(" a=2")
    assert records(tacit("learn", "-", "--key", "cell", stdin=log)) == {"7": 1, "8": 1}
    assert records(tacit("learn", "-", "--key", 9, stdin=log)) == {"1": 2, "2": 1}


BEHIND_A_PROXY = {
    "list first": combined(client=f"{CLIENT}, {NEIGHBOUR}"),
    "tight list": combined(client=f"{CLIENT},{PROXY}"),
    "after the agent": combined(f' "{CLIENT}, {NEIGHBOUR}"', PROXY),
    "by name": combined(f' xff="{CLIENT}"', PROXY),
    "after an empty one": combined(' 7 "-"', PROXY) + combined(f' 7 "{CLIENT}"', PROXY),
    "no proxy": combined(' "-"'),
    "claimed by a handset": combined(f' "{NEIGHBOUR}"'),
    "caddy": caddy(client=PROXY, X_Forwarded_For=f"{CLIENT}, {PROXY}"),
    "rfc 7239": caddy(client=PROXY, Forwarded=f'proto=http;for="{CLIENT}:4711", for={PROXY}'),
    "two headers": line(ts=NOON, x_forwarded_for=[CLIENT, PROXY], user_agent=AGENT),
    "table": log_text([(NOON, f"{CLIENT}, {PROXY}", AGENT)], ("time", "client", "user_agent")),
}


@pytest.mark.parametrize("log", BEHIND_A_PROXY.values(), ids=BEHIND_A_PROXY.keys())
def test_the_client_behind_a_proxy(log, join):
    assert records(join(log, "--strict")) == {NEXT: 1}


def test_a_flag_names_the_address(join):
    log = line(ts=NOON, hop={"near": CLIENT, "far": "[2001:db8:1:1::9]:443"}, user_agent=AGENT)
    assert "--address" in join(log, status=1).err
    assert records(join(log, "--address", "hop.near")) == {NEXT: 1}
    assert records(join(log, "--address", "hop.far")) == {FIRST: 1}


LONG_REQUESTS = {
    "iis": lambda seconds: w3c(seconds * 1000),
    "w3c in seconds": lambda seconds: w3c(f"{seconds}.000", "a CDN"),
    "w3c of no known maker": lambda seconds: w3c(seconds * 1000 // 10 ** (2 * (seconds < 9)), "a proxy"),
    "squid": lambda seconds: squid(seconds * 1000),
    "nginx": lambda seconds: combined(f' "-" {seconds}.000'),
    "nginx by name": lambda seconds: combined(f' rt={seconds}.000 uct="0.001"'),
    "nginx json": lambda seconds: line(
        msec=NOON, remote_addr=CLIENT, request_time=f"{seconds}.000", ua=AGENT
    ),
    "caddy": caddy,
    "traefik": lambda seconds: line(time=NOON, ClientHost=CLIENT, StartUTC=NOON - seconds, ua=AGENT),
}


@pytest.mark.parametrize("write", LONG_REQUESTS.values(), ids=LONG_REQUESTS.keys())
def test_a_request_is_joined_by_its_start(write, join):
    assert records(join(write(900))) == {FIRST: 1}
    assert records(join(write(2))) == {NEXT: 1}
    assert records(join(write(900), "--duration", "none")) == {NEXT: 1}


def test_logs_that_are_stamped_at_the_start_are_left_alone(join):
    zeek = (
        f"#separator \\x09\n#fields\tts\tid.orig_h\tduration\tuser_agent\n{NOON}\t{CLIENT}\t900.5\t{AGENT}\n"
    )
    for log in (zeek, combined(" 900"), combined(" request_time=900")):
        assert records(join(log)) == {NEXT: 1}
    assert records(join(zeek, "--duration", "duration")) == {FIRST: 1}


def test_a_duration_of_unknown_unit_is_not_guessed(join):
    assert "--duration-unit" in join(w3c(900, "a proxy"), status=1).err
    assert records(join(w3c(900, "a proxy"), "--duration-unit", "s")) == {FIRST: 1}
    assert records(join(w3c(900, "a proxy"), "--duration-unit", "ms")) == {NEXT: 1}


def test_the_day_may_stand_only_in_the_date_directive(join):
    fields = "#Fields:  time   c-ip  cs(User-Agent)\n"
    row = "{}   " + CLIENT + "  A/1.0\n"
    log = "#Date: 31-Dec-2025 23:00:00\n" + fields + row.format("23:30:00") + "#Date: 2026-01-01 00:00:00\n"
    result = join(log + row.format("11:50:00") + row.format("12:00:00"))
    assert records(result) == {FIRST: 1, NEXT: 1} and "skipped 1 row: no session" in result.err
    assert "lacks a date" in join(fields + row.format("12:00:00"), status=1).err


def test_an_error_suggests_no_flag_that_cannot_help(join):
    for log in (combined(size=35123401) + combined() * 3, caddy(), w3c(5), squid(5)):
        error = tacit("learn", "-", stdin=log, status=1).err
        assert "--sessions" in error and "--imei" not in error
    common = combined().split(' "-"')[0] + "\n"
    error = join(common, status=1).err
    assert "no User-Agents" in error and "--agent" not in error


ROWS = [{"device": {"imei": [imei(FIRST, n)]}, "user_agent": dalvik("Zeta [4], {5}")} for n in range(3000)]
DOCUMENTS = {
    "one line": json.dumps(ROWS * 4),
    "indented": "\ufeff" + json.dumps(ROWS * 4, indent=2).replace("\n", "\r\n"),
    "an object a line": "[\n" + ",\n".join(map(json.dumps, ROWS * 4)) + "\n]\n",
    "end to end": "".join(json.dumps(row, indent=1) for row in ROWS * 4),
    "joined arrays": (json.dumps(ROWS) + "\n") * 4,
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_json_that_is_not_one_object_a_line(name, tmp_path):
    (tmp_path / "log").write_text(DOCUMENTS[name])
    wanted = tacit("learn", "-", stdin="".join(json.dumps(row) + "\n" for row in ROWS * 4))
    assert records(wanted) == {FIRST: 12000}
    assert tacit("learn", tmp_path / "log", "--strict").out == wanted.out


def test_a_wrapped_json_array_is_named():
    assert (
        "wrapped in column 2 (data)"
        in tacit("learn", "-", stdin=json.dumps({"page": 1, "data": ROWS[:5]}), status=1).err
    )


def test_a_cut_json_array_is_an_error():
    assert "JSON" in tacit("learn", "-", stdin=json.dumps(ROWS)[:-30], status=1).err


def test_escapes_of_servers_and_databases():
    nginx = '{"ua":"A/1.0 \\x22b\\x22 \\xC3\\xA9 \\\\x41"}\n'
    assert list(records(tacit("learn", "-", "--key", "ua", stdin=nginx * 3))) == ['A/1.0 "b" é \\x41']
    for hive in ('"{}","A/1.0 (iPhone14\\,5; \\"b\\")"\n', '{},A/1.0 (iPhone14\\,5; \\"b\\")\n'):
        log = "".join(hive.format(imei(FIRST, n)) for n in range(4))
        assert records(tacit("learn", "-", "--key", 2, stdin=log)) == {'A/1.0 (iPhone14,5; "b")': 4}


def test_zstd_with_a_long_window():
    log = log_text([(imei(FIRST, 1), AGENT)]).encode()
    packed = subprocess.run(["zstd", "--long=30"], input=log, capture_output=True, check=True).stdout
    assert records(tacit("learn", "-", stdin=packed)) == {FIRST: 1}


def load_times(times, path):
    log = log_text([(each, imei(FIRST, 1), AGENT) for each in times], ("time", "imei", "user_agent"))
    warnings = tacit("learn", "-", "--db", path, "--quiet", stdin=log).err
    with closing(sqlite3.connect(path)) as repository:
        return warnings, repository.execute("SELECT first_seen, last_seen FROM devices").fetchone()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [("01/02/2026 10:00", "ambiguous"), ("5", "before 2000"), (int(time.time()) * 3, "ahead")],
)
def test_a_bad_time_warns_and_is_not_stored(bad, cause, tmp_path):
    quiet, wanted = load_times([NOON, NOON + 9, "", "-"], tmp_path / "good.db")
    warnings, seen = load_times([NOON, NOON + 9, bad, NOON], tmp_path / "mixed.db")
    assert not quiet and cause in warnings and "line 4" in warnings and seen == wanted
    warnings, seen = load_times([bad] * 3, tmp_path / "bad.db")
    assert cause in warnings and seen == (None, None)


@needs_shared
def test_the_reported_logs():
    folder = SHARED / "cases/logs"
    for log in set(folder.iterdir()) - {folder / "sessions.csv"}:
        rows = tacit("learn", log, "--sessions", folder / "sessions.csv", "--strict").rows
        wanted = ["iPhone14,5"] if log.name == "backslash.csv" else ["SM-A155F", "Redmi Note 9 Pro"]
        assert [(row["model"], row["records"]) for row in rows] == [(each, "6") for each in wanted], log.name
