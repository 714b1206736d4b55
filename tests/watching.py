"""What the tests of streams that go on share."""

import http.client
import json
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support import BUILD, TACIT, dalvik, imei, log_text, tacit

HEADER = "imei\tuser_agent\n"
QUICK = ("--latency", "50ms", "--settle", "200ms")


def traffic(count, seed=1, tacs=20):
    """Lines without a header; the same TAC always has the same model."""
    chance = random.Random(seed)
    picks = ((chance.randrange(tacs), chance.randrange(500)) for _ in range(count))
    return log_text(((imei(35100000 + tac, serial), dalvik(f"QX-{tac}00")) for tac, serial in picks), None)


def query(db, sql):
    if not db.exists():
        return []
    with closing(sqlite3.connect(db, timeout=30)) as connection:
        try:
            return connection.execute(sql).fetchall()
        except sqlite3.OperationalError:  # it has no tables yet
            return []


def records(db):
    return sum(count for (count,) in query(db, "SELECT records FROM answers"))


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_holds(db, text):
    """The repository has these rows, each once, and has concluded from them."""
    assert tacit("lookup", "--db", db).out == tacit("learn", "-", stdin=text).out


class Job:
    """A command in the background, which is killed if the test leaves it running."""

    def __init__(self, *arguments):
        self.folder = tempfile.TemporaryDirectory()
        self.paths = [Path(self.folder.name, name) for name in ("out", "err")]
        with self.paths[0].open("wb") as out, self.paths[1].open("wb") as err:
            self.process = subprocess.Popen(
                [TACIT, *map(str, arguments)], stdin=subprocess.PIPE, stdout=out, stderr=err, bufsize=0
            )

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.communicate()
        print(self.err)
        self.folder.cleanup()

    @property
    def err(self):
        return self.paths[1].read_text()

    @property
    def stages(self):
        return [json.loads(line) for line in self.paths[0].read_text().split("\n")[:-1]]

    def until(self, condition):
        eventually(lambda: self.process.poll() is not None or condition())
        assert condition(), self.err

    def until_stored(self, db, count):
        self.until(lambda: records(db) >= count)
        assert records(db) == count

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        assert self.process.wait(60) == 0, self.err
        assert "Sanitizer" not in self.err


class Listener(Job):
    """A job that answers HTTP on a free port of loopback."""

    def __init__(self, *arguments):
        super().__init__(*arguments, "--listen", "127.0.0.1:0")

    def __enter__(self):
        try:
            self.until(lambda: re.search(r"listening on .*\n", self.err))
        except AssertionError:
            self.__exit__()
            raise
        self.address = ("127.0.0.1", int(re.search(r"http://127.0.0.1:(\d+)", self.err)[1]))
        return self

    def ask(self, path, body=None, method=None, **headers):
        """The response, with its `text`."""
        with closing(http.client.HTTPConnection(*self.address, timeout=60)) as connection:
            connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def json(self, path, body=None):
        return json.loads(self.ask(path, body).text)

    @property
    def metrics(self):
        lines = (line.rsplit(" ", 1) for line in self.ask("/metrics").text.splitlines() if line[0] != "#")
        return {name: float(value) for name, value in lines}

    def check_metrics(self):
        if not shutil.which("promtool"):
            pytest.skip("promtool is absent")
        subprocess.run(
            ["promtool", "check", "metrics"], input=self.ask("/metrics").text, text=True, check=True
        )


class Kafka:
    """Drives tests/tools/kafka.c."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.address = process.stdout.readline().strip()

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        answer = int(self.process.stdout.readline())
        assert answer >= 0
        return answer

    def send(self, topic, text):
        (self.folder / "messages").write_text(text)
        self.ask("send", topic, self.folder / "messages")

    def source(self, topic):
        return f"kafka://{self.address}/{topic}"


@contextmanager
def kafka_tool(folder, *address):
    if "TACIT_SANITIZE:STRING=thread" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("ThreadSanitizer cannot follow librdkafka's C11 threads")
    command = [BUILD / "tool_kafka", *address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        kafka = Kafka(process, folder)
        if kafka.address == "none":
            pytest.skip("built without Kafka")
        assert kafka.address.startswith("127.0.0.1:")
        yield kafka


def crash_repeatedly(arguments, feed, rounds):
    """Kills the job at random moments, some before it has stored what `feed(round)` gave and some after."""
    chance = random.Random(5)
    for number in range(rounds):
        with Job(*arguments) as job:
            feed(number)
            if number % 2:
                job.until(lambda job=job: job.stages)
            time.sleep(chance.random() * 0.06)
            assert job.process.poll() is None, job.err
