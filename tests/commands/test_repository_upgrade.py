"""Files of version 1 open whole, and users who may not write read any repository.

Version 1 made fixtures/loads-v1.db.gz from the texts below: it learned LOGS in their order, then the
partial result of BATCH with `--load-id batch`, and then watched a folder `spool` that held SPOOLED as 1.tsv,
with `--job spool`.
"""

import ctypes
import gzip
import sqlite3
from contextlib import closing, contextmanager

import pytest
from logs import TIMED_HEADER
from support import ROOT, dalvik, imei, log_text, tacit
from watching import query, records

IDENTITIES = ["07700 900123", "35123401/765432/1", "a45e.60c2.119f", "addr_10.45.3.77"]


def day(number, count=300):
    rows = [
        (1767225600 + 86400 * number + row, imei(f"3512340{tac}", row % 50 + number), dalvik(f"QX-{tac}00"))
        for row in range(count)
        for tac in [number + row % 3]
    ]
    return log_text(rows, TIMED_HEADER)


LOGS = {
    "monday.tsv": day(0),
    "tuesday.tsv": day(1).replace("\n", "\r\n"),
    "ids.tsv": log_text([(imei("35123409", 1), f"App/1 ({text})") for text in IDENTITIES]),
}
BATCH, SPOOLED, RECORDS = day(2), day(3), 1204


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "folder/old.db"
    path.parent.mkdir()
    path.write_bytes(gzip.decompress((ROOT / "tests/fixtures/loads-v1.db.gz").read_bytes()))
    return path


def load(db, text, *flags):
    return tacit("learn", "-", "--db", db, *flags, stdin=text)


def counts(result):
    return [(row["tac"], row["model"], row["handsets"], row["records"]) for row in result.rows]


def test_it_knows_its_loads_and_keeps_its_answers(old, tmp_path):
    before = tacit("lookup", "--db", old)
    assert query(old, "PRAGMA user_version") == [(1,)]
    for text in LOGS.values():
        assert "already loaded" in load(old, text).err
    partial = tacit("map", stdin=BATCH).bytes
    assert "already loaded" in load(old, partial, "--format", "partial", "--load-id", "batch").err
    (tmp_path / "spool").mkdir()
    (tmp_path / "spool/1.tsv").write_text(SPOOLED)
    tacit("watch", tmp_path / "spool", "--once", "--settle", "0s", "--job", "spool", "--db", old)
    assert counts(tacit("lookup", "--db", old)) == counts(before)
    assert query(old, "SELECT sum(records) FROM evidence") == [(RECORDS,)]
    assert "version 1 of watch" in tacit("learn", tmp_path / "spool", "--db", old).err


@pytest.mark.parametrize("merges", [False, True])
def test_what_it_failed_to_mask_is_masked(old, tmp_path, merges):
    assert all(text.encode() in old.read_bytes() for text in IDENTITIES)
    shown = tacit("explain", "--db", old, "35123409").bytes
    db = tmp_path / "new.db" if merges else old
    tacit("merge", "--db", db, *([old] if merges else []))
    assert b"App/1 (" in shown
    assert not [text for text in IDENTITIES if text.encode() in shown + db.read_bytes()]


def test_its_loads_grow_and_go(old):
    assert "only its 100 new rows" in load(old, day(0, 400)).err
    assert "only its 100 new rows" in load(old, day(1, 400).replace("\n", "\r\n")).err
    assert "version 1 kept no handsets" in tacit("loads", "--db", old, "--remove", "batch").err
    assert records(old) == RECORDS + 200 - 300
    for name in "spool", "ids.tsv":
        tacit("loads", "--db", old, "--remove", name)
    both = day(0, 400) + day(1, 400).split("\n", 1)[1]
    assert tacit("lookup", "--db", old).out == tacit("learn", "-", stdin=both).out


def test_its_loads_are_dropped_only_when_surely_old(old):
    assert len(tacit("loads", "--db", old, "--before", "2026-01-04").rows) == 4
    assert [row["name"] for row in tacit("loads", "--db", old, "--before", "2026-01-05").rows] == ["ids.tsv"]


def test_it_merges_with_itself_and_with_new_loads(old, tmp_path):
    before = counts(tacit("lookup", "--db", old))
    load(tmp_path / "new.db", LOGS["monday.tsv"])
    for into, *others in ("a.db", "new.db", old, old), ("b.db", old, "new.db", "a.db"):
        tacit("merge", "--db", tmp_path / into, *(tmp_path / other for other in others))
        assert counts(tacit("lookup", "--db", tmp_path / into)) == before
    assert query(old, "PRAGMA user_version") == [(1,)]


def obey_permissions():
    """Makes root heed a file's mode, as other users do."""
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


@contextmanager
def read_only(folder):
    """Gives a way to run tacit as a user who may not write there."""
    paths = [folder, *folder.iterdir()]
    for path in paths:
        path.chmod(0o555)
    try:
        yield lambda *words, **settings: tacit(*words, preexec_fn=obey_permissions, **settings)
    finally:
        for path in paths:
            path.chmod(0o755)


def test_a_reader_who_may_not_write_opens_it(old, tmp_path):
    untouched = old.read_bytes()
    with read_only(old.parent) as reader:
        assert reader("lookup", "--db", old, "--add", "all").by_tac["35123401"]["model"] == "QX-100"
        assert [row["version"] for row in reader("loads", "--db", old).rows] == ["1"] * 5
        assert "QX-100 Build" in reader("explain", "--db", old, "35123401").out
        assert "QX-100 Build" in reader("report", "--db", old).out
        reader("merge", "--db", tmp_path / "new.db", old)
        assert "read-only" in reader("set", "--db", old, "35123401", "X", status=1).err
    assert old.read_bytes() == untouched and list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("by_link", [False, True])
def test_such_a_reader_sees_the_last_commit_during_a_load(old, tmp_path, by_link):
    load(old, day(4))
    (tmp_path / "link.db").symlink_to(old)
    with closing(sqlite3.connect(old, isolation_level=None)) as writer:
        writer.execute("SELECT * FROM answers").fetchall()
        committed = load(old, day(5)).out
        writer.executescript(
            "PRAGMA cache_size = 1; BEGIN IMMEDIATE; DELETE FROM learned; DELETE FROM devices"
        )
        assert old.with_name("old.db-wal").stat().st_size
        with read_only(old.parent) as reader:
            assert reader("lookup", "--db", tmp_path / "link.db" if by_link else old).out == committed
