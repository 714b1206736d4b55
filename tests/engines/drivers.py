"""Runs the drivers as a user would."""

import contextlib
import subprocess
import threading
import time

import pytest
from support import ROOT, Result

ODD_NAME = 'Monday\'s "big" é, $day'
TIMEOUT = 900


class Drivers:
    def __init__(self, cluster):
        self.cluster = cluster

    def command(self, *words, status=0):
        process = subprocess.run(
            [*map(str, words)],
            env=self.cluster.environment,
            cwd=self.cluster.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
            check=False,
        )
        result = Result(process)
        assert process.returncode == status, result.err[-6000:] + result.out[-2000:]
        return result

    def fs(self, *words):
        return self.command("hadoop", "fs", *words)

    def hadoop(self, *words, status=0):
        return self.command(ROOT / "engines/tacit-hadoop", *words, status=status)

    def spark(self, *words, submit=(), status=0):
        quick = ("--conf", "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        quick += ("--driver-java-options", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        return self.command(
            "spark-submit", *quick, *submit, ROOT / "engines/tacit-spark.py", *words, status=status
        )


def check_same_stages(result, expected):
    assert len(result.objects) == len(expected.objects) > 0
    for stage, same in zip(result.objects, expected.objects, strict=True):
        assert (stage["window"], stage["evicted"]) == (same["window"], same["evicted"])
        for cluster, local in zip(stage["clusters"], same["clusters"], strict=True):
            assert cluster["centroid"] == pytest.approx(local["centroid"], abs=1e-6)


@contextlib.contextmanager
def meanwhile(attempt):
    """Calls `attempt` again and again during the block, until it returns something, which it must."""
    results, ended = [], threading.Event()

    def keep_trying():
        while not results and not ended.is_set():
            results.extend(filter(None, [attempt()]))
            time.sleep(0.05)

    thread = threading.Thread(target=keep_trying)
    thread.start()
    try:
        yield results
    finally:
        ended.set()
        thread.join()
    assert results, f"{attempt.__name__} never happened"
