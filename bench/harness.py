"""What the benchmarks share: the build, the simulated workload, and timing a command."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TACIT_BUILD", ROOT / "build"))
TACIT = BUILD / "tacit"
DATA = Path(os.environ.get("TACIT_BENCH_DATA", BUILD))  # where big inputs are kept between runs
SHARED = ROOT.parent / "shared"
THREADS = len(os.sched_getaffinity(0))
WORKLOAD_ROWS = 20_000_000


class Sortable(Protocol):
    def __lt__(self, other: Any, /) -> bool: ...


Result = TypeVar("Result")
Ordered = TypeVar("Ordered", bound=Sortable)


def require_shared() -> None:
    if not SHARED.is_dir():
        print("skipped: ../shared is absent")
        sys.exit(0)


def workload(rows: int = WORKLOAD_ROWS) -> Path:
    """A simulated log, made once."""
    log = DATA / {WORKLOAD_ROWS: "big.tsv", WORKLOAD_ROWS // 2: "medium.tsv"}.get(rows, f"rows-{rows}.tsv")
    if not log.with_suffix(".truth.tsv").exists():
        require_shared()
        print(f"Writing {rows:,} rows of simulated traffic, once; it takes a few minutes.", flush=True)
        flags = [f"--rows={rows}", "--subscribers=200000"]
        subprocess.run(
            [sys.executable, SHARED / "traffic/make-traffic", log.with_suffix(""), *flags], check=True
        )
    return log


def processor() -> str:
    names = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
    return f"{THREADS} cores of {next(names, ':an unknown processor').split(':')[1].strip()}"


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    mebibytes: float


def measure(*command: object, output: Path = Path(os.devnull), stdin: int | None = None) -> Cost:
    """Wall time and peak memory. GNU time gives the peak, as our own child's would start from ours."""
    with tempfile.NamedTemporaryFile("r") as peak, output.open("wb") as out:
        started = time.perf_counter()
        subprocess.run(
            ["time", "-f", "%M", "-o", peak.name, *map(str, command)], stdin=stdin, stdout=out, check=True
        )
        return Cost(time.perf_counter() - started, int(peak.read()) / 1024)


def timed(run: Callable[[], object]) -> float:
    """The wall time of a call."""
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def in_turns(jobs: Mapping[str, Callable[[], Result]], rounds: int) -> dict[str, list[Result]]:
    """Each job's results. Jobs take turns, so that a slow spell of the machine falls on all of them."""
    turns = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    return {name: [turn[name] for turn in turns] for name in jobs}


def best_in_turns(jobs: Mapping[str, Callable[[], Ordered]], rounds: int) -> dict[str, Ordered]:
    """Each job's least result: seconds, a Cost, or anything else that sorts by its time."""
    return {name: min(results) for name, results in in_turns(jobs, rounds).items()}


def verdict(name: str, figure: float, least: float = 0, most: float = float("inf")) -> bool:
    """Prints a figure beside its target."""
    met = least <= figure <= most
    target = f"at least {least:g}" if least else f"at most {most:g}"
    print(f"{'met   ' if met else 'MISSED'} {name}: {figure:.2f} ({target})")
    return met
