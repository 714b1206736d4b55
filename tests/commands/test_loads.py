"""Loads can be named, replaced, taken out and dropped, and no row counts twice by any way in."""

import gzip
import os
import subprocess

import packets
import pytest
from logs import TIMED_HEADER, busy_rows, small_rows
from network import Network
from support import BUILD, TACIT, dalvik, imei, log_text, needs_pcap, tacit
from watching import query, records

DAYS = [busy_rows(2000, seed=day, tacs=40 - 10 * day, start=1767225600 + 86400 * day) for day in range(3)]


@pytest.fixture
def db(tmp_path):
    return tmp_path / "devices.db"


@pytest.fixture
def write(tmp_path):
    def write(name, rows, header=TIMED_HEADER):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        data = log_text(rows, header).encode()
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return write


def contents(db):
    return [query(db, f"SELECT * FROM {view} ORDER BY 1, 2") for view in ("answers", "evidence", "tacs")]


def names(db):
    return [row["name"] for row in tacit("loads", "--db", db).rows]


def test_the_list(db, write):
    tacit(
        "learn", write("monday.tsv", DAYS[0]), write("trace-001017654321098", small_rows(), None), "--db", db
    )
    first, second = tacit("loads", "--db", db).rows
    assert [first[name] for name in ("name", "records", "first_seen", "last_seen", "id")] == [
        *("monday.tsv", "2000", "2026-01-01T00:00:00Z", "2026-01-01T00:33:19Z", "1")
    ]
    assert (second["name"], second["last_seen"]) == ("trace-...", "")


@pytest.mark.parametrize("removed", range(3))
def test_a_removed_load_leaves_no_trace(db, write, tmp_path, removed):
    logs = [write(f"{day}.tsv", rows) for day, rows in enumerate(DAYS)]
    for log in logs:
        tacit("learn", log, "--db", db)
    whole = contents(db)
    assert len(tacit("loads", "--db", db, "--remove", logs[removed]).rows) == 2
    tacit("learn", *logs[:removed], *logs[removed + 1 :], "--db", tmp_path / "never.db")
    assert contents(db) == contents(tmp_path / "never.db")
    tacit("learn", *logs, "--db", db)
    assert contents(db) == whole


def test_a_name_must_mean_one_load(db, write, tmp_path):
    tacit("learn", write("a/part", DAYS[0]), write("b/part", DAYS[1]), "--db", db)
    assert "'#1', '#2'" in tacit("loads", "--db", db, "--remove", "part", status=1).err
    assert "no load is named other" in tacit("loads", "--db", db, "--remove", "other", status=1).err
    assert "takes a date" in tacit("loads", "--db", db, "--before", "soon", status=2).err
    assert "no such" in tacit("loads", "--db", tmp_path / "new.db", "--remove", "x", status=1).err
    assert [row["id"] for row in tacit("loads", "--db", db, "--remove", "#1").rows] == ["2"]
    assert tacit("loads", "--db", db, "--remove", "part").rows == tacit("lookup", "--db", db).rows == []


def test_a_partition_comes_back_compacted_and_restated(db, write):
    named = ("--db", db, "--load-id", "day=2026/01/01")
    first = tacit("learn", write("a/0", DAYS[0][:700]), write("a/1.gz", DAYS[0][700:]), *named)
    again = tacit("learn", write("b/0", DAYS[0][::-1]), *named)
    assert again.out == first.out and "already loaded" in again.err
    restated = write("c/0", DAYS[2])
    assert tacit("learn", restated, *named).out == tacit("learn", restated).out
    (restated.parent / "1.gz").write_bytes(gzip.compress(log_text(DAYS[1]).encode())[:-50])
    tacit("learn", restated.parent, *named, status=1)
    assert (names(db), records(db)) == (["day=2026/01/01"], 2000)
    assert "--db" in tacit("learn", restated, "--load-id", "x", status=2).err


@pytest.mark.parametrize("flags", [([], ["--load-id", "a"]), (["--load-id", "a"], [])])
def test_a_file_counts_once_with_and_without_a_name(db, write, flags):
    for each in flags:
        tacit("learn", write("a.tsv", DAYS[0]), "--db", db, *each)
    assert (names(db), records(db)) == (["a"], 2000)


def test_two_sites_may_use_one_name(db, write, tmp_path):
    sites = [tmp_path / "north.db", tmp_path / "south.db"]
    for site, rows in zip(sites, DAYS, strict=False):
        tacit("learn", write("log", rows), "--db", site, "--load-id", "monday")
    assert "both count" in tacit("merge", "--db", db, *sites).err
    tacit("learn", write("log", DAYS[2][:500]), "--db", sites[0], "--load-id", "monday")
    tacit("merge", "--db", db, *sites)
    assert records(db) == 2500


def test_other_columns_replace_a_wrong_run(db, write):
    log = write("log", [(*row, "example.org/1") for row in DAYS[0]], (*TIMED_HEADER, "referrer"))
    tacit("learn", log, "--db", db, "--agent", "referrer")
    mended = tacit("learn", log, "--db", db)
    assert mended.out == tacit("learn", log).out and "it replaces log" in mended.err
    assert not query(db, "SELECT * FROM evidence WHERE agent LIKE 'example%'")


def test_a_grown_file_from_other_columns_is_said_to_replace(db, write):
    rows, header = [(*row, "example.org/1") for row in DAYS[0]], (*TIMED_HEADER, "referrer")
    tacit("learn", write("log", rows[:900], header), "--db", db, "--agent", "referrer")
    mended = tacit("learn", write("log", rows, header), "--db", db)
    assert "it replaces log" in mended.err and "new rows" not in mended.err and records(db) == 2000


def test_a_named_load_asks_for_its_name(db, write):
    log = write("log", [(*row, "example.org") for row in DAYS[0]], (*TIMED_HEADER, "host"))
    named, hosts = ("learn", log, "--db", db, "--load-id", "day"), ("--hosts", "host")
    tacit(*named)
    assert "repeat that load's --load-id" in tacit("learn", log, "--db", db, *hosts).err
    assert "it replaces day" in tacit(*named, *hosts).err
    assert "repeat" not in tacit(*named, *hosts).err


def test_old_loads_are_dropped_and_answers_stay(db, write, tmp_path):
    logs = [write("old", busy_rows(30000, seed=9, tacs=400)), write("new", DAYS[2])]
    before = tacit("learn", *logs, "--db", db).by_tac
    size = db.stat().st_size
    assert len(tacit("loads", "--db", db, "--before", "2026-01-01T05:00").rows) == 2
    assert [row["name"] for row in tacit("loads", "--db", db, "--before", "2026-01-02").rows] == ["new"]
    assert db.stat().st_size < size * 0.75
    left = tacit("learn", logs[1]).by_tac
    expected = {tac: left.get(tac, {**row, "records": "0", "handsets": "0"}) for tac, row in before.items()}
    assert tacit("lookup", "--db", db).by_tac == expected

    retired = max(expected.keys() - left.keys())
    tacit("learn", "-", "--db", db, "--load-id", "x", stdin=log_text([(imei(retired, 1), dalvik("Z9"))]))
    tacit("loads", "--db", db, "--remove", "x")
    tacit("merge", "--db", tmp_path / "all.db", db)
    assert (
        tacit("lookup", "--db", db).by_tac == tacit("lookup", "--db", tmp_path / "all.db").by_tac == expected
    )


@pytest.mark.parametrize("stored", [False, True])
def test_copies_in_one_run_count_once(db, write, tmp_path, stored):
    log, other = write("a.tsv", DAYS[0]), write("b.tsv", DAYS[1])
    (tmp_path / "crlf.tsv").write_bytes(log.read_bytes().replace(b"\n", b"\r\n"))
    copies = [write("early.tsv", DAYS[0][:900]), log, write("a.tsv.gz", DAYS[0]), tmp_path / "crlf.tsv"]
    result = tacit("learn", *copies, other, *(["--db", db] if stored else []))
    assert result.out == tacit("learn", log, other).out
    assert result.err.count("not counted again") + result.err.count("only its") == 3


@pytest.mark.parametrize("stored", [False, True])
def test_an_overlap_that_cannot_be_resolved_is_told(db, write, stored):
    logs = [write("a", DAYS[0]), write("b", DAYS[0][:900] + DAYS[1][:100])]
    result = tacit("learn", *logs, *(["--db", db] if stored else []))
    assert sum(int(row["records"]) for row in result.rows) == 3000 and "seems to overlap" in result.err


def test_a_sorted_copy_is_told(db, write):
    assert (
        "seems to overlap a,"
        in tacit("learn", write("a", DAYS[0]), write("b", DAYS[0][::-1]), "--db", db).err
    )


@pytest.mark.parametrize("threads", [1, 4])
def test_bad_files_are_named_and_the_rest_are_loaded(db, write, threads):
    good = [write(f"logs/{day}.tsv.gz", rows) for day, rows in enumerate(DAYS)]
    folder = good[0].parent
    (folder / "0.tsv.gz.md5").write_text("9e107d9d372bb6826bd81d3542a419d6  0.tsv.gz\n")
    cut = write("logs/1a.tsv.gz", busy_rows(20000, seed=7))
    cut.write_bytes(cut.read_bytes()[:-999])
    (folder / "1b.tsv").symlink_to("gone")
    for _ in range(2):
        told = tacit("learn", folder, "--db", db, "--threads", threads, "--agent", "user_agent", status=1).err
        assert all(words in told for words in ("0.tsv.gz.md5: ", "1a.tsv.gz: ", "1b.tsv: ", "3 of 6 files"))
        assert tacit("lookup", "--db", db).out == tacit("learn", *good).out


def test_a_refused_job_leaves_no_repository(db, write):
    logs = [write("logs/a", DAYS[0]), write("logs/b", DAYS[1])]
    tacit("learn", *logs, "--db", db, "--agent", "absent", status=2)
    tacit("learn", *logs, "--db", db, "--add", "absent", status=2)
    tacit("learn", *logs, "--db", db, "--key", "imei", status=1)
    assert [path.name for path in db.parent.iterdir()] == ["logs"]


def test_loaded_files_are_not_read_again(db, write):
    logs = [write(f"logs/{day}", rows) for day, rows in enumerate(DAYS[:2])]
    tacit("learn", logs[0].parent, "--db", db)
    write("logs/2", DAYS[2])
    assert "2000 rows from 3 files" in tacit("learn", logs[0].parent, "--db", db).err
    times = logs[0].stat()
    logs[0].write_bytes(logs[0].read_bytes().replace(b"QX-1", b"QY-1"))
    os.utime(logs[0], ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "added 2000" in tacit("learn", logs[0].parent, "--db", db).err


def test_others_write_while_a_load_reads(db, write):
    first, last = write("first", DAYS[0]), db.with_name("pipe")
    tacit("learn", write("seed", DAYS[2]), "--db", db)
    os.mkfifo(last)
    command = [TACIT, "learn", first, last, "--db", db, "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as job, last.open("w") as pipe:
        tacit("set", "--db", db, "35999999", "Own name", "--wait", "0s")
        pipe.write(log_text(DAYS[1], TIMED_HEADER))
    assert (job.returncode, records(db)) == (0, 6000)


def test_a_key_that_only_looks_personal_can_be_trusted(db):
    text = log_text([("192.0.2.7", dalvik("QX-200"))], ("site", "ua"))
    assert "--trust-key" in tacit("learn", "-", "--db", db, "--key", "site", stdin=text, status=1).err
    tacit("learn", "-", "--db", db, "--key", "site", "--trust-key", stdin=text)
    assert "is QX-200" in tacit("explain", "--db", db, "192.0.2.7").out


def test_hosts_alone_carry_the_brands_of_a_repository(db):
    header, *lines = (line.split("\t") for line in tacit("simulate", "--encrypted").out.splitlines())
    kept = [header.index(name) for name in ("imei", "host")]
    tacit("learn", "-", "--db", db, stdin=log_text(lines, header))
    assert tacit("lookup", "--db", db).by_tac["86770019"]["brand"] == ""
    hosts = log_text([[line[column] for column in kept] for line in lines], ("imei", "host"))
    assert (
        tacit("learn", "-", "--db", db, "--hosts", "host", stdin=hosts).by_tac["86770019"]["brand"] == "Zeta"
    )


def test_the_example_learns_from_memory_as_the_command_does():
    text = log_text([row[1:] for row in DAYS[0]], None)
    printed = subprocess.check_output([BUILD / "example_learn_from_memory"], input=text, text=True)
    assert printed == tacit("learn", "-", stdin=text).out


@needs_pcap
def test_a_capture_counts_once_with_any_options(db, tmp_path):
    capture, archive = tmp_path / "a.pcap", tmp_path / "a.pcap.gz"
    capture.write_bytes(packets.pcap(list(Network(1, 50).frames(600))))
    archive.write_bytes(gzip.compress(capture.read_bytes()))
    once = tacit("learn", capture).out
    assert tacit("learn", capture, archive).out == tacit("learn", capture, archive, "--db", db).out == once
    flags = ("--hosts", "host", "--radio", "radio", "--add", "radio")
    assert tacit("learn", capture, "--db", db, *flags).out == tacit("learn", capture, *flags).out
