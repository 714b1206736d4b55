"""What recognition needs on either engine: its arguments, the heads of logs, and its last step."""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import program
from .program import Failure, Options

HEAD_BYTES = 1 << 20
PARQUET = b"PAR1"
INPUT_BYTES_A_REDUCER = 8 << 30
# These describe the logs, which only the mappers see.
LOG_ONLY = ("format", "sessions")


def add_arguments(parser: argparse.ArgumentParser, split_size: str, but: tuple[str, ...] = ()) -> None:
    parser.add_argument(
        "--split-size",
        type=program.size,
        default=split_size,
        metavar="SIZE",
        help=f"the most input for a task (default: {split_size})",
    )
    parser.add_argument("--reducers", type=program.count, metavar="N", help="(default: one for each 8 GiB)")
    program.add_options(parser, "learn", but=("interface", "filter", *but))


def check_options(options: Options) -> None:
    """Lets tacit judge the options now, not after an hour's work."""
    checks = [program.run("map", options, os.devnull)]
    learned = program.run("learn", last_step_options(options), os.devnull)
    checks += [learned] if learned.returncode == 2 else []
    if "db" in options and os.path.exists(str(options["db"])) and os.path.getsize(str(options["db"])):
        checks.append(program.run("changes", {"db": options["db"]}))
    for check in checks:
        if check.returncode:
            raise Failure(
                "\n".join(program.messages(check.stderr.decode(errors="replace"))), check.returncode
            )
    if "db" in options and not os.access(Path(str(options["db"])).absolute().parent, os.W_OK):
        raise Failure(f"{options['db']}: cannot write in that folder; the repository is a local file")


def is_hidden(path: str, pattern: str) -> bool:
    """Whether a wildcard matched what Hadoop hides, such as the _temporary of a job that is still writing."""
    steps = zip(reversed(path.rstrip("/").split("/")), reversed(pattern.rstrip("/").split("/")))  # noqa: B905
    return any(name.startswith(("_", ".")) and re.match(r"[*?\[{]", given) for name, given in steps)


def marks(sizes: dict[str, int]) -> Iterator[str]:
    """For the first file, the first two, and so on. They are letters, which nothing masks as an id."""
    digest = hashlib.sha256()
    for file in sorted(sizes.items()):
        digest.update(repr(file).encode())
        yield "".join(chr(ord("g") + byte % 20) for byte in digest.digest()[:16])


def can_be_split(head: bytes, options: Options) -> bool:
    if head.startswith(PARQUET):
        return False
    with tempfile.NamedTemporaryFile() as file:
        file.write(head)
        file.flush()
        return not program.run("map", {**options, "head": file.name}, os.devnull).returncode


def reducers(input_bytes: int) -> int:
    return min(1000, input_bytes // INPUT_BYTES_A_REDUCER + 1)


def has_rows(result: Path) -> bool:
    with result.open("rb") as lines:
        return any(b"|device|" in line for line in lines)


def last_step_options(options: Options) -> Options:
    return {**{name: value for name, value in options.items() if name not in LOG_ONLY}, "format": "partial"}


def learn(result: Path, options: Options, stdout: int | None = None) -> None:
    """The only step that touches the repository, and it starts only when the whole result is here."""
    command = [program.tacit(), *program.words("learn", last_step_options(options)), "--", str(result)]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, check=False)
    sys.stderr.write(done.stderr.decode(errors="replace").replace(str(result), "the job's result"))
    if done.returncode:
        raise Failure("" if done.stderr else "the last step was killed", 2 if done.returncode == 2 else 1)


def learn_files(result: Path, options: Options, sizes: dict[str, int]) -> None:
    """Names the load after its files and their sizes, so that a job replaces only what it has read again."""
    if "db" not in options or "load-id" in options:
        return learn(result, options)
    *fewer, mark = marks(sizes)
    place = re.sub(r"^\w+:(//[^/]*)?", "", os.path.commonprefix(list(sizes)))
    place = place if len(sizes) == 1 else place.rpartition("/")[0]
    repository = {name: options[name] for name in ("db", "wait") if name in options}
    listed = program.run("loads", {**repository, "output": "tsv"}).stdout.decode()
    jobs = {found[2]: found for found in re.finditer(r"(?:^|\t)(job ([g-z]{16}) on ([^\t]*))", listed, re.M)}
    covered = [jobs.pop(each)[1] for each in fewer if each in jobs]
    if mark not in jobs and any(job[3] == place for job in jobs.values()):
        program.say("an earlier job read other files there, and still counts; see --load-id and tacit loads")
    # The old load goes only once the new one is in. If this is cut short, running it again ends the work.
    named = {**options, "load-id": f"job {mark} on {place}"}
    for name in covered:
        learn(result, {**named, "quiet": True}, subprocess.DEVNULL)
        if (removed := program.run("loads", {**repository, "remove": name})).returncode:
            raise Failure("\n".join(program.messages(removed.stderr.decode(errors="replace"))))
        program.say("this job replaces an earlier one on fewer of its files")
    learn(result, named)
