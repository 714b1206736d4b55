"""tacit watch on simulated traffic: false alarms, changes that it finds, and its pace and its memory.

usage: watch.py [SEED] [alarms|pace|memory]...
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from harness import BUILD, SHARED, TACIT, measure, processor, require_shared

STAGE_ROWS = 10_000
SWAPPED_PAIRS = 150
BANDS = (5, 10, 20, 50, 10**9)
RATES = (1_000, 20_000, 100_000)
PACE_SECONDS = 12
Stage = dict[str, Any]


def simulate(seed: int) -> Path:
    log = BUILD / f"watch{seed}.tsv"
    if not log.with_suffix(".truth.tsv").exists():
        subprocess.run(
            [sys.executable, SHARED / "traffic/make-traffic", log.with_suffix(""), f"--seed={seed}"],
            check=True,
        )
    return log


def run(*arguments: object, text: bytes = b"") -> bytes:
    return subprocess.run(
        [TACIT, *map(str, arguments), "--quiet"], input=text, stdout=subprocess.PIPE, check=True
    ).stdout


def alarms(db: Path, text: bytes) -> list[Stage]:
    (log := db.with_suffix(".tsv")).write_bytes(text)
    stages = map(json.loads, run("watch", log, "--db", db, "--batch", STAGE_ROWS).splitlines())
    return [event for stage in stages for event in stage["disagreeing"]]


def pick_swaps(log: Path) -> dict[bytes, bytes]:
    """Pairs of TACs of different models, each with ten handsets or more, whose traffic shows the model."""
    header, *rows = (line.split("\t") for line in log.with_suffix(".truth.tsv").read_text().splitlines())
    truth = [dict(zip(header, row, strict=True)) for row in rows]
    usable = [
        each
        for each in truth
        if each["kind"] != "silent" and int(each["handsets"]) >= 10 and int(each["evidence"])
    ]
    chosen = random.Random(1).sample(usable, 2 * SWAPPED_PAIRS)
    pairs = [
        (one, other)
        for one, other in zip(chosen[::2], chosen[1::2], strict=True)
        if one["model"] != other["model"]
    ]
    return {one["tac"].encode(): other["tac"].encode() for pair in pairs for one, other in (pair, pair[::-1])}


def measure_alarms(log: Path, folder: Path) -> None:
    header, *lines = log.read_bytes().splitlines(keepends=True)
    steady = alarms(folder / "steady.db", header + b"".join(lines))
    same = run("lookup", "--db", folder / "steady.db") == run("learn", log)
    print(f"Steady traffic, {len(lines):,} rows: {len(steady)} alarms {steady}; lookup equals learn: {same}")

    half, swaps = len(lines) // 2, pick_swaps(log)
    run("learn", "-", "--db", folder / "swapped.db", text=header + b"".join(lines[:half]))
    handsets = defaultdict(set)
    for place in range(half, len(lines)):
        cells = lines[place].split(b"\t")
        if tac := swaps.get(cells[2][:8]):
            cells[2] = tac + cells[2][8:]
            handsets[tac].add(cells[2][:14])
            lines[place] = b"\t".join(cells)
    found = {
        event["tac"].encode() for event in alarms(folder / "swapped.db", header + b"".join(lines[half:]))
    }
    print(f"{len(swaps)} TACs trade their traffic half way; {len(found - swaps.keys())} others are reported")
    for least, most in zip(BANDS, BANDS[1:], strict=False):
        band = {tac for tac, seen in handsets.items() if least <= len(seen) < most}
        print(f"  then seen on {least} handsets or more: {len(band & found)} of {len(band)} reported")


def measure_pace(log: Path, folder: Path) -> None:
    learned = measure(TACIT, "learn", log, "--db", folder / "learned.db", "--quiet")
    watched = measure(TACIT, "watch", log, "--db", folder / "watched.db", "--quiet")
    print(f"The whole file: learn --db {learned.seconds:.1f} s, watch {watched.seconds:.1f} s")
    lines = log.read_bytes().splitlines(keepends=True)[1:]
    for rate in RATES:
        random.Random(rate).shuffle(lines)  # in their own order they would be known, and passed over
        with (folder / "stages").open("wb") as out:
            command = [str(TACIT), "watch", "-", "--db", str(folder / "learned.db"), "--quiet"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, bufsize=0) as job:
                assert job.stdin
                started = time.monotonic()
                for tick in range(100 * PACE_SECONDS):
                    time.sleep(max(0, started + tick / 100 - time.monotonic()))
                    job.stdin.write(b"".join(lines[tick * rate // 100 : (tick + 1) * rate // 100]))
        stages = [json.loads(line) for line in (folder / "stages").read_bytes().splitlines()]
        latencies = sorted(stage["latency"] for stage in stages)
        median, concluded = latencies[len(stages) // 2], sum(stage["concluded"] for stage in stages)
        print(
            f"{rate:,} rows a second into that repository, --latency 1s: median {median:.2f} s, "
            f"worst {latencies[-1]:.2f} s; {concluded} of {len(stages)} stages concluded"
        )


def measure_memory(log: Path, folder: Path) -> None:
    chance = random.Random(1)
    with (folder / "ids.tsv").open("w") as out:
        out.write("imei\tuser_agent\n")
        for tac in (chance.randrange(2000) for _ in range(2_000_000)):
            agent = (
                f"Dalvik/2.1.0 (Linux; U; Android 14; QX-{tac}0 Build/AB1) rid/{chance.getrandbits(24):06x}"
            )
            out.write(f"{35100000 + tac}{chance.randrange(5000):06}\t{agent}\n")
    with log.open("rb") as whole:
        (folder / "start.tsv").write_bytes(b"".join(itertools.islice(whole, 300_001)))
    for name, text in {
        "ids": "2 million rows with a request id each",
        "start": "The log's first 300,000 rows",
    }.items():
        cost = measure(
            TACIT, "watch", folder / f"{name}.tsv", "--db", folder / name, "--memory", "64M", "--quiet"
        )
        print(f"{text}, --memory 64M: {cost.mebibytes:.0f} MiB at the peak")


def main() -> None:
    require_shared()
    log = simulate(next((int(word) for word in sys.argv[1:] if word.isdigit()), 1))
    parts = {"alarms": measure_alarms, "pace": measure_pace, "memory": measure_memory}
    print(f"Simulated traffic, on {processor()}")
    for name in [word for word in sys.argv[1:] if word in parts] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](log, Path(folder))


if __name__ == "__main__":
    main()
