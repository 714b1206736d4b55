"""Help, output formats and the terminal."""

import csv
import io
import json
import os
import pty
import re
import subprocess
import time

from logs import TIMED_HEADER, busy_rows, small_rows
from support import TACIT, imei, log_text, tacit

COLUMNS = ["tac", "model", "brand", "family", "status", "confidence", "jaccard", "handsets", "records"]
CLEAN = log_text(small_rows())


def test_every_command_has_help_with_examples():
    names = re.findall(r"^  (\w+)  ", tacit("--help").out.split("Examples:")[0], re.MULTILINE)
    assert {"learn", "lookup", "explain", "merge", "changes", "set", "simulate"} <= set(names)
    for name in names:
        assert f"tacit {name}" in tacit(name, "--help").out.split("Examples:")[1]


def test_wrong_commands():
    assert "Usage" in tacit(status=2).err
    assert "no command 'lern'" in tacit("lern", status=2).err
    assert re.fullmatch(r"tacit \d+\.\d+\.\d+\n", tacit("--version").out)


def test_formats_hold_the_same_cells():
    rows = tacit("learn", "-", stdin=CLEAN).rows
    assert list(rows[0]) == COLUMNS and [row["tac"] for row in rows] == ["01234501", "35123401", "86770012"]
    assert list(csv.DictReader(io.StringIO(tacit("learn", "-", "--output", "csv", stdin=CLEAN).out))) == rows
    objects = json.loads(tacit("learn", "-", "--output", "json", stdin=CLEAN).out)
    assert [(each["tac"], each["model"], each["records"]) for each in objects] == [
        (row["tac"], row["model"], 12) for row in rows
    ]


def test_a_formula_stays_text_in_csv():
    text = log_text([(imei(f"3500000{n}", 1), f"{start}cmd|x") for n, start in enumerate("=+-@")])
    out = tacit("learn", "-", "--method", "jaccard", "--output", "csv", stdin=text).out
    assert [row["model"] for row in csv.DictReader(io.StringIO(out))] == [f"'{c}cmd|x" for c in "=+-@"]


def test_the_sample_traffic_is_recognised():
    traffic = tacit("simulate").bytes
    assert traffic == tacit("simulate").bytes != tacit("simulate", "--seed", 2).bytes
    found = tacit("learn", "-", "--strict", stdin=traffic).by_tac
    assert (found["35123401"]["model"], found["35123401"]["status"]) == ("QX-200", "model")


def test_a_terminal_gets_progress_and_an_aligned_table():
    primary, secondary = pty.openpty()
    with subprocess.Popen(
        [TACIT, "learn", "-"], stdin=subprocess.PIPE, stdout=secondary, stderr=secondary
    ) as job:
        os.close(secondary)
        for part in range(3):
            job.stdin.write(log_text(busy_rows(5000, seed=part, tacs=4), TIMED_HEADER).encode())
            time.sleep(0.15)
        job.stdin.close()
        shown = b""
        try:
            while chunk := os.read(primary, 65536):
                shown += chunk
        except OSError:
            os.close(primary)
    assert job.returncode == 0 and b"rows/s" in shown and b"\t" not in shown
    assert re.search(rb"tac +model +brand", shown)


def test_errors_and_warnings_cannot_steer_a_terminal(tmp_path):
    log = tmp_path / "a\u202e\x9b\x1bb.tsv"
    assert "a  b.tsv" in tacit("learn", log, status=1).err
    log.write_bytes(tacit("simulate", "--rows", 99).bytes + b"short\n")
    assert "a  b.tsv: skipped" in tacit("learn", log).err


def test_an_imei_in_a_files_name_reaches_no_message(tmp_path):
    assert "351234011234564" not in tacit("learn", tmp_path / "trace-351234011234564.tsv", status=1).err
