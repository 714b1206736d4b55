"""The tacit command as the drivers see it: where it is, which options it takes, and how it fails."""

from __future__ import annotations

import argparse
import functools
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

# A value is text, True for a switch, or a list for an option that repeats.
Options = dict[str, Any]


class Failure(Exception):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def say(text: str) -> None:
    print(f"tacit: {text}", file=sys.stderr, flush=True)


@functools.cache
def tacit() -> str:
    """$TACIT, or the command that was built or installed with these drivers, or the one on PATH."""
    above = Path(__file__).resolve().parent.parent.parent
    known = [f"{above}/build/tacit", f"{above.parent.parent}/bin/tacit", "tacit"]
    for candidate in [os.environ["TACIT"]] if "TACIT" in os.environ else known:
        if found := shutil.which(candidate):
            return os.path.abspath(found)
    raise Failure("cannot find the tacit command; build it with make, or set TACIT to its path")


@functools.cache
def option_table(command: str) -> dict[str, tuple[str, str, str]]:
    """Each option's short flag, argument and help, from the command itself so that they never differ."""
    text = subprocess.run([tacit(), command, "--help"], capture_output=True, text=True, check=True).stdout
    found = re.findall(r"^  (?:(-\w), )?--([\w-]+)(?:=(\S+))? +(.+)$", text, re.MULTILINE)
    return {name: (letter, argument, help) for letter, name, argument, help in found if name != "help"}


def add_options(parser: argparse.ArgumentParser, command: str, but: Iterable[str] = ()) -> None:
    class Collect(argparse.Action):
        def __call__(self, _: object, into: argparse.Namespace, value: object, __: object = None) -> None:
            if self.metavar == "NAME=VALUE":
                value = [*into.options.get(self.dest, []), value]
            into.options = {**into.options, self.dest: value if self.nargs != 0 else True}

    parser.set_defaults(options={})
    group = parser.add_argument_group(f"options of tacit {command}")
    for name, (letter, argument, text) in option_table(command).items():
        if name not in but:
            flags = [letter, f"--{name}"] if letter else [f"--{name}"]
            arity = None if argument else 0
            text = text.replace("%", "%%")
            group.add_argument(*flags, action=Collect, dest=name, nargs=arity, metavar=argument, help=text)


def words(command: str, options: Options) -> list[str]:
    """The command line for those of the options that the command takes."""
    line = [command]
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if name in option_table(command):
                line.append(f"--{name}" if value is True else f"--{name}={value}")
    return line


def run(command: str, options: Options, *inputs: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [tacit(), *words(command, options), "--", *inputs], capture_output=True, check=False
    )


def messages(text: str) -> list[str]:
    """What tacit said, among an engine's own output."""
    return list(dict.fromkeys(re.findall(r"(?:^|: )tacit: (.+)$", text, re.MULTILINE)))


def size(text: str) -> int:
    match = re.fullmatch(r"(\d+) ?([MGT])(?:i?B)?", text, re.IGNORECASE)
    if not match or not int(match[1]):
        raise argparse.ArgumentTypeError(f"'{text}' is not a size of 1M or more, such as 512M or 2G")
    return int(match[1]) << 10 * (2 + "MGT".index(match[2].upper()))


def count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1")
    return int(text)


def main(body: Callable[[], None]) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        body()
    except (Failure, OSError) as failure:
        for line in str(failure).splitlines():
            say(line)
        sys.exit(getattr(failure, "status", 1))
    except KeyboardInterrupt:
        say("interrupted")
        sys.exit(1)
    sys.exit(0)
