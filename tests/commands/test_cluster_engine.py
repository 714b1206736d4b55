"""K-means with its passes handed to an engine, here the plainest one: two mappers and a sort."""

import argparse
import json
import random
import sys

import pytest
from support import ROOT, TACIT, tacit

sys.path.append(str(ROOT / "engines"))

from tacit_engines import program, window  # noqa: E402


class Pipes:
    def __init__(self, loses_a_line=False):
        self.files, self.removed, self.loses_a_line = {}, 0, loses_a_line

    def add(self, points):
        self.files[points.name] = points.read_bytes().splitlines(keepends=True)

    def remove(self, names):
        self.removed += len([self.files.pop(name) for name in names])

    def run_pass(self, centres, sums):
        lines = [line for file in self.files.values() for line in file][self.loses_a_line :]
        mapped = [
            tacit("map", "--step", "assign", centres, "-", stdin=b"".join(lines[share::2])).bytes
            for share in (1, 0)
        ]
        sums.write_bytes(
            tacit("reduce", stdin=b"".join(sorted(b"".join(mapped).splitlines(keepends=True)))).bytes
        )


@pytest.fixture
def on_engine(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("TACIT", str(TACIT))

    def run(engine, source, options):
        (tmp_path / "exchange").mkdir()
        window.cluster(engine, argparse.Namespace(source=str(source), options=options), tmp_path / "exchange")
        return [json.loads(line) for line in capfd.readouterr().out.splitlines()]

    return run


def write_points(path, count, kind):
    draw = random.Random(count)
    rows = {
        "dense": lambda blob: ",".join(f"{draw.gauss(3 * (blob == axis), 1):.4f}" for axis in range(3)),
        "binary": lambda blob: ",".join(
            ["1", *(str(int(draw.random() < 0.1 + 0.6 * (axis % 3 == blob))) for axis in range(89))]
        ),
        "sparse": lambda blob: "0 "
        + " ".join(f"{9 * blob + axis}:{draw.random():.3f}" for axis in sorted(draw.sample(range(1, 20), 4))),
    }
    path.write_text("".join(rows[kind](draw.randrange(3)) + "\n" for _ in range(count)))
    return path


def check_same(stages, source, options):
    expected = tacit(*program.words("cluster", options), source).objects
    assert len(stages) == len(expected)
    for stage, local in zip(stages, expected, strict=True):
        for name in "window", "added", "evicted", "renewal":
            assert stage[name] == local[name]
        for cluster, same in zip(stage["clusters"], local["clusters"], strict=True):
            assert cluster["centroid"] == pytest.approx(same["centroid"], abs=1e-6)
    return expected


@pytest.mark.parametrize(
    ("kind", "metric"),
    [("dense", "euclidean"), ("dense", "cosine"), ("binary", "cosine"), ("sparse", "cosine")],
)
def test_the_papers_window(on_engine, tmp_path, kind, metric):
    source, engine = write_points(tmp_path / "points", 1500, kind), Pipes()
    options = {"clusters": "4", "metric": metric, "window": "paper", "batch": "150", "factor": "2"}
    stages = on_engine(engine, source, options)
    expected = check_same(stages, source, options)
    assert [stage["iterations"] for stage in stages] == [stage["iterations"] for stage in expected]
    assert engine.removed > 0


def test_a_window_larger_than_the_driver_keeps_and_an_empty_cluster(on_engine, tmp_path):
    source, start = write_points(tmp_path / "points", 200000, "dense"), tmp_path / "start"
    start.write_text("1,0,0\n0,1,0\n-99,-99,-99\n")
    options = {"init": str(start), "metric": "euclidean", "window": "130000", "batch": "70000"}
    stages = on_engine(Pipes(), source, options)
    last = check_same(stages, source, options)[-1]
    assert stages[-1]["window"] == 130000 and stages[-1]["cost"] == pytest.approx(last["cost"])
    assert [each["size"] for each in stages[-1]["clusters"]] == [each["size"] for each in last["clusters"]]


def test_lost_points_are_noticed(on_engine, tmp_path, capfd):
    with pytest.raises(program.Failure):
        on_engine(
            Pipes(loses_a_line=True), write_points(tmp_path / "points", 5000, "dense"), {"clusters": "3"}
        )
    assert "of the window's 5000" in capfd.readouterr().err
