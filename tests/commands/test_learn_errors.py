"""Bad rows are counted; bad files and calls fail with their cause."""

import gzip
import re
import subprocess

import pytest
from logs import TIMED_HEADER, busy_rows, small_rows
from support import TACIT, dalvik, imei, log_text, tacit

ROWS = small_rows()
CLEAN = log_text(ROWS)


def test_bad_rows_are_counted_by_reason():
    bad = [
        "\tokhttp",
        "mac-00-11-22-33-44-55\tokhttp",
        "unknown\tx",
        "3512340112\tx",
        "3.51234E+14\tx",
        "\tx",
    ]
    text = CLEAN + "\n".join(bad) + f"\n{ROWS[0][0]}\n{ROWS[0][0]}\t{'a' * 9000}\n" + "b" * (2 << 20) + "\n"
    result = tacit("learn", "-", stdin=text)
    assert result.out == tacit("learn", "-", stdin=CLEAN).out
    reasons = re.findall(r"skipped (\d+) rows?: (.*) \((?:first )?(?:at )?line (\d+)\)", result.err)
    assert sorted((int(line), int(count)) for count, _, line in reasons) == [
        (38, 2),
        *((line, 1) for line in (39, 40, 41, 42, 44, 45, 46)),
    ]
    assert "scientific notation" in result.err and "1 MiB" in result.err and "(9 skipped" in result.err


@pytest.mark.parametrize("threads", [1, 3])
def test_strict_names_the_first_bad_line(threads, tmp_path):
    rows = busy_rows(20000, seed=1)
    rows[12345] = rows[19000] = (1, "unknown", "x")
    (tmp_path / "day.tsv").write_text(log_text(rows, TIMED_HEADER))
    result = tacit("learn", tmp_path / "day.tsv", "--strict", "--threads", threads, status=1)
    assert "day.tsv" in result.err and "line 12347" in result.err and not result.out


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"imei\tuser_agent\n", "only a header"),
        (b"imei\tua\n3.51234E+14\tokhttp/4.9.0\n", "scientific notation"),
        (b"imsi\tua\n001010000000001\tokhttp/4.9.0\n", "--imei"),
        (log_text([(row[0], 5) for row in ROWS], ("imei", "bytes")).encode(), "--agent"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "corrupt"),
        (b"\x28\xb5\x2f\xfd\x00\x58", "cut short"),
        (b"PK\x03\x04" + bytes(50), "zip"),
        (bytes(range(256)) * 9, "binary"),
    ],
)
def test_useless_input_fails(data, cause):
    result = tacit("learn", "-", stdin=data, status=1)
    assert cause in result.err and not result.out


def test_every_flipped_bit_of_an_archive_is_noticed(tmp_path):
    whole = gzip.compress(CLEAN.encode())
    for place in range(11, len(whole), 9):
        damaged = bytearray(whole)
        damaged[place] ^= 0x01
        assert not tacit("learn", "-", stdin=bytes(damaged), status=1).out


def test_a_missing_file_fails_before_any_work(tmp_path):
    result = tacit("learn", "-", tmp_path / "gone.tsv", stdin=CLEAN, status=1)
    assert "gone.tsv" in result.err and "No such file" in result.err


def test_a_failed_write_fails():
    with open("/dev/full", "wb") as full:
        process = subprocess.run(
            [TACIT, "learn", "-"], input=CLEAN.encode(), stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert process.returncode == 1 and b"No space left" in process.stderr


def test_ambiguous_columns_name_the_candidates_and_the_flag():
    text = log_text(
        [(imei("35123401", n), imei("86123401", n), dalvik("QX-200")) for n in range(9)], ("old", "new", "ua")
    )
    message = tacit("learn", "-", stdin=text, status=1).err
    assert "column 1 (old) or column 2 (new)" in message and "--imei" in message
    assert list(tacit("learn", "-", "--imei", "NEW", stdin=text).by_tac) == ["86123401"]
    assert list(tacit("learn", "-", "--imei", 1, stdin=text).by_tac) == ["35123401"]


@pytest.mark.parametrize("first_rows", [len(ROWS), 50_000])
def test_joined_files_with_other_columns_are_not_misread(first_rows):
    first = log_text(ROWS * (first_rows // len(ROWS)))
    text = first + log_text([row[::-1] for row in ROWS], ("user_agent", "imei"))
    message = tacit("learn", "-", "--threads", 4, stdin=text, status=1).err
    assert f"line {len(first.splitlines()) + 1}: a later header" in message


def test_messages_hold_no_ids():
    text = log_text(ROWS, header=None)
    for arguments in (["--header", "yes", "--agent", "nothing"], ["--agent", "nothing"]):
        assert not re.search(r"\d{14}", tacit("learn", "-", *arguments, stdin=text, status=2).err)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["-", "--method", "magic"],
        ["-", "--threads", "0"],
        ["-", "--memory", "lots"],
        ["-", "--coverage", "2"],
        ["-", "--output", "xml"],
        ["-", "--format", "xml"],
        ["-", "--imei", "9"],
        ["-", "--nonsense"],
    ],
)
def test_wrong_calls(arguments):
    assert "learn --help" in tacit("learn", *arguments, stdin=CLEAN, status=2).err
