"""Hadoop through its own commands: `hadoop fs` and `mapred streaming`."""

from __future__ import annotations

import collections
import os
import re
import secrets
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from . import program, recognition
from .bundle import Bundle
from .program import Failure

# Hadoop tells its client only a task's exit status, so a failed task leaves its message in the work folder.
TASK = """bundle=$(dirname "$0")
export TMPDIR="${{TMPDIR:-$PWD}}"
exec 3>&1
said=$({{
{body}
}} 2>&1 >&3) && exit
status=$?
place=$mapreduce_map_input_file
[ "${{mapreduce_map_input_start:-0}}" = 0 ] || place="$place, from byte $mapreduce_map_input_start"
report() {{ printf 'tacit-input: %s\\n%s\\n' "${{place:-the input of a reducer}}" "$said"; }}
report >&2
[ -f job.xml ] && report | HADOOP_USER_NAME=$mapreduce_job_user_name "$JAVA_HOME/bin/java" -Xmx128m \\
    org.apache.hadoop.fs.FsShell -conf job.xml -put - {failures}"$mapreduce_task_attempt_id"
exit $status
"""


def literal(path: str) -> str:
    """A glob that matches only this path, even in a list that commas separate."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path).replace(",", r"{\,}")


def launcher(name: str) -> str:
    home = os.environ.get("HADOOP_HOME")
    if found := (home and shutil.which(name, path=f"{home}/bin")) or shutil.which(name):
        return found
    raise Failure(f"cannot find the {name} command; put it on PATH, or set HADOOP_HOME")


def task_messages(text: str) -> list[str]:
    reports = (report.partition("\n") for report in text.split("tacit-input: ")[1:])
    said = (
        line.replace("standard input", place) for place, _, rest in reports for line in program.messages(rest)
    )
    return list(dict.fromkeys(said))


class Hadoop:
    def __init__(self, settings: Sequence[str], work: str, quiet: bool) -> None:
        self.settings = [word for setting in settings for word in ("-D", setting)]
        self.shell = [launcher("hadoop"), "fs", *self.settings]
        self.work = f"{work.rstrip('/')}/tacit-work-{secrets.token_hex(6)}"
        self.quiet = quiet

    def fs(self, *words: str, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None) -> str:
        done = subprocess.run(
            [*self.shell, *words],
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout or subprocess.PIPE,
            stderr=subprocess.PIPE,
            check=False,
        )
        if done.returncode:
            last = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
            raise Failure(f"hadoop fs {words[0]} failed: {''.join(last)}")
        return os.fsdecode(done.stdout or b"")

    def listing(self, flag: str, paths: Iterable[str]) -> list[tuple[str, str, str]]:
        """Each entry's kind, size and path."""
        return re.findall(
            r"^([-d])\S+ .*? (\d+) [\d-]{10} \d\d:\d\d (.+)$", self.fs("-ls", flag, *paths), re.M
        )

    def without_hidden(self, pattern: str) -> list[str]:
        """Hadoop's own globs hide only their last step."""
        if not re.search(r"[*?\[{].*/.", pattern):
            return [pattern]
        matches = [path for _, _, path in self.listing("-d", [pattern])]
        shown = [literal(path) for path in matches if not recognition.is_hidden(path, pattern)]
        return [pattern] if len(shown) == len(matches) else shown

    def sizes(self, paths: Iterable[str]) -> dict[str, int]:
        """Of the files in or under the paths, without those that Hadoop hides."""
        return {
            path: int(size)
            for kind, size, path in self.listing("-R", paths)
            if kind == "-" and not path.rpartition("/")[2].startswith(("_", "."))
        }

    def head(self, path: str, size: int) -> bytes:
        command = [*self.shell, "-cat", literal(path)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
            assert reader.stdout
            return reader.stdout.read(size)

    def put(self, local: Path, path: str) -> None:
        with local.open("rb") as file:
            self.fs("-put", "-", path, stdin=file)

    def fetch(self, outputs: Iterable[str], into: Path) -> None:
        with into.open("wb") as file:
            self.fs("-cat", *(f"{literal(output)}/part-*" for output in outputs), stdout=file)

    def remove(self, *paths: str) -> None:
        self.fs("-rm", "-r", "-f", "-skipTrash", *map(literal, paths))

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            yield
        finally:
            try:
                self.remove(self.work)
            except Failure as failure:
                program.say(f"{self.work} is left behind: {failure}")

    def task(self, bundle: Bundle, name: str, body: str) -> str:
        """Adds a shell script to the bundle, and returns the mapper or reducer that runs it."""
        script = TASK.format(body=body, failures=shlex.quote(f"{self.work}/failed-"))
        bundle.add(os.fsencode(script), name)
        return f"sh {bundle.name}/{name}"

    def run(
        self, name: str, bundle: Bundle, inputs: Iterable[str], settings: dict[str, object], *steps: str
    ) -> str:
        """One streaming job. `steps` are its -mapper, -reducer and so on. Returns its output folder."""
        output = f"{self.work}/{name}"
        settings = {
            "mapreduce.job.name": f"tacit {name}",
            "mapreduce.map.output.compress": "true",
            "stream.jobconf.truncate.limit": 20000,
            **settings,
        }
        command = [launcher("mapred"), "streaming"]
        command += [word for key, value in settings.items() for word in ("-D", f"{key}={value}")]
        command += [*self.settings, "-archives", f"{bundle.path.as_uri()}#{bundle.name}", *steps]
        command += [word for path in inputs for word in ("-input", path)]
        self.follow(name, [*command, "-output", output])
        return output

    def follow(self, name: str, command: list[str]) -> None:
        log: collections.deque[str] = collections.deque(maxlen=10000)
        job = None
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as client:
            try:
                for line in client.stdout or ():
                    log.append(line)
                    job = job or re.search(r"Running job: (\S+)", line)
                    shown = re.search(r"Running job: \S+|map \d+% reduce \d+%|Reduce shuffle bytes=\d+", line)
                    if shown and not self.quiet:
                        program.say(f"{name}: {shown[0]}")
            except KeyboardInterrupt:
                client.terminate()
                if job and "_local" not in job[1]:
                    kill = [launcher("mapred"), "job", *self.settings, "-kill", job[1]]
                    subprocess.run(kill, capture_output=True, check=False)
                raise
        if client.returncode:
            raise Failure("\n".join([*self.causes("".join(log)), f"the Hadoop job '{name}' failed"]))

    def causes(self, log: str) -> list[str]:
        try:
            reports = self.fs("-cat", f"{literal(self.work)}/failed-*")
        except Failure:
            reports = ""
        errors = dict.fromkeys(re.findall(r"^.*(?:ERROR|Error|Exception|failed).*$", log, re.MULTILINE))
        return task_messages(reports + log)[:10] or list(errors)[-10:] or log.splitlines()[-10:]
