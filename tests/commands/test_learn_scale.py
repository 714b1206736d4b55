"""Threads, vector code, order and memory never change an answer."""

import gzip
import os
import random
import subprocess

import pytest
from logs import TIMED_HEADER, busy_rows
from support import TACIT, dalvik, imei, log_text, needs_plain_build, tacit

ROWS = busy_rows(60000, seed=7, tacs=300)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("scale")
    (path / "whole.tsv").write_text(log_text(ROWS, TIMED_HEADER))
    (path / "parts").mkdir()
    shuffled = random.Random(1).sample(ROWS, len(ROWS))
    for part in range(5):
        text = log_text(shuffled[part::5], TIMED_HEADER)
        (path / "parts" / f"{part}.gz").write_bytes(gzip.compress(text.encode(), 1))
    return path


@pytest.mark.parametrize("method", ["learned", "jaccard"])
def test_answers_are_the_same_bytes(method, folder):
    def learn(name, *flags):
        return tacit("learn", folder / name, "--method", method, *flags).bytes

    expected = learn("whole.tsv", "--threads", 1, "--simd", "portable")
    assert sum(int(line.split(b"\t")[8]) for line in expected.splitlines()[1:]) == len(ROWS)
    assert learn("whole.tsv", "--threads", 2, "--simd", "avx2") == expected
    assert learn("whole.tsv", "--threads", 7) == expected
    assert learn("parts", "--threads", 3) == expected
    assert learn("parts", "--threads", 3, "--memory", "1M") == expected


@needs_plain_build
@pytest.mark.parametrize("method", ["learned", "jaccard"])
def test_distinct_agents_spill(method, tmp_path):
    padding = " ".join(["Pad/1"] * 60)
    with open(tmp_path / "log.tsv", "w") as log:
        for number in range(250000):
            agent = dalvik(f"QX-{number % 50}x") if number % 3 == 0 else f"App/2 {padding} n{number}z"
            log.write(f"{imei(f'350000{number % 50:02}', number % 997)}\t{agent}\n")
    arguments = ["learn", tmp_path / "log.tsv", "--method", method, "--threads", "2"]
    with open(tmp_path / "spilled.tsv", "wb") as out:
        # `time` reports on its own child, whose peak does not start from this large process's.
        process = subprocess.run(
            ["time", "-f", "%M", TACIT, *arguments, "--memory", "8M"],
            stdout=out,
            stderr=subprocess.PIPE,
            env={**os.environ, "TMPDIR": str(tmp_path)},
            check=True,
        )
    assert int(process.stderr.split()[-1]) < 50 << 10
    assert (tmp_path / "spilled.tsv").read_bytes() == tacit(*arguments).bytes


def test_handsets_never_pass_the_records():
    """With one row for each handset, the estimate errs upwards for about half of the TACs."""
    rows = [(imei(f"3512340{tac}", serial), "Agent") for tac in range(8) for serial in range(3000)]
    counts = [int(row["handsets"]) for row in tacit("learn", "-", stdin=log_text(rows)).rows]
    assert min(counts) > 2900 and max(counts) == 3000
