"""Spool folders, followed files and captures: every line counts once, whatever happens to the files."""

import gzip
import shutil
import socket
import subprocess
import time

import packets
import pytest
from network import Network
from support import needs_pcap, tacit
from watching import HEADER, QUICK, Job, assert_holds, crash_repeatedly, records, traffic


@pytest.fixture
def db(tmp_path):
    return tmp_path / "models.db"


@pytest.fixture
def spool(tmp_path):
    (tmp_path / "spool").mkdir()
    return tmp_path / "spool"


def append(path, data):
    with path.open("ab") as file:
        file.write(data.encode() if isinstance(data, str) else data)


def compress(path):
    subprocess.run(["gzip", path], check=True)


def once(source, db, *arguments, status=0):
    return tacit("watch", source, "--db", db, "--once", *QUICK, *arguments, status=status)


def test_a_spool_takes_files_in_any_order_and_format(spool, db):
    parts = [traffic(100, seed) for seed in range(5)]
    with Job("watch", spool, "--db", db, *QUICK) as job:
        (spool / "9.tsv").write_text(HEADER + parts[0])
        job.until_stored(db, 100)
        (spool / "1.tsv.gz").write_bytes(gzip.compress(parts[1].encode()))
        (spool / "day").mkdir()
        (spool / "day" / "2.csv").write_text((HEADER + parts[2]).replace("\t", ","), encoding="utf-16")
        (spool / "3.tsv").write_text(parts[3].rstrip("\n"))
        for name in ("4.tsv.part", ".hidden", "_SUCCESS"):
            (spool / name).write_text(parts[4])
        job.until_stored(db, 400)
        (spool / "4.tsv.part").rename(spool / "4.tsv")
        job.until_stored(db, 500)
        job.stop()
    assert_holds(db, "".join(parts))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_may_be_written_slowly(spool, db, pack):
    data = pack((HEADER + traffic(3000)).encode())
    with Job("watch", spool, "--db", db, "--latency", "50ms") as job:
        for start in range(0, len(data), len(data) // 7):
            append(spool / "log", data[start : start + len(data) // 7])
            time.sleep(0.07)
        job.until_stored(db, 3000)
        job.stop()
        assert job.err.count("\n") == 1
    assert_holds(db, traffic(3000))


def test_renamed_compressed_and_touched_files_are_not_new(spool, db):
    for number in range(4):
        (spool / f"{number}.tsv").write_text(HEADER + traffic(100, number))
    once(spool, db)
    (spool / "done").mkdir()
    (spool / "0.tsv").rename(spool / "done" / "zero")
    compress(spool / "1.tsv")
    (spool / "2.tsv").touch()
    append(spool / "3.tsv", traffic(7, 9))
    compress((spool / "3.tsv").rename(spool / "3.old"))
    once(spool, db)
    assert records(db) == 407
    moved = shutil.copytree(spool, spool.with_name("moved"))
    once(moved, db, "--job", spool.resolve())
    assert records(db) == 407


def test_files_that_start_alike_or_share_a_name_are_all_read(spool, db):
    (spool / "a").write_text(traffic(200))
    once(spool, db)
    (spool / "b").write_text(traffic(150) + traffic(150, seed=3))
    once(spool, db)
    (spool / "a").write_text(traffic(400, seed=2))
    once(spool, db)
    assert_holds(db, traffic(200) + traffic(150) + traffic(150, seed=3) + traffic(400, seed=2))


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
def test_other_line_endings(spool, db, ending):
    for text in (HEADER + traffic(1000), traffic(10, 2)):
        append(spool / "log", text.replace("\n", ending))
        once(spool, db)
    assert_holds(db, traffic(1000) + traffic(10, 2))


def test_a_damaged_archive_waits_for_its_replacement(spool, db):
    data = gzip.compress(traffic(30000).encode())
    (spool / "1.gz").write_bytes(data[: len(data) * 3 // 4])
    (spool / "2.tsv").write_text(traffic(10, 2))
    assert "1.gz: the gzip data is cut short" in once(spool, db).err
    assert "cut short" in once(spool, db, "--strict", status=1).err
    (spool / "1.gz").write_bytes(data)
    once(spool, db)
    assert records(db) == 30010


@pytest.mark.parametrize("columns", [[], ["--imei", "imei", "--agent", "user_agent"]])
@pytest.mark.parametrize(
    "stray",
    [
        b"Logs arrive here.\nDo not delete.\n",
        b"9e107d9d372bb6826bd81d3542a419d6  1.tsv\n",
        b"9e107d9d",
        bytes(range(256)),
    ],
)
def test_a_file_that_is_no_log_is_named_and_the_job_goes_on(spool, db, stray, columns):
    (spool / "1.tsv").write_text(HEADER + traffic(10))
    (spool / "1.tsv.md5").write_bytes(stray)
    (spool / "2.tsv").write_text(HEADER + traffic(10, 2))
    assert once(spool, db, *columns).err.count("1.tsv.md5") == 1
    assert records(db) == 20
    assert "1.tsv.md5" in once(spool, db, "--strict", *columns, status=1).err


def test_a_file_whose_columns_change_is_named_and_the_job_goes_on(spool, db):
    (spool / "1.tsv").write_text(HEADER + traffic(50) + "user_agent\timei\n")
    (spool / "2.tsv").write_text(HEADER + traffic(10, 2))
    assert "1.tsv: line 52: a later header" in once(spool, db).err
    assert records(db) == 10


def test_files_that_a_wrong_call_passed_over_are_read_by_the_next(spool, db):
    (spool / "1.tsv").write_text(HEADER + traffic(10))
    assert "none of its files" in once(spool, db, "--agent", "wrong", status=1).err
    once(spool, db)
    (spool / "2.tsv").write_text(HEADER + traffic(10, 2))
    assert "2.tsv" in once(spool, db, "--agent", "wrong").err
    once(spool, db)
    assert records(db) == 20


LONG_HEADER = HEADER.replace("\n", "\t" + "remark_" * 700 + "\n")


def under_long_header(count, seed):
    return LONG_HEADER + traffic(count, seed).replace("\n", "\t-\n")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("how", ["other names", "one name", "one file"])
def test_files_with_one_long_header_are_told_apart(spool, db, pack, how):
    counts = [200, 300, 100, 100]
    for seed, count in enumerate(counts):
        for old in spool.iterdir() if how == "other names" else []:
            old.unlink()
        path = spool / (str(seed) if how == "other names" else "log")
        path.write_bytes(pack(under_long_header(count, seed).encode()))
        once(path if how == "one file" else spool, db, "--settle", 0)
    assert_holds(db, "".join(traffic(count, seed) for seed, count in enumerate(counts)))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_that_is_uploaded_again_in_place(spool, db, pack):
    data = pack((HEADER + traffic(3000)).encode())
    (spool / "log").write_bytes(data)
    with Job("watch", spool, "--db", db, "--latency", "50ms") as job:
        job.until_stored(db, 3000)
        (spool / "log").write_bytes(b"")
        for piece in (data[:100], data[100:9000], data[9000:], pack(traffic(10, 2).encode())):
            time.sleep(0.12)
            append(spool / "log", piece)
        job.until_stored(db, 3010)
        job.stop()
    assert_holds(db, traffic(3000) + traffic(10, 2))


def test_the_repository_may_be_in_the_spool(spool):
    (spool / "1.tsv").write_text(traffic(10))
    for _ in range(2):
        once(spool, spool / "models.db")
    assert records(spool / "models.db") == 10


def test_two_watchers_of_one_source_count_once(spool, db):
    (spool / "1.tsv").write_text(traffic(10))
    with Job("watch", spool, "--db", db, *QUICK) as first, Job("watch", spool, "--db", db, *QUICK) as second:
        for number in range(2, 600):
            (spool / f"{number}.tsv").write_text(traffic(10, number))
            time.sleep(0.1)
            if losers := [job for job in (first, second) if job.process.poll()]:
                break
        assert "another process is adding" in losers[0].err
    once(spool, db)
    assert records(db) == 10 * number


def by_renaming(log, name):
    log.rename(log.with_name(name))


def by_copying(log, name):
    shutil.copy(log, log.with_name(name))
    log.write_bytes(b"")


def by_compressing(log, name):
    compress(log.rename(log.with_name(name)))


ROTATIONS = [by_renaming, by_copying, by_compressing]


@pytest.mark.parametrize("rotate", ROTATIONS)
def test_a_followed_file_rotates(spool, db, rotate):
    log = spool / "proxy.log"
    (spool / "proxy.log.9").write_text(traffic(33, 50))
    (spool / "proxy-errors.log").write_text("no log\n")
    time.sleep(0.02)
    log.write_text(HEADER + traffic(100, 99))
    with Job("watch", log, "--follow", "--db", db, "--agent", "user_agent", *QUICK) as job:
        for number in range(3):
            job.until_stored(db, 100 + 300 * number)
            append(log, traffic(100, 10 + number))
            rotate(log, f"proxy.log.{number}")
            append(log, traffic(200, number))
        job.until_stored(db, 1000)
        job.stop()


@pytest.mark.parametrize("rotate", ROTATIONS)
def test_rotations_while_the_job_is_down(spool, db, rotate):
    log = spool / "proxy.log"
    text = HEADER + traffic(100, 99)
    log.write_text(text)
    once(log, db, "--follow", "--agent", "user_agent")
    for number, name in enumerate(["proxy.log-20260101", "proxy.2.log", "proxy.log.1"]):
        append(log, traffic(100, number))
        rotate(log, name)
        text += traffic(100, number)
    append(log, traffic(5, 7))
    for _ in range(2):
        once(log, db, "--follow", "--agent", "user_agent")
        assert_holds(db, text + traffic(5, 7))


@pytest.mark.parametrize("rotate", ROTATIONS)
def test_rotations_of_a_file_with_a_long_header(spool, db, rotate):
    log = spool / "proxy.log"
    counts = [200, 100, 300, 50]
    for seed, count in enumerate(counts):
        if seed:
            rotate(log, f"proxy.log.{9 - seed}")
        time.sleep(0.02)
        log.write_text(under_long_header(count, seed))
        if seed in (0, 3):
            once(log, db, "--follow")
    assert_holds(db, "".join(traffic(count, seed) for seed, count in enumerate(counts)))


def test_a_writer_that_keeps_its_file_open(spool, db):
    log = spool / "proxy.log"
    with log.open("wb", buffering=0) as writer, Job("watch", log, "--follow", "--db", db, *QUICK) as job:
        text = traffic(101).encode()
        writer.write(text[:-20])
        job.until_stored(db, 100)
        time.sleep(0.3)
        writer.write(text[-20:])
        job.until_stored(db, 101)
        log.write_bytes(b"")  # the writer's next lines follow a hole
        writer.write(traffic(100, 2).encode())
        job.until_stored(db, 201)
        log.unlink()
        log.write_text(traffic(100, 3))
        job.until_stored(db, 301)
        writer.write(traffic(100, 4).encode())
        job.until_stored(db, 401)
        job.stop()
    assert_holds(db, traffic(101) + "".join(traffic(100, seed) for seed in (2, 3, 4)))


@pytest.mark.parametrize("rotate", [None, *ROTATIONS])
def test_kill_9_loses_and_repeats_nothing(spool, db, rotate):
    log = spool / "proxy.log"
    source = [log, "--follow"] if rotate else [spool]
    log.write_text(traffic(10, 99))
    once(source[0], db, *source[1:])

    def feed(number):
        append(log if rotate else spool / str(number), traffic(3000, number))
        if rotate and number % 3 == 2:
            rotate(log, f"proxy.log.{number}")

    crash_repeatedly(["watch", *source, "--db", db, "--batch", 500, "--memory", "8M", *QUICK], feed, 8)
    once(source[0], db, *source[1:])
    assert_holds(db, traffic(10, 99) + "".join(traffic(3000, number) for number in range(8)))


FRAMES = list(Network(1, 50).frames(400))
PARTS = [FRAMES[start::][: len(FRAMES) // 4 + 1] for start in range(0, len(FRAMES), len(FRAMES) // 4 + 1)]


def extracted(frames):
    return tacit("extract", "-", stdin=packets.pcap(frames)).out


@needs_pcap
def test_a_capture_as_a_file_and_as_a_pipe(tmp_path, db):
    (tmp_path / "all.gz").write_bytes(gzip.compress(packets.pcap(FRAMES)))
    for _ in range(2):
        assert "(100.0%)" in tacit("watch", tmp_path / "all.gz", "--db", db).err
    tacit("watch", "-", "--db", tmp_path / "piped.db", stdin=packets.pcap(FRAMES))
    assert_holds(db, extracted(FRAMES))
    assert_holds(tmp_path / "piped.db", extracted(FRAMES))


@needs_pcap
def test_rotated_captures_keep_their_sessions_through_a_crash(spool, db):
    second = packets.pcap(PARTS[1])
    with Job("watch", spool, "--db", db, *QUICK) as job:
        (spool / "0.pcap").write_bytes(packets.pcap(PARTS[0]))
        append(spool / "1.pcap", second[: len(second) // 2])
        job.until(lambda: records(db) >= extracted(PARTS[0]).count("\n"))
        compress(spool / "0.pcap")
    with Job("watch", spool, "--db", db, *QUICK) as job:
        time.sleep(0.5)
        append(spool / "1.pcap", second[len(second) // 2 :])
        job.until_stored(db, extracted(PARTS[0] + PARTS[1]).count("\n") - 1)
        (spool / "2.pcap").write_bytes(packets.pcap(PARTS[2]))
        compress(spool / "1.pcap")
        (spool / "3.pcap").write_bytes(packets.pcap(PARTS[3]))
        job.until_stored(db, extracted(FRAMES).count("\n") - 1)
        job.stop()
        assert "backwards" not in job.err
    assert_holds(db, extracted(FRAMES))


@needs_pcap
def test_an_interface(db):
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        address = own.getsockname()
        with Job(
            "watch", "--interface", "lo", "--filter", f"udp port {address[1]}", "--db", db, *QUICK
        ) as job:
            for call in range(1000):
                own.sendto(packets.register("35123401-123456-0", "QX-200 Qorex IMS 6.0", str(call)), address)
                time.sleep(0.05)
                if "permission" in job.err:
                    pytest.skip("no permission to capture")
                if job.stages:
                    break
            job.stop()
            assert job.stages[0]["new"][0]["tac"] == "35123401"
