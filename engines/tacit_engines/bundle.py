"""An archive that runs tacit on nodes that have neither it nor its libraries: they need only Linux and sh."""

from __future__ import annotations

import io
import os
import re
import secrets
import shlex
import subprocess
import tarfile
from pathlib import Path

from . import program
from .program import Failure, Options

# $bundle is where a task finds the unpacked archive.
TACIT = '"$bundle/lib/loader" --library-path "$bundle/lib" "$bundle/lib/tacit"'
PLUGIN = "parquet/libtacit_parquet.so"


def parquet_plugin() -> str:
    """In the places where the command looks."""
    own = Path(program.tacit()).resolve().parent
    users = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    for folder in own, own.parent / "lib/tacit", users / "tacit":
        if (folder / PLUGIN).exists():
            return str(folder / PLUGIN)
    raise Failure(
        "Parquet needs Arrow's library on this machine; install it with tacit-add-parquet, or make parquet"
    )


class Bundle:
    """Scripts name its files through $bundle. Nothing can be added after `close`."""

    def __init__(self, folder: Path, with_parquet: bool = False) -> None:
        self.name = f"tacit-{secrets.token_hex(6)}"
        self.path = folder / f"{self.name}.tar"
        self.archive = tarfile.open(self.path, "w", dereference=True)  # noqa: SIM115
        self.files = 0
        programs = {"tacit": program.tacit(), **({PLUGIN: parquet_plugin()} if with_parquet else {})}
        linked = subprocess.run(
            ["ldd", *programs.values()], capture_output=True, text=True, check=False
        ).stdout
        libraries = re.findall(r"^\s*(?:(\S+) => )?(/.+) \(0x", linked, re.MULTILINE)
        for name, path in {**programs, **dict(libraries)}.items():
            self.archive.add(path, f"lib/{name or 'loader'}")

    def add(self, content: bytes, name: str = "") -> str:
        """Returns the file's path as a shell word."""
        self.files += 1
        entry = tarfile.TarInfo(name or f"file-{self.files}")
        entry.size = len(content)
        self.archive.addfile(entry, io.BytesIO(content))
        return f'"$bundle/{entry.name}"'

    def command(self, command: str, options: Options) -> str:
        """A shell command that runs tacit in a task, with the files that its options name shipped too."""
        table = program.option_table(command)
        files = {name: str(value) for name, value in options.items() if table.get(name, "  ")[1] == "FILE"}
        rest: Options = {"quiet": True, "threads": "1", "memory": "512M"}
        rest.update((name, value) for name, value in options.items() if name not in files)
        shipped = [f"--{name}={self.add(Path(path).read_bytes())}" for name, path in files.items()]
        return " ".join([TACIT, shlex.join(program.words(command, rest)), *shipped])

    def close(self) -> Path:
        self.archive.close()
        return self.path
