"""Logs of a few rows, as people type them to try the command."""

import io
import tarfile

import pytest
from support import dalvik, imei, log_text, tacit

CHROME = "Mozilla/5.0 (Linux; Android 13; Zeta 7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/116.0 Mobile"
ROWS = [(imei("35123401", 1), dalvik("QX-200")), (imei("86987602", 2), CHROME)]


def lines(pattern, header=""):
    return header + "".join(pattern.format(*row) + "\n" for row in ROWS)


SPACED = {
    "bare": lines("{} {}"),
    "header": lines("{} {}", "imei agent\n"),
    "header of three words": lines("{} {}", "My test\nIMEI User Agent\n"),
    "aligned": lines("{}    {}", "#imei              user_agent\n"),
    "quoted": lines('{} "{}"'),
    "quoted, then a column": lines('{} "{}" 200'),
    "column after the agent": lines("{} {} example.net", "imei ua host\n"),
    "time first": lines("2026-01-31 12:00:00 {} {}"),
    "agent first": lines("{1} {0}"),
    "colon": lines("{}: {}"),
}


@pytest.mark.parametrize("name", SPACED)
@pytest.mark.parametrize("flags", [(), ("--delimiter", "space")])
def test_an_agent_keeps_its_spaces(name, flags):
    def agents(result):
        return [line for line in result.out.splitlines() if "|agent|" in line]

    clean = agents(tacit("map", "-", stdin=log_text(ROWS)))
    assert len(clean) == 2 and agents(tacit("map", "-", *flags, stdin=SPACED[name])) == clean


@pytest.mark.parametrize(
    "text",
    [
        lines("{}\t{}", "imei\t\t\tuser_agent\n"),
        lines("\u202d{}\u202c\u00a0\t{}"),
        lines("{}/01\t{}"),
        lines("{} / 01\t{}"),
    ],
)
def test_pasted_and_aligned(text):
    assert tacit("learn", "-", "--strict", stdin=text).out == tacit("learn", "-", stdin=log_text(ROWS)).out


@pytest.mark.parametrize(
    ("header", "identity", "status"),
    [
        (None, "123456789012345", "bogus"),
        (None, "490154203237518", "model"),
        (None, "000000000000000", "bogus"),
        (None, "004999010640000", "bogus"),
        (("tac", "agent"), "22222222", "bogus"),
        (("tac", "agent"), "22446688", "model"),
    ],
)
def test_made_up_identities(header, identity, status):
    result = tacit("learn", "-", stdin=log_text([(identity, dalvik("QX-200"))], header))
    assert result.by_tac[identity[:8]]["status"] == status


@pytest.mark.parametrize(
    ("header", "number"),
    [
        (None, "262011234567891"),
        (None, "001010000000001"),
        (None, "1767268800000000"),
        (None, "20260131235958"),
        (("tac", "agent"), "10485761"),
    ],
)
def test_other_numbers_need_a_flag(header, number):
    result = tacit("learn", "-", stdin=log_text([(number, dalvik("QX-200"))], header), status=1)
    assert "say --imei 1" in result.err and number not in result.err


def test_an_unknown_separator_is_named_as_the_cause():
    assert "--delimiter" in tacit("learn", "-", stdin=lines("{}~{}"), status=1).err
    assert "--delimiter" in tacit("learn", "-", stdin=lines("{}~{}", "imei~user_agent\n"), status=1).err


def test_other_kinds_of_file_are_named(tmp_path):
    (tmp_path / "log").write_text(log_text(ROWS * 20))
    tacit("learn", tmp_path / "log", "--db", tmp_path / "devices.db")
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.add(tmp_path / "log")
    for data, kind in [
        ((tmp_path / "devices.db").read_bytes(), "after --db"),
        (archive.getvalue(), "tar archive"),
        (b"PAR1\x15\x04", "Parquet"),
        (b'<?xml version="1.0"?>\n<rows/>\n', "XML"),
        (b"{\\rtf1 " + log_text(ROWS).encode(), "rich text"),
    ]:
        assert kind in tacit("learn", "-", stdin=data, status=1).err


def test_a_repository_and_its_output_may_lie_among_the_logs(tmp_path):
    (tmp_path / "monday").write_text(log_text(ROWS))
    for _ in range(2):
        result = tacit("learn", tmp_path, "--db", tmp_path / "devices.db")
        assert [row["records"] for row in result.rows] == ["1", "1"]


def test_a_date_and_a_time_of_day_in_two_columns(tmp_path):
    (night, _), (day, agent) = ROWS
    held = [
        ("10.0.0.1", "2026-01-31 00:00", "2026-01-31 06:00", night),
        ("10.0.0.1", "2026-01-31 06:00", "", day),
    ]
    (tmp_path / "held").write_text(log_text(held, ("address", "start", "end", "imei")))
    join = ("learn", "-", "--sessions", tmp_path / "held")
    row = ("2026-01-31", "12:30:05", "10.0.0.1", agent)
    assert list(tacit(*join, stdin=log_text([row], ("date", "time", "client", "ua"))).by_tac) == [day[:8]]
    undated = log_text([row], ("date", "duration", "client", "ua"))
    assert "time of day" in tacit(*join, stdin=undated, status=1).err

    tacit("learn", "-", "--db", tmp_path / "db", stdin=f"2026-01-31 12:30:05 {day} {agent}\n")
    assert "2026-01-31T12:30:05Z" in tacit("explain", "--db", tmp_path / "db", day).out


def test_an_agents_commas_are_no_separator():
    rows = [(ROWS[0][0], "PicApp/3.0 iPhone14,2; en_GB"), (ROWS[1][0], "PicApp/3.0 iPhone16,1; de_DE")]
    spaced = tacit("map", "-", stdin=log_text(rows, None, " "))
    assert spaced.out == tacit("map", "-", stdin=log_text(rows)).out
