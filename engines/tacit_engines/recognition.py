"""What recognition needs on either engine: its arguments, the heads of logs, and its last step."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import program
from .program import Failure, Options

HEAD_BYTES = 1 << 20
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


def can_be_split(head: bytes, options: Options) -> bool:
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
