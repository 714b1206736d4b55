"""Zeek, Suricata, combined and W3C logs, joined to sessions or grouped by a key."""

import gzip
import json
import random
import time

import pytest
from captures import CLIENT, CLIENT_6, ONE, TWO, capture
from signalling import PROTOCOLS
from support import dalvik, needs_pcap, tacit

NOON = 1_767_268_800  # 2026-01-01T12:00:00Z
A, B = ONE[:8], TWO[:8]


def clock(second, pattern="%Y-%m-%dT%H:%M:%SZ"):
    return time.strftime(pattern, time.gmtime(second))


def zeek(rows):
    lines = [
        "#separator \\x09",
        "#unset_field\t-",
        "#fields\tts\tid.orig_h\tid.resp_h\tuser_agent\tuid",
        "#types\tx",
    ]
    for second, client, agent in rows:
        lines.append(f"{second:.6f}\t{client}\t203.0.113.80\t" + agent.replace('"', "\\x22") + "\t-")
    return "\n".join([*lines, "#close\t2026-01-01-13-00-00\n"])


def zeek_json(rows):
    opening = {"ts": NOON, "id.orig_h": CLIENT, "trans_depth": 1}
    objects = [
        {**opening, "ts": second, "id.orig_h": client, "user_agent": agent} for second, client, agent in rows
    ]
    return "".join(json.dumps(each) + "\n" for each in objects)


def suricata(rows):
    objects = [{"timestamp": clock(NOON), "event_type": "stats", "stats": {"uptime": 1}}]
    for second, client, agent in rows:
        common = {"timestamp": clock(second + 3600, "%Y-%m-%dT%H:%M:%S.000000+0100"), "src_ip": client}
        for event in ("http", "fileinfo"):
            objects.append({**common, "event_type": event, "http": {"http_user_agent": agent}})
    return "".join(json.dumps(each).replace("/", "\\/") + "\n" for each in objects)


def combined(quote, ending=""):
    def line(second, client, agent):
        when, escaped = clock(second - 18000, "%d/%b/%Y:%H:%M:%S -0500"), agent.replace('"', quote)
        return f'{client} - - [{when}] "GET /?a=1 HTTP/1.1" 200 5 "-" "{escaped}"{ending}\n'

    return lambda rows: "".join(line(*row) for row in rows)


def w3c(rows):
    lines = ["#Software: IIS", "#Fields: date time s-ip c-ip cs(User-Agent) sc-status"]
    for second, client, agent in rows:
        lines.append(
            f"{clock(second, '%Y-%m-%d %H:%M:%S')} 203.0.113.80 {client} {agent.replace(' ', '+')} 200"
        )
    return "\r\n".join([*lines, ""])


FORMATS = {
    "zeek": (zeek, "id.orig_h", "user_agent"),
    "zeek json": (zeek_json, "id.orig_h", "user_agent"),
    "suricata": (suricata, "src_ip", "http.http_user_agent"),
    "apache": (combined('\\"'), "client", "user_agent"),
    "nginx": (combined("\\x22", ' "-"'), "client", "user_agent"),
    "squid": (combined('"', " TCP_MISS:HIER_DIRECT"), "client", "user_agent"),
    "w3c": (w3c, "c-ip", "cs(User-Agent)"),
}
every_format = pytest.mark.parametrize(("write", "client", "agent"), FORMATS.values(), ids=FORMATS.keys())
ROWS = [
    (NOON + 10, CLIENT, dalvik("Zeta Note 4")),
    (NOON + 20, "2001:db8:1:1:abcd::9", dalvik("Zeta Note 4")),
    (NOON + 70, CLIENT, dalvik('Slate 8"')),
    (NOON - 10, CLIENT, dalvik("Early")),
    (NOON + 10, "10.9.9.9", dalvik("Stranger")),
]
TABLE = [
    ("address", "start", "end", "imei"),
    (CLIENT, clock(NOON), clock(NOON + 60), ONE),
    ("2001:db8:1:1::/64", clock(NOON), clock(NOON + 60), ONE),
    (CLIENT, clock(NOON + 60), "", TWO),
]


def table(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def join(tmp_path):
    def run(log, sessions=None, status=0):
        sessions = table(TABLE) if sessions is None else sessions
        (tmp_path / "sessions").write_bytes(sessions.encode() if isinstance(sessions, str) else sessions)
        return tacit("learn", "-", "--sessions", tmp_path / "sessions", stdin=log, status=status)

    return run


def records(result):
    return {row["tac"]: int(row["records"]) for row in result.rows}


@every_format
def test_a_log_joins_by_address_and_time(write, client, agent, join):
    result = join(write(ROWS))
    assert records(result) == {A: 2, B: 1}
    assert "skipped 2 rows: no session held the address at that time" in result.err


@every_format
def test_models_come_through_a_formats_escapes(write, client, agent, join):
    assert [row["model"] for row in join(write(ROWS * 5)).rows] == ["Zeta Note 4", 'Slate 8"']


@every_format
def test_a_key_needs_no_sessions(write, client, agent):
    assert records(tacit("learn", "-", "--key", client, "--strict", stdin=write(ROWS)))[CLIENT] == 3
    assert set(records(tacit("learn", "-", "--key", agent, stdin=write(ROWS)))) == {row[2] for row in ROWS}


@every_format
def test_without_either_the_error_says_what_is_missing(write, client, agent):
    error = tacit("learn", "-", stdin=write(ROWS), status=1).err
    assert "no IMEI" in error and "--sessions" in error and "--key" in error


def test_only_w3c_has_plus_for_a_space():
    for write in (zeek, combined('"')):
        assert list(
            records(tacit("learn", "-", "--key", "user_agent", stdin=write([(NOON, CLIENT, "4+")])))
        ) == ["4+"]


@pytest.mark.parametrize("copies", [1, 3000])
def test_columns_are_mapped_again_at_each_header(copies, join):
    other_zeek = f"#separator \\x09\n#fields\tuser_agent\tid.orig_h\tts\nA/1\t{CLIENT}\t{NOON + 70}\n"
    other_w3c = f"#Fields: cs(User-Agent) c-ip date time\nA/1 {CLIENT} 2026-01-01 12:01:10\n"
    for write, other in ((zeek, other_zeek), (w3c, other_w3c)):
        log = write([]) + write(ROWS[:1] * copies) + other + write(ROWS[:1])
        result = join(log)
        assert records(result) == {A: copies + 1, B: 1} and "(0 skipped" in result.err


def test_an_agent_that_first_appears_late(join):
    quiet_zeek = json.dumps({"ts": NOON + 1, "id.orig_h": CLIENT, "trans_depth": 1}) + "\n"
    assert records(join(quiet_zeek * 9000 + zeek_json(ROWS)))[B] == 1
    assert records(join(suricata([]) * 9000 + suricata(ROWS))) == {A: 2, B: 1}


def test_bad_lines_have_their_reasons(join):
    good = combined('"')(ROWS[:1])
    result = join(
        good * 3 + good[:-20] + "\nnoise\n" + good.replace(CLIENT, "host.example") + good.replace("Jan", "x")
    )
    assert records(result) == {A: 3}
    for reason in (
        "ends before its User-Agent",
        "not a line of a combined",
        "not an IP address",
        "the time is",
    ):
        assert reason in result.err


SPELLINGS = {
    "tabs": table(TABLE, "\t"),
    "no header": table(TABLE[1:]),
    "gzip": gzip.compress(table(TABLE).encode()),
    "spreadsheet": (
        "Sessions\n\n" + table([("IP Address", "Start Time", "End Time", "IMEI"), *TABLE[1:]], ";")
    )
    .replace("\n", "\r\n")
    .encode("utf-16"),
    "radacct": table(
        [
            (
                "imeisv",
                "acctstarttime",
                "acctstoptime",
                "nasipaddress",
                "framedipaddress",
                "framedipv6prefix",
            ),
            (ONE, NOON, "NULL", "192.0.2.1", CLIENT, "2001:db8:1:1::/64"),
            (TWO, NOON + 60, "NULL", "192.0.2.1", CLIENT, ""),
        ]
    ),
    "json": "".join(json.dumps(dict(zip(TABLE[0], row, strict=True))) + "\n" for row in TABLE[1:]),
    "no ends": table((row[0], row[1], row[3], 512 if row[1] != "start" else "bytes") for row in TABLE),
    "zero for no end": table((*row[:2], row[2] or 0, row[3]) for row in TABLE),
}


@pytest.mark.parametrize("sessions", SPELLINGS.values(), ids=SPELLINGS.keys())
def test_session_tables_as_people_save_them(sessions, join):
    assert records(join(zeek(ROWS), sessions)) == {A: 2, B: 1}


@pytest.mark.parametrize(
    ("sessions", "cause"),
    [
        (table(row[1:] for row in TABLE), "each session's address"),
        (table(row[:3] for row in TABLE), "each session's IMEI"),
        (table([("address", "start", "released", "imei"), *TABLE[1:]]), "each session's start and end"),
        (table([TABLE[0], (CLIENT, "01/02/2026 12:00", "", ONE)]), "neither year-first nor seconds"),
        (table([TABLE[0], (CLIENT, NOON, "", "3.51234E+14")]), "spreadsheet"),
        (table([("address", "start", "duration", "imei"), (CLIENT, NOON, 5, ONE)]), "start and end"),
        (table([TABLE[0], (CLIENT, NOON + 3600, "", ONE)]), "same time zone"),
        (table([TABLE[0], (CLIENT, 46023.5, 46023.6, ONE)]), "dates as numbers"),
        ("", "empty"),
    ],
)
def test_unusable_session_tables(sessions, cause, join):
    assert cause in join(zeek(ROWS), sessions, status=1).err


@pytest.mark.parametrize("kind", PROTOCOLS)
@needs_pcap
def test_sessions_from_a_capture_or_its_table(kind, join):
    one, two = kind(ONE, CLIENT, CLIENT_6), kind(TWO, CLIENT)
    packets = capture(one.create(), NOON * 10**6) + capture(two.create(), (NOON + 60) * 10**6)
    for sessions in (packets, tacit("extract", "--sessions", "-", stdin=packets).bytes):
        assert records(join(zeek(ROWS), sessions)) == {A: 2, B: 1}


@needs_pcap
def test_overlapping_pools_are_ambiguous(join):
    one, two = PROTOCOLS[3](ONE, CLIENT), PROTOCOLS[3](TWO, CLIENT, control=9, apn="work")
    packets = capture(one.create(), NOON * 10**6) + capture(two.create(), (NOON + 60) * 10**6)
    for sessions in (packets, tacit("extract", "--sessions", "-", stdin=packets).bytes):
        result = join(zeek(ROWS), sessions)
        assert records(result) == {A: 1} and "skipped 1 row: the address is ambiguous" in result.err


@pytest.mark.parametrize(
    "faulty", [(NOON + 60, "soon", TWO), (NOON + 60, NOON, TWO), (NOON + 60, "", "unknown")]
)
def test_a_faulty_session_still_ends_the_one_before(faulty, join):
    assert records(join(zeek(ROWS), table([TABLE[0], (CLIENT, NOON, "", ONE), (CLIENT, *faulty)]))) == {A: 1}


def test_a_flow_id_is_no_imei():
    log = suricata(ROWS).replace('"src_ip"', f'"flow_id": {ONE}, "src_ip"')
    assert "no IMEI" in tacit("learn", "-", stdin=log, status=1).err


def test_a_whole_second_in_which_the_address_changed_hands_is_ambiguous(join):
    sessions = table([TABLE[0], (CLIENT, NOON, NOON + 5.4, ONE), (CLIENT, NOON + 5.6, NOON + 9, TWO)])
    rows = [(NOON + second, CLIENT, "A/1") for second in (4, 5, 5.2, 5.5, 5.7, 6)]
    assert records(join(zeek(rows), sessions)) == {A: 2, B: 2}


@pytest.mark.parametrize("seed", range(3))
def test_joins_equal_a_plain_search(seed, join):
    chance = random.Random(seed)
    holds = []
    for _ in range(300):
        start = NOON + chance.randrange(1000)
        holds.append(
            (
                f"10.0.0.{chance.randrange(9)}",
                start,
                start + chance.randrange(80),
                chance.choice([ONE, TWO, ""]),
            )
        )
    rows = [(NOON + chance.randrange(1100), f"10.0.0.{chance.randrange(10)}", "A/1") for _ in range(2000)]
    holders = [
        {imei for at, start, end, imei in holds if at == client and start <= now < end}
        for now, client, _ in rows
    ]
    wanted = {A: holders.count({ONE}), B: holders.count({TWO})}
    assert records(join(zeek(rows), table([TABLE[0], *holds]))) == wanted
