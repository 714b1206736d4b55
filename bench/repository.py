"""Checks that a repository's cost follows the night and not its age, on simulated traffic."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from harness import BUILD, TACIT, best_in_turns, processor, require_shared, timed, verdict, workload

NIGHTS, EARLY_NIGHT, NIGHT_ROWS = 365, 36, 25_000
ID_ROWS, FURTHER_ROWS = 2_000_000, 1000
FEW_FILES, MANY_FILES = 5000, 50_000
DAY, FIRST_DAY = 86400, 1735689600  # 2025-01-01


def tacit(*arguments: object) -> None:
    subprocess.run(
        [TACIT, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def with_ids(lines: Iterable[bytes], share: float, chance: random.Random) -> bytes:
    """The agent is the last column."""
    return b"".join(
        b"%s rid/%08x\n" % (line[:-1], chance.getrandbits(32)) if chance.random() < share else line
        for line in lines
    )


def on_a_copy(repository: Path, *arguments: object) -> float:
    copy = shutil.copy(repository, repository.with_name("copy.db"))
    return timed(lambda: tacit(*arguments, "--db", copy))


def megabytes(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:.1f} MB"


def a_year(log: Path, scratch: Path, rounds: int) -> list[bool]:
    """The repositories are filled many nights at a time, and the nights that count are loaded alone."""
    folder, chance = scratch / "nights", random.Random(1)
    folder.mkdir()
    nights = [folder / f"{night}.tsv" for night in range(1, NIGHTS + 2)]
    with log.open("rb") as lines:
        header = next(lines)
        for number, night in enumerate(nights):
            time = b"%d" % (FIRST_DAY + number * DAY)
            rows = (time + line[line.index(b"\t") :] for line in islice(lines, NIGHT_ROWS))
            night.write_bytes(header + with_ids(rows, 0.05, chance))
    young, old, year = (scratch / f"{name}.db" for name in ("young", "old", "year"))
    for repository, age in (young, EARLY_NIGHT), (old, NIGHTS):
        tacit("learn", *nights[: age - 2], "--db", repository)
        tacit("learn", nights[age - 2], "--db", repository)
    tacit("learn", nights[NIGHTS - 1], "--db", shutil.copy(old, year))
    jobs: dict[str, Callable[[], float]] = {
        f"night {EARLY_NIGHT}": partial(on_a_copy, young, "learn", nights[EARLY_NIGHT - 1]),
        f"night {NIGHTS}": partial(on_a_copy, old, "learn", nights[NIGHTS - 1]),
        "a new file alone": partial(on_a_copy, year, "learn", nights[NIGHTS]),
        "its whole folder": partial(on_a_copy, year, "learn", folder),
        "dropping a night": partial(on_a_copy, year, "loads", "--before", "2025-01-02"),
    }
    best = best_in_turns(jobs, rounds)
    for name, seconds in best.items():
        print(f"{name:<20}{seconds:6.2f} s")
    early, late, alone, whole, _ = best.values()
    print(f"{NIGHTS} nights of {NIGHT_ROWS:,} rows take {megabytes(year)}.")
    return [
        verdict(f"night {NIGHTS}, times night {EARLY_NIGHT}", late / early, most=2),
        verdict(f"a folder of {NIGHTS} loaded files and a new one, times the new one", whole / alone, most=2),
    ]


def request_ids(log: Path, scratch: Path, rounds: int) -> list[bool]:
    chance = random.Random(2)
    first, further, repository = scratch / "first.tsv", scratch / "further.tsv", scratch / "ids.db"
    with log.open("rb") as lines:
        header = next(lines)
        for path, rows in (first, ID_ROWS), (further, FURTHER_ROWS):
            path.write_bytes(header + with_ids(islice(lines, rows), 1, chance))
    tacit("learn", first, "--db", repository)
    print(f"{ID_ROWS:,} rows with ids take {megabytes(first)} as a log and {megabytes(repository)} stored.")
    seconds = min(on_a_copy(repository, "learn", further) for _ in range(rounds))
    return [
        verdict(
            "repository, percent of the log", 100 * repository.stat().st_size / first.stat().st_size, most=5
        ),
        verdict(f"seconds for {FURTHER_ROWS:,} more rows", seconds, most=1),
    ]


def small_files(log: Path, scratch: Path, _rounds: int) -> list[bool]:
    each = []
    for count in FEW_FILES, MANY_FILES:
        folder = scratch / str(count)
        folder.mkdir()
        with log.open("rb") as lines:
            header = next(lines)
            for number in range(count):
                (folder / f"{number}.tsv").write_bytes(header + b"".join(islice(lines, 5)))
        seconds = timed(partial(tacit, "learn", folder, "--db", scratch / f"{count}.db"))
        print(f"{count:,} files of five rows take {seconds:.1f} s.")
        each.append(seconds / count)
    return [verdict(f"one of {MANY_FILES:,} files, times one of {FEW_FILES:,}", each[1] / each[0], most=1.5)]


def handsets(_log: Path, scratch: Path, _rounds: int) -> list[bool]:
    """Half of the handsets come in each of two loads."""
    errors = []
    for count in 10_000, 300_000, 1_000_000:
        serials = random.Random(count).sample(range(1_000_000), count)
        for half in serials[::2], serials[1::2]:
            text = "imei\tua\n" + "".join(f"35123401{serial:06}\tokhttp/4\n" for serial in half)
            command = [str(TACIT), "learn", "--quiet", "-", "--db", str(scratch / f"{count}.db")]
            names, cells = (
                line.split("\t")
                for line in subprocess.check_output(command, input=text, text=True).splitlines()
            )
        errors.append(abs(int(cells[names.index("handsets")]) / count - 1))
    return [verdict("handsets up to a million, worst error in percent", 100 * max(errors), most=3)]


CASES = {"year": a_year, "ids": request_ids, "files": small_files, "handsets": handsets}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"some of {', '.join(CASES)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    require_shared()
    log = workload(10_000_000)
    print(f"On {processor()}", flush=True)
    met = []
    for name in given.cases or CASES:
        with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
            met += CASES[name](log, Path(scratch), given.rounds)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
