"""Checkpoint files, and the example task that uses only the public header."""

import json
import random
import sqlite3
import subprocess
import time
from contextlib import closing, nullcontext

import pytest
from support import BUILD, ROOT, tacit
from watching import QUICK, crash_repeatedly, kafka_tool

EXAMPLE = BUILD / "example_line_fit"


def readings(count, slope, seed=1):
    """A tenth are far above the line."""
    chance = random.Random(seed)
    places = [chance.uniform(0, 10) for _ in range(count)]
    return "".join(
        f"{x:.4f} {slope * x + 1 + chance.gauss(0, 0.01) + 50 * (chance.random() < 0.1):.4f}\n"
        for x in places
    )


def fit(*arguments, status=0):
    process = subprocess.run([EXAMPLE, *arguments], capture_output=True, text=True, timeout=120, check=False)
    assert process.returncode == status, process.stderr
    return process.stderr if status else [json.loads(line) for line in process.stdout.splitlines()]


def test_the_example_includes_only_the_public_header():
    lines = (ROOT / "examples/line_fit.c").read_text().splitlines()
    assert [line for line in lines if line.startswith("#include") and "<st" not in line] == [
        "#include <tacit/stream.h>"
    ]


@pytest.mark.parametrize("window", ["window=1000", "batch=500"])
def test_the_example_follows_a_change(tmp_path, window):
    (tmp_path / "data").write_text("x y\n" + readings(4000, 2) + readings(4000, -3))
    stages = fit(tmp_path / "data", window)
    assert stages[0]["slope"] == pytest.approx(2, abs=0.02) and stages[0]["iterations"] > 1
    assert stages[-1]["slope"] == pytest.approx(-3, abs=0.02) and stages[-1]["points"] == 8000
    assert any(stage["drift"] for stage in stages) == (window == "batch=500")


def test_after_kill_9_the_result_is_that_of_one_run(tmp_path):
    (tmp_path / "data").write_text(readings(60000, 2))
    arguments = [tmp_path / "data", "window=2000", "memory=1M"]
    saving = [*arguments, f"checkpoint={tmp_path / 'state'}"]
    for delay in (0, 0.002, 0.005):
        with subprocess.Popen([EXAMPLE, *saving], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(delay)
            process.kill()
    resumed, whole = fit(*saving), fit(*arguments)
    assert resumed[0]["stage"] > 3
    for name in ("stage", "points", "window", "slope", "intercept"):
        assert resumed[-1][name] == whole[-1][name]
    assert fit(*saving) == []


def test_files_that_are_not_this_jobs_checkpoint_are_left_alone(tmp_path):
    data, other, state = (tmp_path / name for name in ("data", "other", "state"))
    data.write_text(readings(100, 2))
    other.write_text(readings(100, 2))
    tacit("learn", "-", "--db", tmp_path / "models.db", stdin="351234010000001\tA/1.0\n")
    for path in (other, tmp_path / "models.db"):
        before = path.read_bytes()
        assert "not a tacit checkpoint" in fit(data, f"checkpoint={path}", status=1)
        assert path.read_bytes() == before
    fit(data, f"checkpoint={state}")
    assert "--job" in fit(other, f"checkpoint={state}", status=1)
    for change, cause in [
        ("UPDATE parts SET bytes = x'00'", "damaged"),
        ("PRAGMA user_version = 2", "newer"),
    ]:
        with closing(sqlite3.connect(state, isolation_level=None)) as connection:
            connection.execute(change)
        assert cause in fit(data, f"checkpoint={state}", status=1)


def test_a_checkpoint_serves_one_process(tmp_path):
    (tmp_path / "spool").mkdir()
    (tmp_path / "spool" / "1").write_text(readings(100, 2))
    arguments = [tmp_path / "spool", "latency=50ms", f"checkpoint={tmp_path / 'state'}"]
    with subprocess.Popen([EXAMPLE, *arguments], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            assert "another process" in fit(*arguments, status=1)
        finally:
            process.kill()


@pytest.mark.parametrize("kind", ["spool", "follow", "kafka"])
def test_cluster_counts_every_point_once_through_kill_9(tmp_path, kind):
    (tmp_path / "spool").mkdir()
    log = tmp_path / "spool" / "points"
    with kafka_tool(tmp_path) if kind == "kafka" else nullcontext() as kafka:
        if kafka:
            kafka.ask("create", "points", 1)

        def feed(number):
            header = "id,x\n" if number < 0 or kind == "spool" else ""
            text = header + "".join(f"p{row},{1000 * (number + 1) + row}\n" for row in range(1000))
            if kafka:
                kafka.send("points", text)
            else:
                if log.exists():
                    log.rename(f"{log}.{number}")
                log.write_text(text)

        source = (
            [kafka.source("points")] if kafka else [log, "--follow"] if kind == "follow" else [log.parent]
        )
        arguments = ["cluster", *source, "-k", 1, "--metric", "euclidean", "--columns", "x", "--window", 9000]
        arguments += [
            "--batch",
            300,
            "--checkpoint",
            tmp_path / "state",
            "--labels",
            tmp_path / "labels",
            *QUICK,
        ]
        feed(-1)
        tacit(*arguments, "--once")
        crash_repeatedly(arguments, feed, 4)
        feed(4)
        last = tacit(*arguments, "--once").objects[-1]
    assert last["points"] == 6000 and last["clusters"][0]["centroid"] == [2999.5]
    assert (tmp_path / "labels").read_text() == "0\n" * 6000
