"""Times tacit learn on simulated traffic, beside DuckDB, Polars and igzip."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from counting_peers import converted, peers
from harness import (
    BUILD,
    SHARED,
    TACIT,
    WORKLOAD_ROWS,
    Cost,
    best_in_turns,
    measure,
    processor,
    require_shared,
    timed,
    verdict,
    workload,
)

FORMAT_ROWS = 10_000_000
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
    print("DuckDB's other keywords, which should hold an id or stand in one:", *differing[:20])


def best_of(rounds: int, jobs: dict[str, Callable[[], Cost]], log: Path) -> dict[str, Cost]:
    measure("cat", log)
    best = best_in_turns(jobs, rounds)
    for name, cost in best.items():
        print(f"       {name:<20}{cost.seconds:8.2f} s" + f"{cost.mebibytes:6.0f} MiB" * bool(cost.mebibytes))
    return best


def in_process(count: Callable[[], int], rows: int) -> Cost:
    """A peer's time leaves out starting Python and importing it."""
    counted: list[int] = []
    seconds = timed(lambda: counted.append(count()))
    assert counted == [rows], "the peer read other rows"
    return Cost(seconds, 0)


def answers(log: Path) -> str:
    return subprocess.check_output([TACIT, "learn", "--quiet", log], text=True)


def against_counting(suffix: str, target: float, given: argparse.Namespace, _scratch: Path) -> list[bool]:
    tsv = given.log or workload(FORMAT_ROWS)
    log, wanted = converted(tsv, suffix), answers(tsv)
    assert answers(log) == wanted, "the format changes the answers"
    rows = sum(int(line.rsplit("\t", 1)[1]) for line in wanted.split("\n")[1:-1])
    jobs: dict[str, Callable[[], Cost]] = {
        name: partial(in_process, count, rows) for name, count in peers(log).items()
    }
    cost = best_of(given.rounds, {**jobs, "learn": lambda: learn(log)}, log)
    ratio = min(cost[name] for name in jobs).seconds / cost["learn"].seconds
    return [verdict(f"{log.name}, times as fast as the faster peer's counting", ratio, least=target)]


def with_repository(given: argparse.Namespace, scratch: Path) -> list[bool]:
    log, repository = given.log or workload(FORMAT_ROWS), scratch / "devices.db"
    cost = best_of(
        given.rounds, {"learn": lambda: learn(log), "learn --db": lambda: load(log, repository)}, log
    )
    return [
        verdict("with --db, times the time", cost["learn --db"].seconds / cost["learn"].seconds, most=1.5),
        verdict(
            "repository, percent of the log", 100 * repository.stat().st_size / log.stat().st_size, most=3
        ),
    ]


def with_hosts(given: argparse.Namespace, scratch: Path) -> list[bool]:
    measure(sys.executable, SHARED / "traffic/make-encrypted", scratch / "flows")
    log = scratch / "flows.tsv"
    jobs: dict[str, Callable[[], Cost]] = {
        "learn": lambda: learn(log),
        "with hosts": lambda: learn(log, "--hosts", "host"),
        "and radio": lambda: learn(log, "--hosts", "host", "--radio", "rat"),
    }
    alone, hosts, _ = best_of(given.rounds, jobs, log).values()
    return [verdict("with --hosts, times the time", hosts.seconds / alone.seconds, most=2)]


def against_whole_method(given: argparse.Namespace, scratch: Path) -> list[bool]:
    log, peer = given.log or workload(), scratch / "peer.tsv"
    jobs: dict[str, Callable[[], Cost]] = {
        "DuckDB": lambda: measure(sys.executable, SHARED / "peers/jaccard-duckdb", log, output=peer),
        "jaccard": lambda: learn(log, *JACCARD),
    }
    cost = best_of(given.rounds, jobs, log)
    compare_keywords(log, peer)
    return [
        verdict(
            "jaccard, times as fast as DuckDB", cost["DuckDB"].seconds / cost["jaccard"].seconds, least=10
        )
    ]


def threads_and_memory(given: argparse.Namespace, _scratch: Path) -> list[bool]:
    log = given.log or workload()
    jobs: dict[str, Callable[[], Cost]] = {
        "wc -l": lambda: measure("wc", "-l", log),
        "learn": lambda: learn(log),
        "learn, 1 thread": lambda: learn(log, "--threads", 1),
    }
    cost = best_of(given.rounds, jobs, log)
    return [
        verdict(
            "all threads against one", cost["learn, 1 thread"].seconds / cost["learn"].seconds, least=1.7
        ),
        verdict(f"peak MiB on {log.name}", cost["learn"].mebibytes, most=256),
    ]


def compressed(given: argparse.Namespace, scratch: Path) -> list[bool]:
    archive = scratch / "log.gz"
    measure("igzip", "-3", "-c", given.log or workload(), output=archive)
    cost = best_of(
        given.rounds,
        {"igzip -dc": lambda: measure("igzip", "-dc", archive), "learn": lambda: learn(archive)},
        archive,
    )
    return [
        verdict("gzip input, times igzip -dc", cost["learn"].seconds / cost["igzip -dc"].seconds, most=1.3)
    ]


def repeated(given: argparse.Namespace, _scratch: Path) -> list[bool]:
    log = given.log or workload()
    once, often = best_of(
        1, {"piped once": lambda: piped(log, 1), "piped 10 times": lambda: piped(log, 10)}, log
    ).values()
    return [
        verdict("piped ten times, times the time", often.seconds / once.seconds, most=11),
        verdict("piped ten times, times the memory", often.mebibytes / once.mebibytes, most=1.3),
    ]


ROWS: dict[str, Callable[[argparse.Namespace, Path], list[bool]]] = {
    "tsv": partial(against_counting, ".tsv", 3),
    "csv": partial(against_counting, ".csv", 3),
    "jsonl": partial(against_counting, ".jsonl", 1.5),
    "parquet": partial(against_counting, ".parquet", 1),
    "db": with_repository,
    "hosts": with_hosts,
    "jaccard": against_whole_method,
    "threads": threads_and_memory,
    "gzip": compressed,
    "pipe": repeated,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), help="the rows to run")
    parser.add_argument(
        "--log",
        type=Path,
        help=f"as make-traffic writes it (default: {FORMAT_ROWS:,} rows up to db, then {WORKLOAD_ROWS:,})",
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--replay", action="store_true", help="only pipe the log in 100 times")
    given = parser.parse_args()
    require_shared()
    print(f"On {processor()}; the best of {given.rounds}.", flush=True)
    if given.replay:
        log = given.log or workload()
        best_of(1, {"piped 100 times": lambda: piped(log, 100)}, log)
        return
    verdicts = []
    for name in given.only:
        print(f"{name}:", flush=True)
        with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
            verdicts += ROWS[name](given, Path(scratch))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
