"""`tacit cluster` on the real clock, timed from outside: latency, drift and memory on simulated streams."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from harness import TACIT, processor, verdict

CLUSTERS, POOL, TICK = 5, 200_000, 0.02
MEMORY_CAP, MANY_POINTS = 64, 100_000_000


class Clouds:
    """Gaussian clouds, as rows of text that are drawn from a pool."""

    def __init__(self, seed: int, dimensions: int) -> None:
        self.random = np.random.default_rng(seed)
        self.centres = self.random.uniform(-20, 20, (CLUSTERS, dimensions))
        points = self.centres[self.random.integers(CLUSTERS, size=POOL)]
        points += self.random.standard_normal(points.shape)
        self.rows = [(",".join(map(str, point)) + "\n").encode() for point in points.round(2).tolist()]

    def draw(self, count: int) -> bytes:
        return b"".join(map(self.rows.__getitem__, self.random.integers(POOL, size=count).tolist()))

    def found_in(self, stage: dict[str, Any]) -> bool:
        found = np.array([cluster["centroid"] for cluster in stage["clusters"]])
        return bool(np.linalg.norm(self.centres[:, None] - found, axis=2).min(1).max() < 2)


@dataclass
class Run:
    sent: list[tuple[float, int]] = field(default_factory=list)  # when points were due, and how many
    stages: list[dict[str, Any]] = field(default_factory=list)

    def latencies(self) -> Any:
        """For each point, from when it was due until a stage with it was read."""
        due = np.repeat([when for when, _ in self.sent], [count for _, count in self.sent])
        counts = np.diff([0, *(stage["points"] for stage in self.stages)])
        return np.repeat([stage["seen"] for stage in self.stages], counts) - due


def paced(*phases: tuple[Clouds, float, float]) -> Iterator[tuple[float, bytes]]:
    """Each phase is (clouds, points a second, seconds)."""
    due = time.monotonic()
    for clouds, rate, seconds in phases:
        step = max(TICK, 1 / rate)
        for _ in range(round(seconds / step)):
            text = clouds.draw(round(rate * step))
            due += step
            time.sleep(max(0, due - time.monotonic()))
            yield due, text


def resident_mebibytes(pid: int, name: str) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith(name)), 0)


def play(pieces: Iterable[tuple[float, bytes]], *flags: str) -> Run:
    run = Run()
    options = ["-k", str(CLUSTERS), "--metric=euclidean", "--latency=1s", "--quiet", *flags]
    with subprocess.Popen(
        [TACIT, "cluster", "-", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as job:

        def listen() -> None:
            for line in job.stdout or ():
                memory = {name: resident_mebibytes(job.pid, name) for name in ("VmRSS", "VmHWM")}
                run.stages.append({**json.loads(line), "seen": time.monotonic(), **memory})

        listener = threading.Thread(target=listen)
        listener.start()
        assert job.stdin
        for due, text in pieces:
            run.sent.append((due, text.count(b"\n")))
            job.stdin.write(text)
            job.stdin.flush()
        job.stdin.close()
        listener.join()
    assert job.returncode == 0 and run.stages[-1]["points"] == sum(count for _, count in run.sent)
    return run


def check_latency(name: str, *phases: tuple[Clouds, float, float]) -> list[bool]:
    run = play(paced(*phases))
    return [
        verdict(f"{name}: p99 latency, seconds", np.percentile(run.latencies(), 99), most=1),
        verdict(f"{name}: drift alarms", sum(stage["drift"] for stage in run.stages), most=0),
    ]


def check_drift(before: Clouds, after: Clouds) -> list[bool]:
    run = play(paced((before, 20_000, 5), (after, 20_000, 3)))
    changed = run.sent[round(5 / TICK)][0]
    last_wrong = max(place for place, stage in enumerate(run.stages) if not after.found_in(stage))
    followed = run.stages[last_wrong + 1]["seen"] if last_wrong + 1 < len(run.stages) else float("inf")
    return [verdict("abrupt drift: seconds until it is followed", followed - changed, most=1)]


def check_memory(clouds: Clouds) -> list[bool]:
    size = 10_000
    pieces = [clouds.draw(size) for _ in range(200)]
    began = time.monotonic()
    order = clouds.random.integers(len(pieces), size=MANY_POINTS // size)
    run = play(((0, pieces[index]) for index in order), f"--memory={MEMORY_CAP}M")
    print(f"{MANY_POINTS} points in {time.monotonic() - began:.0f} s")
    early = max(stage["VmRSS"] for stage in run.stages if stage["points"] <= MANY_POINTS / 4)
    peak = max(stage["VmHWM"] for stage in run.stages)
    late = max(stage["VmRSS"] for stage in run.stages if stage["points"] >= MANY_POINTS * 3 / 4)
    return [
        verdict("peak memory, MiB", peak, most=MEMORY_CAP),
        verdict("memory in the last quarter over the first", late / early, most=1.1),
        verdict("drift alarms", sum(stage["drift"] for stage in run.stages), most=0),
    ]


def main() -> int:
    print(f"--latency 1s on {processor()}")
    clouds = Clouds(1, 16)
    met = [
        *check_latency("steady, 20,000/s", (clouds, 20_000, 15)),
        *check_latency("burst to 200,000/s", (clouds, 20_000, 4), (clouds, 200_000, 4), (clouds, 20_000, 4)),
        *check_latency("trickle, 2/s", (clouds, 500, 0.1), (clouds, 2, 10)),
        *check_drift(clouds, Clouds(2, 16)),
        *check_memory(Clouds(3, 4)),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
