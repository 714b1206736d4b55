"""The same rows count once, whether `watch` or `learn --db` brings them, and old loads go."""

import gzip
import json
import random
import time

import packets
import pytest
from network import Network
from support import ROOT, dalvik, imei, log_text, needs_pcap, tacit
from watching import HEADER, QUICK, Job, assert_holds, query, records, traffic


@pytest.fixture
def db(tmp_path):
    return tmp_path / "models.db"


@pytest.fixture
def spool(tmp_path):
    (tmp_path / "spool").mkdir()
    return tmp_path / "spool"


def bring(way, path, db):
    """Returns the warnings."""
    small_stages = ("--batch", 500, "--memory", "8M")
    if way == "learn":
        return tacit("learn", path, "--db", db).err
    if way == "pipe":
        return tacit("watch", "-", "--db", db, *small_stages, stdin=path.read_bytes()).err
    source = {"file": [path], "spool": [path.parent], "follow": [path, "--follow"]}[way]
    return tacit("watch", *source, "--db", db, "--once", "--settle", 0, *small_stages).err


TEXT = HEADER + traffic(3000)
COPIES = {
    "gzip": gzip.compress(TEXT.encode()),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "shorter": (HEADER + traffic(2100)).encode(),
    "longer": (HEADER + traffic(4000)).encode(),
}


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("file", "file"),
        ("spool", "spool"),
        ("spool", "learn"),
        ("learn", "spool"),
        ("pipe", "learn"),
        ("file", "pipe"),
    ],
)
def test_a_copy_counts_once(spool, db, first, second, copy):
    (spool / "a").write_text(TEXT)
    bring(first, spool / "a", db)
    (spool / "b").write_bytes(COPIES[copy])
    assert "already loaded" in bring(second, spool / "b", db)
    assert_holds(db, HEADER + traffic(4000 if copy == "longer" else 3000))
    assert len(query(db, "SELECT * FROM loads")) == 1


@pytest.mark.parametrize("way", ["file", "spool"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array(spool, db, way, indent):
    rows = [dict(zip(HEADER.split(), line.split("\t"), strict=True)) for line in TEXT.splitlines()[1:]]
    for count in (2000, 3000):
        (spool / "a.json").write_text(json.dumps(rows[:count], indent=indent))
        bring(way, spool / "a.json", db)
    assert "already loaded" in bring("learn", spool / "a.json", db)
    assert_holds(db, TEXT)


def test_copies_that_come_together(spool, db):
    for name, data in COPIES.items():
        (spool / name).write_bytes(data)
    tacit("watch", spool, "--db", db, "--once", "--settle", 0)
    assert_holds(db, traffic(4000))


@pytest.mark.parametrize("way", ["file", "spool", "pipe"])
def test_a_file_that_only_starts_as_a_load_does_counts_in_full(spool, db, way):
    tacit("learn", "-", "--db", db, stdin=TEXT)
    (spool / "a").write_text(HEADER + traffic(2000) + traffic(900, 2))
    bring(way, spool / "a", db)
    assert_holds(db, TEXT + traffic(2000) + traffic(900, 2))


@pytest.mark.parametrize("seed", range(4))
def test_a_growing_file_by_any_way_in_turn(spool, db, seed):
    chance, log, size = random.Random(seed), spool / "log", len(HEADER) + 200
    ways = ["learn", "learn", "file", "spool", "follow"]
    for _ in range(10):
        size += chance.choice([0, 100, 700, 40000])
        log.write_text(TEXT[: TEXT.find("\n", min(size, len(TEXT) - 1)) + 1])
        bring(chance.choice(ways), log, db)
        assert records(db) == log.read_text().count("\n") - 1
    assert_holds(db, log.read_text())


@pytest.mark.parametrize("way", ["file", "spool"])
def test_a_file_that_stood_still_in_the_middle_of_lines(spool, db, way):
    for size in (200, 230, 600, 5000, len(TEXT) - 30, len(TEXT)):
        (spool / "a").write_text(TEXT[:size])
        bring(way, spool / "a", db)
    assert_holds(db, TEXT)
    assert query(db, "SELECT name, records FROM loads") == [("a", 3000)]


def test_nightly_loads_of_the_file_that_a_live_job_follows(spool, db):
    lines = iter(TEXT.splitlines(keepends=True))
    log = spool / "proxy.log"
    with (
        log.open("wb", buffering=0) as writer,
        Job("watch", log, "--follow", "--db", db, "--latency", 0.3) as job,
    ):
        for _ in range(15):
            writer.write("".join(next(lines) for _ in range(200)).encode())
            tacit("learn", log, "--db", db)
        writer.write("".join(lines).encode())
        job.until_stored(db, 3000)
        job.stop()
    assert_holds(db, TEXT)


@pytest.mark.parametrize("shorter", [5, 1000])
@pytest.mark.parametrize("comes", ["before", "after", "by merge"])
def test_the_rest_of_a_file_does_not_replace_its_start(spool, db, tmp_path, shorter, comes):
    """A job has only the rest when its load was removed, or the file rotated just as it resumed."""
    lines = TEXT.splitlines(keepends=True)

    def watch(rows):
        (spool / "a").write_text("".join(lines[: rows + 1]))
        assert "twice" not in bring("spool", spool / "a", db)

    def learn_start(into):
        tacit("learn", "-", "--db", into, stdin="".join(lines[: shorter + 1]))

    watch(1500)
    tacit("loads", "--db", db, "--remove", "a")
    if comes == "before":
        learn_start(db)
    watch(2000)
    if comes == "after":
        learn_start(db)
    watch(3000)
    holder = db
    if comes == "by merge":
        learn_start(holder := tmp_path / "other.db")
        tacit("merge", db, "--db", holder)
    assert_holds(holder, "".join(lines[: shorter + 1] + lines[1501:]))
    bring("learn", spool / "a", holder)
    assert_holds(holder, TEXT)


def test_a_pipe_that_a_load_overtakes_is_warned_of(db):
    with Job("watch", "-", "--db", db, *QUICK) as job:
        job.process.stdin.write(traffic(100).encode())
        job.until_stored(db, 100)
        tacit("learn", "-", "--db", db, stdin=traffic(200))
        job.process.stdin.write(traffic(10, 2).encode())
        job.until_stored(db, 210)
        job.stop()
        assert "may count twice" in job.err


@needs_pcap
@pytest.mark.parametrize(("first", "second"), [("spool", "learn"), ("learn", "spool")])
def test_a_capture_counts_once(spool, db, first, second):
    (spool / "a.pcap").write_bytes(packets.pcap(list(Network(1, 50).frames(400))))
    bring(first, spool / "a.pcap", db)
    assert "already loaded" in bring(second, spool / "a.pcap", db)
    assert_holds(db, tacit("extract", spool / "a.pcap").out)


def test_many_small_files_are_a_load_each(spool, db):
    for number in range(300):
        (spool / f"{number}.tsv").write_text(HEADER + traffic(5, number))
    tacit("watch", spool, "--db", db, "--once", "--settle", 0)
    assert len(query(db, "SELECT * FROM loads")) == 300
    tacit("loads", "--db", db, "--remove", "0.tsv")
    tacit("watch", spool, "--db", db, "--once", "--settle", 0)
    assert_holds(db, "".join(traffic(5, number) for number in range(1, 300)))


def test_old_loads_go_and_their_files_are_not_read_again(spool, db):
    for days in (40, 20):
        rows = (
            (int(time.time()) - days * 86400, imei(35100000 + days, n), dalvik(f"QX-{days}0"))
            for n in range(30)
        )
        (spool / f"{days}.tsv").write_text(log_text(rows, ("time", "imei", "user_agent")))
    for options in ([], ["--keep-for", "30d"], []):
        tacit("watch", spool, "--db", db, "--once", "--settle", 0, *options)
    assert query(db, "SELECT model, records FROM answers ORDER BY tac") == [("QX-200", 30), ("QX-400", 0)]


def test_positions_of_version_1_resume(spool, db, tmp_path):
    """That release had read the first 200 rows of each log, or 5 of b.tsv, under these jobs' names."""
    db.write_bytes(gzip.decompress((ROOT / "tests/fixtures/watching-v1.db.gz").read_bytes()))
    logs = [spool / "a.tsv", spool / "b.tsv", tmp_path / "proxy.log", tmp_path / "c.tsv"]
    jobs = {"spool": [spool], "followed": [logs[2], "--follow"], "trace-262011234567890": [logs[3]]}
    for count in (230, 260):
        for seed, log in enumerate(logs, 1):
            log.write_text(HEADER + traffic(count, seed))
        for job, source in jobs.items():
            tacit("watch", *source, "--job", job, "--db", db, "--once", "--settle", 0)
        assert records(db) == 4 * count
    assert b"262011234567890" not in db.read_bytes()


def test_hosts_and_radio_types_stream_as_they_load(spool, db, tmp_path):
    rows = [
        (
            imei(35100000 + tac, serial),
            dalvik(f"QX-{tac}00"),
            f"push{serial % 2}.maker.example",
            "NR" if tac else "LTE",
        )
        for serial in range(300)
        for tac in range(3)
    ]
    (spool / "a").write_text(log_text(rows, ("imei", "user_agent", "sni", "rat")))
    options = ("--hosts", "sni", "--radio", "rat")
    tacit("watch", spool, "--db", db, "--once", "--settle", 0, *options)
    watched = tacit("lookup", "--db", db, "--add", "all")
    assert [row["radio"] for row in watched.rows] == ["4G", "5G", "5G"]
    assert watched.out == tacit("learn", spool, "--add", "all", *options).out
