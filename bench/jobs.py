"""Times enrich and usage against DuckDB, and lookups through the API, on simulated traffic."""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
from harness import BUILD, TACIT, THREADS, best_in_turns, measure, processor, timed, verdict, workload

LEAST_RATIO, MOST_OVER_COPY, LEAST_LOOKUPS = 5, 1.5, 1e6
CHECKED_ROWS, LOOKUPS = 200_000, 2_000_000

# Text throughout and no quoting, so that DuckDB too leaves the fields untouched.
TSV = "delim='\t', header=true, quote='', escape='', all_varchar=true"
JOINED = "read_csv($log, " + TSV + ") AS log LEFT JOIN answers ON tac = left(imei, 8)"
ENRICH = f"SELECT log.*, model, brand, family, status FROM {JOINED}"
USAGE = (
    "SELECT coalesce(model, '(unknown)'), count(*), count(DISTINCT left(imei, 14)), sum(bytes::BIGINT)"
    f" FROM {JOINED} GROUP BY 1"
)


def tacit(*arguments: object, output: Path = Path(os.devnull)) -> None:
    measure(TACIT, *arguments, "--quiet", output=output)


class Trial:
    def __init__(self, log: Path, folder: Path, repeats: int) -> None:
        self.log, self.folder, self.repeats, self.db = log, folder, repeats, folder / "devices.db"
        answers = folder / "answers.tsv"
        tacit("learn", log, "--db", self.db, output=answers)
        self.peer = duckdb.connect(config={"threads": THREADS, "temp_directory": str(folder)})
        self.peer.execute("SET enable_progress_bar = false")
        self.peer.execute(f"CREATE TABLE answers AS FROM read_csv(?, {TSV})", [str(answers)])

    def peer_enrich(self, log: Path, output: Path) -> None:
        self.peer.execute(
            f"COPY ({ENRICH}) TO $output (FORMAT csv, DELIM '\t', QUOTE '', ESCAPE '', USE_TMP_FILE false)",
            {"log": str(log), "output": str(output)},
        )

    def check_enrich(self) -> None:
        """DuckDB's join need not keep the order, so the lines are compared sorted."""
        head, ours, theirs = (self.folder / name for name in ("head.tsv", "ours.tsv", "theirs.tsv"))
        with self.log.open("rb") as file:
            head.write_bytes(b"".join(itertools.islice(file, CHECKED_ROWS)))
        tacit("enrich", "--db", self.db, head, output=ours)
        self.peer_enrich(head, theirs)
        if sorted(ours.read_bytes().splitlines()) != sorted(theirs.read_bytes().splitlines()):
            sys.exit("enrich and DuckDB wrote different rows")

    def enrich(self) -> dict[str, float]:
        """Seconds to write a file. The copy has as many bytes: the log's, and then its start again."""
        output = self.folder / "enriched.tsv"
        tacit("enrich", "--db", self.db, self.log, output=output)
        size = output.stat().st_size

        def afresh(write: Callable[[], object]) -> Callable[[], float]:
            def run() -> float:
                output.unlink()
                return timed(write)

            return run

        def copy() -> None:
            block = bytearray(256 << 10)
            with self.log.open("rb", buffering=0) as log, output.open("wb", buffering=0) as out:
                while out.tell() < size:
                    if not out.write(memoryview(block)[: min(log.readinto(block) or 0, size - out.tell())]):
                        log.seek(0)

        jobs = {
            "tacit": afresh(lambda: tacit("enrich", "--db", self.db, self.log, output=output)),
            "copy": afresh(copy),
            "DuckDB": afresh(lambda: self.peer_enrich(self.log, output)),
        }
        seconds = best_in_turns(jobs, self.repeats)
        output.unlink()
        print(
            f"enrich, to a file of {size / 1e9:.1f} GB:",
            ", ".join(f"{name} {each:.2f} s" for name, each in seconds.items()),
        )
        return seconds

    def usage(self) -> None:
        output, rows = self.folder / "usage.tsv", []
        flags = ("--by", "model", "--sum", "bytes", "--min-handsets", 0)
        jobs = {
            "ours": lambda: timed(lambda: tacit("usage", "--db", self.db, self.log, *flags, output=output)),
            "theirs": lambda: timed(
                lambda: rows.append(self.peer.execute(USAGE, {"log": str(self.log)}).fetchall())
            ),
        }
        ours, theirs = best_in_turns(jobs, self.repeats).values()
        lines = (line.split("\t") for line in output.read_text().split("\n")[1:-1])
        if {(cells[0], int(cells[1]), int(cells[2]), int(cells[4])) for cells in lines} != set(rows[0]):
            sys.exit("usage and DuckDB counted differently")
        print(f"usage by model: {ours:.2f} s, DuckDB {theirs:.2f} s: {theirs / ours:.1f} times as fast")

    def scrub(self) -> None:
        key = self.folder / "key"
        key.write_bytes(os.urandom(32))
        print(f"scrub: {timed(lambda: tacit('scrub', self.log, '--key-file', key)):.2f} s")

        answers = self.folder / "scrubbed.tsv"
        with subprocess.Popen(
            [TACIT, "scrub", self.log, "--key-file", key, "-q"], stdout=subprocess.PIPE
        ) as scrub:
            assert scrub.stdout
            measure(TACIT, "learn", "-", "-q", stdin=scrub.stdout.fileno(), output=answers)
        query = "SELECT count_if(one.model IS DISTINCT FROM other.model), count(*) FROM answers AS one"
        query += f" JOIN read_csv(?, {TSV}) AS other USING (tac)"
        changed, tacs = self.peer.execute(query, [str(answers)]).fetchall()[0]
        print(f"learning from scrub's output changes the model, or its spelling, of {changed} of {tacs} TACs")

    def lookups(self, threads: int) -> float:
        query = f"SELECT string_agg(imei, chr(10)) FROM (FROM read_csv(?, {TSV}) LIMIT {LOOKUPS})"
        imeis = self.peer.execute(query, [str(self.log)]).fetchall()[0][0]
        command = [str(BUILD / "bench_lookups"), str(self.db), str(threads)]
        count, named, _, seconds = subprocess.check_output(command, input=imeis, text=True).split()
        rate = threads * int(count) / float(seconds)
        print(
            f"lookups on {threads} thread(s): {rate / 1e6:.1f} million a second,"
            f" {int(named) / int(count):.0%} with a model"
        )
        return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--log", type=Path, help="a TSV with imei, bytes and user_agent (default: 20 million rows)"
    )
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    log = arguments.log or workload()
    print(f"{log.name}: {log.stat().st_size / 1e9:.1f} GB, {processor()}, DuckDB {duckdb.__version__}")
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        trial = Trial(log, Path(folder), arguments.repeats)
        trial.check_enrich()
        seconds = trial.enrich()
        trial.usage()
        trial.scrub()
        rate = trial.lookups(1)
        trial.lookups(THREADS)
    met = [
        verdict(
            "enrich to a file, over a plain copy", seconds["tacit"] / seconds["copy"], most=MOST_OVER_COPY
        ),
        verdict(
            "enrich to a file, times as fast as DuckDB", seconds["DuckDB"] / seconds["tacit"], LEAST_RATIO
        ),
        verdict("million lookups a second on one thread", rate / 1e6, LEAST_LOOKUPS / 1e6),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
