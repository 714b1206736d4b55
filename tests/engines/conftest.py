"""One HDFS for all these tests, and logs that are hard to cut."""

import gzip
import random
import sys

import pytest
from support import ROOT, TACIT, dalvik, imei, log_text, tacit

sys.path += [str(ROOT / "engines"), str(ROOT / "engines/sandbox")]

from drivers import ODD_NAME, Drivers  # noqa: E402
from sandbox import sandbox  # noqa: E402


@pytest.fixture(scope="session")
def cluster():
    with sandbox() as running:
        running.environment["TACIT"] = str(TACIT)
        running.start_hdfs()
        yield running


@pytest.fixture(scope="session")
def run(cluster):
    return Drivers(cluster)


@pytest.fixture(scope="session")
def logs(run, tmp_path_factory):
    """The same folder on this machine and in HDFS: a log of several splits, and one with other columns."""
    root = tmp_path_factory.mktemp("logs")
    folder = root / "logs" / ODD_NAME
    (folder / "later").mkdir(parents=True)
    header, *rows = tacit("simulate", "--rows", 20000).bytes.splitlines(keepends=True)
    for index in range(1000, len(rows), 7):
        rows[index] = rows[index].replace(b"Build/", b"\xff\xe2\x82 %\r| \xc3\xa9 Build/")
    rows[-100] = b"a row that is broken\n"
    (folder / f"{ODD_NAME}.tsv").write_bytes(header + b"".join(rows).rstrip(b"\n"))
    other = log_text([(dalvik("Zed 1"), imei("35999911", n)) for n in range(50)], ("ua", "imei"), "|")
    (folder / "later/other.gz").write_bytes(gzip.compress(other.encode()))
    (folder / "_SUCCESS").write_text("not a log")
    run.fs("-put", root / "logs", "/")
    return folder, f"/logs/{ODD_NAME}"


@pytest.fixture
def repository(tmp_path):
    """One that already has an answer."""
    path = tmp_path / f"{ODD_NAME}.db"
    tacit("learn", "-", "--db", path, stdin=log_text([(imei("35999922", 1), dalvik("Old 1"))]))
    return path


@pytest.fixture
def points(tmp_path):
    draw, path = random.Random(1), tmp_path / f"{ODD_NAME}.csv"
    rows = [[draw.gauss(2 * (axis == row % 3), 1) for axis in range(3)] for row in range(2000)]
    path.write_text(log_text(rows, ("x", "y", "z"), ","))
    return path
