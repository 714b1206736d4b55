"""K-means on either engine: `tacit cluster` keeps the window's policy, and asks here for each pass."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Protocol

from . import program
from .program import Failure


class Engine(Protocol):
    def add(self, points: Path) -> None: ...

    def remove(self, names: list[str]) -> None: ...

    def run_pass(self, centres: Path, sums: Path) -> None: ...


def add_arguments(parser: argparse.ArgumentParser, latency: str, overhead: str) -> None:
    parser.add_argument("source", metavar="SOURCE", help="as for tacit cluster, read on this machine")
    program.add_options(parser, "cluster", but=("engine", "labels", "model", "checkpoint"))
    parser.epilog = f"Here --latency is {latency} and --pass-overhead {overhead} unless they are given."
    parser.set_defaults(options={"latency": latency, "pass-overhead": overhead})


def serve(engine: Engine, folder: Path, first: int, held: list[str]) -> None:
    """One pass. A file of points is named after its last one, and the window starts at number `first`."""
    for path in sorted(folder.glob("points-*")):
        engine.add(path)
        held.append(path.name)
        path.unlink()
    if left := [name for name in held if int(name.removeprefix("points-")) < first]:
        engine.remove(left)
        held[:] = [name for name in held if name not in left]
    engine.run_pass(folder / "centres", folder / "sums")


def cluster(engine: Engine, arguments: argparse.Namespace, folder: Path) -> None:
    requests, their_requests = os.pipe()
    their_replies, replies = os.pipe()
    (folder / "requests").symlink_to(f"/dev/fd/{their_requests}")
    (folder / "replies").symlink_to(f"/dev/fd/{their_replies}")
    command = [program.tacit(), *program.words("cluster", {**arguments.options, "engine": str(folder)})]
    # Where the driver has a standard error of its own, messages must go through that.
    stderr = None if sys.stderr is sys.__stderr__ else subprocess.PIPE
    process = subprocess.Popen(
        [*command, "--", arguments.source],
        pass_fds=(their_requests, their_replies),
        stderr=stderr,
        text=True,
        errors="replace",
    )
    relay = threading.Thread(target=sys.stderr.writelines, args=(process.stderr or (),))
    relay.start()
    os.close(their_requests)
    os.close(their_replies)
    held: list[str] = []
    try:
        with open(requests) as asked, open(replies, "w") as answers:
            for first in asked:
                serve(engine, folder, int(first), held)
                print("done", file=answers, flush=True)
        process.wait()
    finally:
        process.kill()
        process.wait()
        relay.join()
    if process.returncode:
        raise Failure("", 2 if process.returncode == 2 else 1)
