"""A repository survives kills, full disks and bad files, and holds no personal data."""

import base64
import gzip
import random
import resource
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from logs import MODELS, TIMED_HEADER, busy_rows, small_rows
from support import ROOT, TACIT, dalvik, imei, log_text, tacit


def lookup(repository):
    return tacit("lookup", "--db", repository).out


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    """A small repository, a log, the answers before and after loading it, and how long that takes."""
    folder = tmp_path_factory.mktemp("states")
    (folder / "day.tsv").write_text(log_text(busy_rows(50000, seed=3, tacs=600), TIMED_HEADER))
    tacit("learn", "-", "--db", folder / "before.db", stdin=log_text(small_rows()))
    shutil.copy(folder / "before.db", folder / "after.db")
    started = time.monotonic()
    tacit("learn", folder / "day.tsv", "--db", folder / "after.db")
    return folder, lookup(folder / "before.db"), lookup(folder / "after.db"), time.monotonic() - started


@pytest.fixture
def db(states, tmp_path):
    return shutil.copy(states[0] / "before.db", tmp_path / "devices.db")


def start_load(log, repository, **settings):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen([TACIT, "learn", log, "--db", repository], **quiet, **settings)


@pytest.mark.parametrize("tenths", range(1, 11))
def test_a_kill_leaves_all_or_nothing(states, db, tenths):
    folder, before, after, seconds = states
    with start_load(folder / "day.tsv", db) as job:
        time.sleep(seconds * tenths / 10)
        job.kill()
    assert lookup(db) in (before, after)
    tacit("learn", folder / "day.tsv", "--db", db)
    assert lookup(db) == after


@pytest.mark.parametrize("room", [0, 100000, 400000])
def test_a_full_disk_loses_nothing(states, db, room):
    folder, before, after, _ = states
    limit = 33000 + room

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    assert (
        "devices.db" in tacit("learn", folder / "day.tsv", "--db", db, status=1, preexec_fn=limit_files).err
    )
    assert lookup(db) == before
    tacit("learn", folder / "day.tsv", "--db", db)
    assert lookup(db) == after


def test_a_corrupt_archive_keeps_the_files_before_it(states, db, tmp_path):
    folder, _, after, _ = states
    archive = gzip.compress(log_text(busy_rows(20000, seed=4), TIMED_HEADER).encode())
    (tmp_path / "cut.gz").write_bytes(archive[:-999])
    untouched = db.read_bytes()
    assert "cut.gz" in tacit("learn", tmp_path / "cut.gz", "--db", db, status=1).err
    assert db.read_bytes() == untouched
    tacit("learn", folder / "day.tsv", tmp_path / "cut.gz", "--db", db, status=1)
    assert lookup(db) == after
    (tmp_path / "cut.gz").write_bytes(archive)
    rows = tacit("learn", folder / "day.tsv", tmp_path / "cut.gz", "--db", db).rows
    assert sum(int(row["records"]) for row in rows) == 36 + 50000 + 20000


def test_a_failed_first_load_leaves_no_file(tmp_path):
    tacit("learn", "-", "--db", tmp_path / "new.db", stdin="imei\tua\n", status=1)
    tacit("merge", "--db", tmp_path / "new.db", tmp_path / "gone.db", status=1)
    assert "no such repository" in tacit("changes", "--db", tmp_path / "new.db", status=1).err
    assert not list(tmp_path.iterdir())


def test_readers_go_on_and_writers_wait(states, db):
    folder, before, after, _ = states
    with closing(sqlite3.connect(db, isolation_level=None)) as writer:
        writer.executescript("BEGIN IMMEDIATE; DELETE FROM learned")
        assert lookup(db) == before
        assert (
            "another process is writing"
            in tacit("set", "--db", db, "35123401", "X", "--wait", "0.1s", status=1).err
        )
        with start_load(folder / "day.tsv", db) as job:
            time.sleep(0.5)
            assert job.poll() is None
            writer.execute("ROLLBACK")
            assert job.wait() == 0
    assert lookup(db) == after


def test_writers_at_once_all_count(tmp_path):
    for part in range(4):
        (tmp_path / f"{part}.tsv").write_text(log_text(busy_rows(2000, seed=part), TIMED_HEADER))
    logs = [tmp_path / f"{part}.tsv" for part in range(4)]
    jobs = [start_load(log, tmp_path / "new.db") for log in logs + logs]
    assert [(job.communicate()[1], job.returncode)[1] for job in jobs] == [0] * 8
    tacit("learn", *logs, "--db", tmp_path / "one.db")
    assert lookup(tmp_path / "new.db") == lookup(tmp_path / "one.db")


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def overwrite_middle(path):
    data = bytearray(path.read_bytes())
    data[8192:] = random.Random(1).randbytes(len(data) - 8192)
    path.write_bytes(data)


SPOILERS = {
    "not a tacit repository": lambda path: path.write_text("imei\tua\n" * 99),
    "SQLite file, but not": lambda path: (path.unlink(), run_sql(path, "CREATE TABLE mine(x)")),
    "newer tacit": lambda path: run_sql(path, "PRAGMA user_version = 99"),
    "damaged": overwrite_middle,
    "is damaged": lambda path: path.write_bytes(path.read_bytes()[:30000]),
}


@pytest.mark.parametrize("cause", SPOILERS)
def test_other_files_are_refused_untouched(states, db, tmp_path, cause):
    SPOILERS[cause](db)
    untouched = db.read_bytes()
    for words in (["learn", states[0] / "day.tsv"], ["lookup"], ["changes"], ["set", "35123401", "X"]):
        assert cause in tacit(*words, "--db", db, status=1).err
    assert cause in tacit("merge", "--db", tmp_path / "new.db", db, status=1).err
    assert db.read_bytes() == untouched


def test_no_personal_data_is_stored(tmp_path):
    handset, imsi = imei("35123401", 654321), "001017654321098"
    secrets = {
        f"App/1.0 IMEI/{handset}": "654321",
        f"App/1.0 (id={handset[:8]}-{handset[8:14]}-{handset[14]})": "654321",
        f"App/1.0 {imsi}_x": imsi[5:],
        f"App/1.0 *{base64.b64encode(handset.encode()).decode()}": "NjU0",
        "App/1.0 (jo.example+x@mail.example.org)": "jo.example",
        "App/1.0 user=jo.example%40mail.example.org": "jo.example",
        "App/1.0 msisdn:+44 7700 900123": "900123",
        "App/1.0 (tel 447700900456)": "900456",
        "App/1.0 ip=192.0.2.55 via 2001:db8::77aa": "192.0.2",
        "App/1.0 0a:1b:2c:3d:4e:5f": "3d:4e",
        "App/1.0 123e4567-e89b-12d3-a456-426614174000": "e89b",
    }
    log = tmp_path / f"trace-{imsi}.tsv"
    log.write_text(log_text([(imsi, handset, agent) for agent in secrets], ("imsi", "imei", "ua")))
    printed = tacit("learn", log, "--db", tmp_path / "r.db").out
    stored = (tmp_path / "r.db").read_bytes() + printed.encode()
    assert b"App/1.0" in stored
    assert [part for part in [*secrets.values(), "77aa"] if part.encode() in stored] == []


def test_a_version_1_repository_opens_whole(tmp_path):
    db = tmp_path / "old.db"
    db.write_bytes(gzip.decompress((ROOT / "tests/fixtures/repository-v1.db.gz").read_bytes()))
    found = tacit("lookup", "--db", db).by_tac
    assert {tac: row["model"] for tac, row in found.items()} == {**MODELS, "35999999": "Own name"}
    assert (found["35123401"]["handsets"], found["35123401"]["wlan"]) == ("4", "yes")
    assert "already loaded" in tacit("learn", "-", "--db", db, stdin=log_text(small_rows())).err
    # One handset and agent that it has seen, and a new handset.
    more = log_text([(imei("35123401", serial), dalvik("QX-200")) for serial in (100, 555)])
    row = tacit("learn", "-", "--db", db, stdin=more).by_tac["35123401"]
    assert (row["model"], row["handsets"], row["records"]) == ("QX-200", "5", "14")
    assert "QX-200 Build" in tacit("explain", "--db", db, "35123401").out
