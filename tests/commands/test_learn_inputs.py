"""Every way of saving a log gives the answers of the clean one."""

import csv
import gzip
import io
import json
import subprocess

import pytest
from logs import MODELS, small_rows
from support import dalvik, imei, log_text, tacit

ROWS = small_rows()
CLEAN = log_text(ROWS)


@pytest.fixture(scope="module")
def expected():
    result = tacit("learn", "-", stdin=CLEAN)
    assert {tac: row["model"] for tac, row in result.by_tac.items()} == MODELS
    assert {(row["handsets"], row["records"]) for row in result.rows} == {("4", "12")}
    return result.out


def quoted(delimiter, quoting=csv.QUOTE_MINIMAL, rows=ROWS, header=("imei", "user_agent")):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([header, *rows])
    return text.getvalue()


def zstd(data):
    return subprocess.run(["zstd", "-q"], input=data, capture_output=True, check=True).stdout


def wide_row(number, identity, agent):
    cells = [str(number * 31 + column) for column in range(125)]
    cells[3:7] = [f"46000{number:010}", identity, f"86139{number:08}", str(1767225600000 + number)]
    cells[80:82] = [f"http://example.net/v1.0/{number}", agent]
    return cells


WITH_IMSI = [(f"35{number:013}", number, *row) for number, row in enumerate(ROWS)]
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line ending": CLEAN[:-1],
    "utf-8 mark": "\ufeff" + CLEAN,
    "utf-16 le": ("\ufeff" + CLEAN).encode("utf-16-le"),
    "utf-16 be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "no header": log_text(ROWS, header=None),
    "agent first": log_text([row[::-1] for row in ROWS], header=None),
    "title and empty rows": "Export of Monday\n\n" + CLEAN.replace("\n", "\n\n\t\n"),
    "upper-case header": log_text(ROWS, header=("IMEI", "User-Agent")),
    "meaningless header": log_text(ROWS, header=("first", "second")),
    "repeated header": log_text(ROWS[:9]) + log_text(ROWS[9:]),
    **{f"quoted {mark}": quoted(mark) for mark in ",;|\t"},
    **{f"all quoted {mark}": quoted(mark, csv.QUOTE_ALL) for mark in ",;|\t"},
    **{f"unquoted {mark}": log_text(ROWS, delimiter=mark) for mark in ",;|"},
    "unquoted in the middle": log_text([(*row, 7) for row in ROWS], ("imei", "ua", "bytes"), ","),
    "unquoted before the imei": log_text([(7, *row[::-1]) for row in ROWS], ("bytes", "ua", "imei"), ","),
    "line break in a cell": quoted(",", rows=[(*row, "a\nb") for row in ROWS], header=("imei", "ua", "note")),
    "cisco": log_text(
        [(identity, f'"""{agent}"""') for identity, agent in ROWS],
        ("#bearer-3gpp imei", "http-user-agent"),
        ",",
    ),
    "xdr": log_text([wide_row(number, *row) for number, row in enumerate(ROWS)], None, "|"),
    "imsi and tracking area": log_text(WITH_IMSI, ("imsi", "TAC", "device", "ua")),
    "json lines": "".join(json.dumps({"imei": a, "http": {"user_agent": b}}) + "\n" for a, b in ROWS),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip members": b"".join(gzip.compress(log_text(ROWS[at : at + 5]).encode()) for at in range(0, 36, 5)),
    "gzip of utf-16": gzip.compress(CLEAN.encode("utf-16")),
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_differently(name, expected, tmp_path):
    data = SAVED[name] if isinstance(SAVED[name], bytes) else SAVED[name].encode()
    (tmp_path / "log.txt").write_bytes(data)
    assert tacit("learn", tmp_path / "log.txt").out == expected
    assert tacit("learn", "-", "--strict", stdin=data).out == expected


def test_folders_hold_any_mix(expected, tmp_path):
    (tmp_path / "day 2").mkdir()
    (tmp_path / "a.log").write_bytes(zstd(log_text(ROWS[:5]).encode()) + zstd(log_text(ROWS[5:10]).encode()))
    (tmp_path / "day 2" / "b.gz").write_text(quoted(";", rows=ROWS[10:20]))
    (tmp_path / "day 2" / "c").write_bytes(gzip.compress(log_text(ROWS[20:], header=None).encode()))
    (tmp_path / ".hidden").write_text("not a log")
    result = tacit("learn", tmp_path)
    assert result.out == expected
    assert "36 rows from 3 files" in result.err


def test_summary_names_the_columns():
    result = tacit("learn", "-", stdin=SAVED["imsi and tracking area"])
    assert "IMEI from column 3 (device), agent from column 4 (ua)" in result.err


SPELLINGS = {
    "14 digits": lambda d: d[:14],
    "zero for the check digit": lambda d: d[:14] + "0",
    "software version": lambda d: d[:14] + "07",
    "hyphens": lambda d: f"{d[:2]}-{d[2:8]}-{d[8:14]}-{d[14]}",
    "spaces": lambda d: f" {d[:2]} {d[2:8]} {d[8:14]} {d[14]} ",
    "imei-": lambda d: f"imei-{d}",
    "imeisv-": lambda d: f"imeisv-{d[:14]}07",
    "urn": lambda d: f"<urn:gsma:imei:{d[:8]}-{d[8:14]}-0>",
    "formula": lambda d: f'="{d}"',
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_imei_spellings(name, expected):
    rows = [(SPELLINGS[name](identity), agent) for identity, agent in ROWS]
    assert tacit("learn", "-", "--strict", stdin=log_text(rows)).out == expected
    assert tacit("learn", "-", "--strict", stdin=log_text(rows, header=None)).out == expected


@pytest.mark.parametrize("serial", ["", "xxxxxxx", "FFFFFFF", "12*****"])
def test_masked_serials_count_for_their_tac(serial):
    result = tacit("learn", "-", stdin=log_text([(identity[:8] + serial, agent) for identity, agent in ROWS]))
    assert {tac: (row["model"], row["handsets"], row["records"]) for tac, row in result.by_tac.items()} == {
        tac: (model, "0", "12") for tac, model in MODELS.items()
    }


def test_a_dropped_zero_is_restored_and_told(expected):
    result = tacit("learn", "-", stdin=log_text([(int(identity), agent) for identity, agent in ROWS]))
    assert result.out == expected
    assert "restored the leading zero" in result.err and "12 IMEIs" in result.err


@pytest.mark.parametrize("ending", ["0", "07"], ids=["spare digit", "software version"])
@pytest.mark.parametrize("tacs", [["01234501"], ["01234501", "35123401"]])
def test_a_dropped_zero_needs_no_check_digit_and_no_neighbour(tacs, ending):
    rows = [
        (int(f"{tac}{serial * 9973:06}{ending}"), dalvik("QX-200")) for tac in tacs for serial in range(99)
    ]
    assert list(tacit("learn", "-", stdin=log_text(rows)).by_tac) == tacs


@pytest.mark.parametrize("tac", ["00000000", "00499901", "00100100", "00101799", "00441234", "00860001"])
def test_bogus_tacs(tac):
    row = tacit("learn", "-", stdin=CLEAN + f"{imei(tac, 0)}\t{dalvik('QX-1')}\n").by_tac[tac]
    assert (row["status"], row["model"]) == ("bogus", "")


def test_a_stray_quote_swallows_nothing():
    rows = [ROWS[0], (imei("35000001", 1), '"Half open'), *ROWS[1:], (imei("35000001", 1), 'Slate 8"')]
    result = tacit("learn", "-", "--strict", stdin=log_text(rows))
    assert {tac: row["records"] for tac, row in result.by_tac.items()} == {
        "35000001": "2",
        **dict.fromkeys(MODELS, "12"),
    }


def test_another_key():
    rows = [(f"line {identity[:2]}", agent) for identity, agent in ROWS]
    result = tacit("learn", "-", "--key", "site", stdin=log_text(rows, header=("site", "ua")))
    assert {key: row["model"] for key, row in result.by_tac.items()} == {
        f"line {tac[:2]}": model for tac, model in MODELS.items()
    }


def test_bare_tacs_without_names_are_unknown():
    result = tacit("learn", "-", stdin="tac\tua\n35123401\tfoo bar\n86987602\tfoo baz\n")
    assert [row["status"] for row in result.rows] == ["unknown", "unknown"]
