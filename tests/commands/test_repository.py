"""A repository accumulates, counts nothing twice, and explains itself."""

import gzip
import itertools
import sqlite3
from contextlib import closing

import pytest
from logs import MODELS, TIMED_HEADER, busy_rows, small_rows
from support import dalvik, imei, log_text, tacit

DAYS = [busy_rows(3000, seed=day, tacs=20 + 10 * day, start=1767225600 + 86400 * day) for day in range(3)]


def timed(rows):
    return log_text(rows, TIMED_HEADER)


def load(repository, text, *flags, status=0):
    return tacit("learn", "-", "--db", repository, *flags, stdin=text, status=status)


def query(repository, sql):
    with closing(sqlite3.connect(repository)) as database:
        return database.execute(sql).fetchall()


def contents(repository):
    return [query(repository, f"SELECT * FROM {view} ORDER BY 1, 2") for view in ("answers", "evidence")]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "devices ?#%.db"


@pytest.mark.parametrize("flags", [[], ["--method", "jaccard"], ["--memory", "1M"], ["--coverage", "0.5"]])
def test_days_one_by_one_equal_one_run(db, flags):
    for day in DAYS:
        printed = load(db, timed(day), *flags).out
    assert printed == tacit("learn", "-", *flags, stdin=timed(itertools.chain(*DAYS))).out
    assert [path.name for path in db.parent.iterdir()] == [db.name]


def test_sites_merge_in_any_order_and_share_a_day(tmp_path):
    load(tmp_path / "one.db", timed(itertools.chain(*DAYS)))
    sites = {"north": [DAYS[0], DAYS[1][:900]], "south": [DAYS[1], DAYS[2]], "west": [DAYS[2]]}
    for site, days in sites.items():
        for day in days:
            load(tmp_path / site, timed(day))
    for number, order in enumerate(itertools.permutations(sites)):
        merged = tmp_path / f"{number}.db"
        tacit("merge", "--db", merged, *(tmp_path / site for site in order))
        assert contents(merged) == contents(tmp_path / "one.db")
    assert "already loaded" in tacit("merge", "--db", merged, tmp_path / "north", merged).err
    assert contents(merged) == contents(tmp_path / "one.db")


def test_the_same_content_counts_once(db, tmp_path):
    (tmp_path / "monday.tsv").write_text(timed(DAYS[0]))
    (tmp_path / "copy.gz").write_bytes(gzip.compress(timed(DAYS[0]).encode()))
    first = tacit("learn", tmp_path / "monday.tsv", "--db", db)
    before = db.read_bytes()
    again = tacit("learn", tmp_path / "copy.gz", tmp_path / "monday.tsv", "--db", db)
    assert again.out == first.out and db.read_bytes() == before
    assert "copy.gz: already loaded (in monday.tsv" in again.err


@pytest.mark.parametrize("cut", [150, 1000, 70001, 290017])
def test_a_grown_log_adds_only_its_new_rows(db, tmp_path, cut):
    text = timed(DAYS[0] + DAYS[1])
    load(tmp_path / "one.db", text)
    load(db, text[:cut])
    assert "its start was already loaded" in load(db, text).err
    assert contents(db) == contents(tmp_path / "one.db")
    assert query(db, "SELECT records FROM loads") == [(6000,)]


def test_an_earlier_copy_adds_nothing(db):
    whole = load(db, timed(DAYS[0])).out
    earlier = load(db, timed(DAYS[0][:2000]))
    assert earlier.out == whole and "already loaded" in earlier.err


def test_logs_that_only_start_alike_both_count(db):
    load(db, timed(DAYS[0][:2000]))
    load(db, timed(DAYS[0][:1999] + DAYS[1] + DAYS[0][1999:]))
    assert query(db, "SELECT sum(records) FROM answers") == [(8000,)]


def test_views_give_plain_sql(db):
    rows = [("2026-03-01 10:00:00", imei("35123401", 1), dalvik("QX-200"))]
    load(db, timed([("2026-03-02T12:30:00+02:00", imei("35123401", 2), dalvik("QX-200"))]))
    load(db, timed(rows))
    assert query(db, "SELECT tac, model, handsets, first_seen, last_seen FROM answers") == [
        ("35123401", "QX-200", 2, "2026-03-01T10:00:00Z", "2026-03-02T10:30:00Z")
    ]
    assert query(db, "SELECT * FROM evidence") == [("35123401", dalvik("QX-200").replace("2.1.0", "2"), 2, 2)]
    assert query(db, "PRAGMA user_version") == [(2,)]


def changes(db, *flags):
    rows = tacit("changes", "--db", db, *flags).rows
    return [(row["tac"], row["change"], row["old_model"], row["model"]) for row in rows]


def test_changes_are_those_of_the_last_update(db):
    load(db, log_text([*small_rows(), (imei("35000001", 1), "okhttp/4.9.0")]))
    assert [change for _, change, _, _ in changes(db)] == ["new"] * 4
    later = [(imei(tac, serial), dalvik("QX-9")) for tac in ("35000001", "35000002") for serial in range(5)]
    load(db, log_text([*later, (imei("35123401", 9), dalvik("QX-200"))]))
    assert changes(db) == [("35000001", "changed", "", "QX-9"), ("35000002", "new", "", "QX-9")]
    assert len(changes(db, "--updates", 2)) == 6


def test_a_manual_answer_outlives_loads_and_merges(db, tmp_path):
    load(db, log_text(small_rows()))
    tacit("set", "--db", db, "35-123401-123456-4", "Own name", "--brand", "Qorex")
    tacit("set", "--db", db, "35999999", "Unseen")
    assert changes(db) == [("35999999", "new", "", "Unseen")]
    row = load(db, log_text(small_rows()[::-1])).by_tac["35123401"]
    assert (row["model"], row["brand"], row["status"], row["records"]) == (
        "Own name",
        "Qorex",
        "manual",
        "24",
    )
    tacit("merge", "--db", tmp_path / "all.db", db)
    assert contents(tmp_path / "all.db") == contents(db)
    assert "The traffic alone gives: QX-200" in tacit("explain", "--db", db, "35123401").out

    tacit("set", "--db", db, "35123401", "--remove")
    tacit("set", "--db", db, "35999999", "--remove")
    assert changes(db, "--updates", 2) == [
        ("35123401", "changed", "Own name", "QX-200"),
        ("35999999", "removed", "Unseen", ""),
    ]
    assert dict(query(db, "SELECT tac, model FROM answers")) == MODELS
    assert "no manual answer" in tacit("set", "--db", db, "35123401", "--remove", status=1).err


@pytest.mark.parametrize(
    "words", [["123", "X"], ["35123401"], ["35123401", ""], ["35123401", "351234011234564"]]
)
def test_wrong_manual_answers(db, words):
    load(db, log_text(small_rows()))
    assert "351234011234564" not in tacit("set", "--db", db, *words, status=2).err
    assert dict(query(db, "SELECT tac, model FROM answers")) == MODELS


def test_explain(db):
    guest = [(imei("35123401", 100), dalvik("Visitor V2"))]
    load(db, log_text(small_rows() + guest))
    text = tacit("explain", "--db", db, imei("35123401", 5)).out
    for words in ("35123401 is QX-200", "1. QX-200", "4 of 4 handsets", "Jaccard", "slot:", "runner-up"):
        assert words in text
    assert "Visitor V2 Build/AB1)" in text
    assert "never seen 35000009" in tacit("explain", "--db", db, "35000009", status=1).err


def test_the_method_stays_until_another_is_given(db):
    load(db, timed(DAYS[0]), "--method", "jaccard", "--candidates", 3)
    both = timed(DAYS[0] + DAYS[1])
    later = load(db, timed(DAYS[1]))
    assert later.out == tacit("learn", "-", "--method", "jaccard", "--candidates", 3, stdin=both).out
    assert "--method jaccard" in later.err
    tacit("merge", "--db", db, "--method", "learned")
    learned = tacit("learn", "-", stdin=both).by_tac
    assert dict(query(db, "SELECT tac, coalesce(model, '') FROM answers")) == {
        tac: row["model"] for tac, row in learned.items()
    }


def test_other_keys(db, tmp_path):
    header = ("site", "ua")
    assert load(db, log_text([("kiosk a", dalvik("QX-200"))], header), "--key", "site").by_tac["kiosk a"]
    assert "kiosk a is QX-200" in tacit("explain", "--db", db, "kiosk a").out
    assert "--key" in load(db, log_text(small_rows()), status=1).err
    refused = load(db, log_text([("192.0.2.7", dalvik("QX-200"))], header), "--key", "site", status=1)
    assert "never keeps" in refused.err and b"192.0.2.7" not in db.read_bytes() + refused.err.encode()
