"""What the tests of whole commands share."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TACIT_BUILD", ROOT / "build"))
TACIT = BUILD / "tacit"
SHARED = ROOT.parent / "shared"
SETTINGS = (BUILD / "CMakeCache.txt").read_text()
SANITIZED = "TACIT_SANITIZE:STRING=\n" not in SETTINGS

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
needs_pcap = pytest.mark.skipif("TACIT_PCAP:BOOL=OFF" in SETTINGS, reason="built without libpcap")
needs_plain_build = pytest.mark.skipif(SANITIZED, reason="sanitizers change how memory is used")


class Result:
    def __init__(self, process):
        self.bytes = process.stdout
        self.out = process.stdout.decode(errors="replace")
        self.err = process.stderr.decode(errors="replace")

    @property
    def rows(self):
        """TSV output as one dictionary a row."""
        header, *lines = (line.split("\t") for line in self.out.split("\n")[:-1])
        return [dict(zip(header, line, strict=True)) for line in lines]

    @property
    def by_tac(self):
        return {row["tac"]: row for row in self.rows}

    @property
    def objects(self):
        """JSON Lines output."""
        return [json.loads(line) for line in self.out.splitlines()]


def tacit(*arguments, stdin=b"", status=0, **settings):
    """Runs the command and checks its exit status."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    process = subprocess.run(
        [TACIT, *map(str, arguments)], input=data, capture_output=True, timeout=300, check=False, **settings
    )
    result = Result(process)
    assert process.returncode == status, result.err
    assert "Sanitizer" not in result.err and "runtime error" not in result.err, result.err
    return result


def imei(tac, serial):
    """15 digits with a right Luhn digit."""
    body = f"{tac}{serial:06}"
    total = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(body))
    return body + str(-total % 10)


def dalvik(model):
    return f"Dalvik/2.1.0 (Linux; U; Android 14; {model} Build/AB1)"


def log_text(rows, header=("imei", "user_agent"), delimiter="\t"):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in [*([header] if header else []), *rows])
