"""An archive that runs tacit on nodes that have neither it nor its libraries: they need only Linux and sh."""

from __future__ import annotations

import io
import re
import secrets
import shlex
import subprocess
import tarfile
from pathlib import Path

from . import program
from .program import Options

# $bundle is where a task finds the unpacked archive.
TACIT = '"$bundle/lib/loader" --library-path "$bundle/lib" "$bundle/lib/tacit"'


class Bundle:
    """Scripts name its files through $bundle. Nothing can be added after `close`."""

    def __init__(self, folder: Path) -> None:
        self.name = f"tacit-{secrets.token_hex(6)}"
        self.path = folder / f"{self.name}.tar"
        self.archive = tarfile.open(self.path, "w", dereference=True)  # noqa: SIM115
        self.files = 0
        self.archive.add(program.tacit(), "lib/tacit")
        linked = subprocess.run(["ldd", program.tacit()], capture_output=True, text=True, check=False).stdout
        for name, path in re.findall(r"^\s*(?:(\S+) => )?(/.+) \(0x", linked, re.MULTILINE):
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
