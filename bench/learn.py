"""Times tacit learn beside wc -l, igzip and the same method in DuckDB, on simulated traffic."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import BUILD, SHARED, TACIT, Cost, measure, processor, require_shared, verdict, workload

JACCARD = ("--method", "jaccard", "--stop-words", SHARED / "peers/stop-words.txt")


def learn(*arguments: object) -> Cost:
    return measure(TACIT, "learn", "--quiet", *arguments)


def piped(log: Path, times: int) -> Cost:
    with subprocess.Popen(["cat", *[log] * times], stdout=subprocess.PIPE) as source:
        assert source.stdout
        return measure(TACIT, "learn", "--quiet", "-", stdin=source.stdout.fileno())


def load(log: Path, repository: Path) -> Cost:
    repository.unlink(missing_ok=True)
    return learn(log, "--db", repository)


def compare_keywords(log: Path, peer: Path) -> None:
    lines = subprocess.check_output([TACIT, "learn", "--quiet", log, *JACCARD], text=True).split("\n")[1:-1]
    ours = {(cells[0], cells[1], cells[6]) for cells in (line.split("\t") for line in lines)}
    theirs = [tuple(line.split("\t")) for line in peer.read_text().split("\n")[1:-1]]
    differing = [row[1] for row in theirs if row not in ours]
    print(f"Keyword and coefficient equal DuckDB's for {len(theirs) - len(differing)} of {len(theirs)} TACs.")
    print("DuckDB's other keywords, which should hold an id:", *differing[:20])


def best_of(rounds: int, jobs: dict[str, Callable[[], Cost]], log: Path) -> dict[str, Cost]:
    """Jobs take turns, so that a slow spell of the machine falls on all of them."""
    best: dict[str, Cost] = {}
    for _ in range(rounds):
        for name, job in jobs.items():
            measure("cat", log)
            best[name] = min(cost := job(), best.get(name, cost))
    for name, cost in best.items():
        print(f"{name:<22}{cost.seconds:8.2f} s{cost.mebibytes:6.0f} MiB")
    return best


def judge(cost: dict[str, Cost], stored_share: float) -> bool:
    def ratio(slower: str, faster: str) -> float:
        return cost[slower].seconds / cost[faster].seconds

    for method in "jaccard", "learned":
        print(f"{method} takes {ratio(method, 'wc -l'):.1f} times as long as wc -l.")
    return all(
        [
            verdict("jaccard, times as fast as DuckDB", ratio("DuckDB", "jaccard"), least=10),
            verdict("learned, times as fast as DuckDB", ratio("DuckDB", "learned"), least=6),
            verdict("jaccard, two threads against one", ratio("jaccard, 1 thread", "jaccard"), least=1.7),
            verdict("learned, two threads against one", ratio("learned, 1 thread", "learned"), least=1.7),
            verdict("gzip input, times igzip -dc", ratio("learned, gzip", "igzip -dc"), most=1.3),
            verdict("peak MiB", max(cost["learned"].mebibytes, cost["jaccard"].mebibytes), most=400),
            verdict("piped ten times, times the time", ratio("piped 10 times", "piped once"), most=11),
            verdict(
                "piped ten times, times the memory",
                cost["piped 10 times"].mebibytes / cost["piped once"].mebibytes,
                most=1.3,
            ),
            verdict("with --db, times the time", ratio("learned, --db", "learned"), most=2),
            verdict("repository, percent of the log", 100 * stored_share, most=3),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", type=Path, help="as make-traffic writes it (default: 20 million rows)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--replay", action="store_true", help="only pipe the log in 100 times")
    arguments = parser.parse_args()
    require_shared()
    log = arguments.log or workload()
    print(f"{log.name}: {log.stat().st_size / 1e9:.1f} GB, on {processor()}", flush=True)
    if arguments.replay:
        best_of(1, {"piped 100 times": lambda: piped(log, 100)}, log)
        return
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        archive, repository, peer = (Path(name) / file for file in ("log.gz", "devices.db", "peer.tsv"))
        measure("igzip", "-3", "-c", log, output=archive)
        jobs: dict[str, Callable[[], Cost]] = {
            "wc -l": lambda: measure("wc", "-l", log),
            "DuckDB": lambda: measure(sys.executable, SHARED / "peers/jaccard-duckdb", log, output=peer),
            "jaccard": lambda: learn(log, *JACCARD),
            "jaccard, 1 thread": lambda: learn(log, *JACCARD, "--threads", 1),
            "learned": lambda: learn(log),
            "learned, 1 thread": lambda: learn(log, "--threads", 1),
            "learned, --db": lambda: load(log, repository),
            "igzip -dc": lambda: measure("igzip", "-dc", archive),
            "learned, gzip": lambda: learn(archive),
            "piped once": lambda: piped(log, 1),
            "piped 10 times": lambda: piped(log, 10),
        }
        cost = best_of(arguments.rounds, jobs, log)
        compare_keywords(log, peer)
        sys.exit(not judge(cost, repository.stat().st_size / log.stat().st_size))


if __name__ == "__main__":
    main()
