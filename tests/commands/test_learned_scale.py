"""The default method on whole logs: the same answers however it runs, and how many are right."""

import random
import subprocess
import sys

import pytest
from support import SHARED, dalvik, imei, log_text, needs_shared, tacit


@pytest.fixture(scope="module")
def log():
    header, *lines = tacit("simulate", "--rows", 40000, "--tacs", 600).out.splitlines(keepends=True)
    return header, lines, tacit("learn", "-", "--threads", 1, stdin=header + "".join(lines)).out


@pytest.mark.parametrize(
    "options", [("--threads", 5), ("--memory", "1M"), ("--memory", "1M", "--threads", 1)]
)
def test_answers_depend_on_no_order_threads_or_memory(log, options):
    header, lines, expected = log
    shuffled = random.Random(1).sample(lines, len(lines))
    assert tacit("learn", "-", *options, stdin=header + "".join(shuffled)).out == expected


def test_quiet_tacs_learn_from_the_busiest():
    app = "Reader|3.2|android|14|{}|en".format
    rows = [
        (imei(35200000 + n, 1), agent) for n in range(16500) for agent in (dalvik(f"Q{n}X"), app(f"Q{n}X"))
    ]
    text = log_text([*rows, (imei(35900000, 1), app("Z9"))])
    found = tacit("learn", "-", stdin=text)
    assert [row["model"] for row in found.rows] == [*(f"Q{n}X" for n in range(16500)), "Z9"]
    assert tacit("learn", "-", "--memory", "1M", stdin=text).out == found.out


def test_huge_and_odd_agents_leave_the_answer_alone():
    odd = [
        part * (8000 // len(part)) for part in ("a ", "(", "(1)", "Nokia ", "a1;", "Android;", "İ", "-", "x/")
    ]
    odd += [" ".join(f"w{number}x{place}" for place in range(600)) for number in range(300)]
    rows = [(imei(35123401, 1), agent) for agent in odd]
    rows += [(imei(35123401, serial), dalvik("QX-200")) for serial in range(2, 6)]
    assert tacit("learn", "-", stdin=log_text(rows)).rows[0]["model"] == "QX-200"


@needs_shared
def test_accuracy_on_simulated_traffic(tmp_path):
    sizes = ["--rows", "200000", "--subscribers", "8000", "--models", "800", "--seed", "77"]
    subprocess.run([sys.executable, SHARED / "traffic/make-traffic", tmp_path / "day", *sizes], check=True)
    answers, truth = tacit("learn", tmp_path / "day.tsv").out, tmp_path / "day.truth.tsv"
    score = [sys.executable, SHARED / "traffic/score", truth, "-"]
    line = subprocess.run(score, input=answers, text=True, capture_output=True, check=True).stdout
    theirs = {name: float(value) for name, value in (pair.split("=") for pair in line.split())}
    ours = {
        row["figure"].removeprefix("kind "): float(row["percent"])
        for row in tacit("evaluate", "-", truth, stdin=answers).rows
    }
    # Unlike that scorer, ours knows that MOT is Motorola.
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1.5)
    least = {"head": 98, "all": 96.5, "precision": 97.5, "silent": 80, "apps-only": 92, "classic": 90}
    assert {name: theirs[name] for name in least if theirs[name] < least[name]} == {}
    assert ours["confidence 0.9 to 1"] >= 99
