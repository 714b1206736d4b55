"""tacit watch on files and pipes: what it stores, and what it reports."""

import gzip
import os
import pty
import signal
import sqlite3
from contextlib import closing

import pytest
from support import TACIT, dalvik, imei, log_text, tacit
from watching import HEADER, QUICK, Job, assert_holds, query, records, traffic

TAC = "35123401"
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_7 like Mac OS X) Version/26.1 Mobile/15E148 Safari/604.1"


@pytest.fixture
def db(tmp_path):
    return tmp_path / "models.db"


def handsets(agent, serials, tac=TAC):
    return log_text(((imei(tac, serial), agent) for serial in serials), None)


def events(stages, kind):
    return [event for stage in stages for event in stage[kind]]


def dissent(db, history, recent, *arguments):
    tacit("learn", "-", "--db", db, stdin=HEADER + traffic(300) + history)
    stages = tacit("watch", "-", "--db", db, *arguments, stdin=HEADER + recent).objects
    return [(each["tac"], each["model"], each["recent_model"]) for each in events(stages, "disagreeing")]


@pytest.mark.parametrize("window", ["auto", "paper", "all", "700"])
@pytest.mark.parametrize("method", ["learned", "jaccard"])
def test_a_finished_stream_gives_the_answers_of_learn(db, tmp_path, window, method):
    log = tmp_path / "log.tsv"
    log.write_bytes(tacit("simulate", "--rows", 12000).bytes)
    stages = tacit("watch", log, "--db", db, "--window", window, "--method", method).objects
    learned = tacit("learn", log, "--method", method)
    assert tacit("lookup", "--db", db).out == learned.out
    assert sum(stage["added"] for stage in stages) == 12000
    assert sorted(each["tac"] for each in events(stages, "new")) == sorted(learned.by_tac)
    assert not events(stages, "disagreeing")


def test_a_file_is_counted_once_however_it_is_named(db, tmp_path):
    log = tmp_path / "log.tsv"
    log.write_text(HEADER + traffic(500))
    tacit("watch", log, "--db", db)
    assert "0 rows after the saved position" in tacit("watch", "./log.tsv", "--db", db, cwd=tmp_path).err
    log.write_text(HEADER + traffic(800))
    assert tacit("watch", log, "--db", db).objects[-1]["points"] == 800
    assert_holds(db, log.read_text())


def test_a_compressed_pipe(db):
    tacit("watch", "-", "--db", db, stdin=gzip.compress((HEADER + traffic(500)).encode()))
    tacit("watch", "-", "--db", db, stdin=traffic(70, seed=2))
    assert_holds(db, traffic(500) + traffic(70, seed=2))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_news_comes_while_the_pipe_is_open(db, how):
    with Job("watch", "-", "--db", db, *QUICK) as job:
        job.process.stdin.write((HEADER + handsets(dalvik("QX-200"), range(30))).encode())
        job.until(lambda: job.stages)
        assert [(each["tac"], each["model"]) for each in events(job.stages, "new")] == [(TAC, "QX-200")]
        job.process.stdin.write(handsets(dalvik("Zeta 9"), range(30)).encode())
        job.until(lambda: events(job.stages, "disagreeing"))
        job.stop(how)
        assert [each["recent_model"] for each in events(job.stages, "disagreeing")] == ["Zeta 9"]
    assert records(db) == 60


def test_answers_catch_up_when_the_stream_pauses(db):
    with Job("watch", "-", "--db", db, "--latency", "10ms") as job:
        job.process.stdin.write(traffic(5000, tacs=2000).encode())
        job.until_stored(db, 5000)
        job.process.stdin.write(handsets(dalvik("QX-200"), range(9)).encode())
        job.until(lambda: query(db, f"SELECT model FROM answers WHERE tac = '{TAC}'") == [("QX-200",)])
        job.until(lambda: TAC in [each["tac"] for each in events(job.stages, "new")])
        assert events(job.stages, "new")[-1]["model"] == "QX-200"


OLD = handsets(dalvik("QX-200"), range(100))
NAMELESS = handsets("okhttp/4.12.0", range(30))


def names(stages, kind):
    return [(each["tac"], each["model"]) for each in events(stages, kind)]


@pytest.mark.parametrize("latency", ["10ms", "500ms"])
def test_an_unknown_tac_is_reported_when_it_gets_its_name(db, latency):
    with Job("watch", "-", "--db", db, "--latency", latency) as job:
        job.process.stdin.write((HEADER + NAMELESS).encode())
        job.until(lambda: job.stages)
        job.process.stdin.write(OLD.encode())
        job.until(lambda: events(job.stages, "named"))
        job.process.stdin.write(OLD.encode())
        job.until_stored(db, 230)
        job.stop()
        assert names(job.stages, "new") == [(TAC, None)]
        assert names(job.stages, "named") == [(TAC, "QX-200")]


def test_a_name_that_only_the_last_conclusion_finds_is_reported(db, tmp_path):
    tacit("learn", "-", "--db", db, stdin=HEADER + traffic(3000) + NAMELESS)
    (tmp_path / "log").write_text(OLD)
    assert tacit("watch", tmp_path / "log", "--db", db, "--events").out[21:] == f"named      {TAC}  QX-200\n"


def test_a_restored_zero_is_warned_of_as_learn_does(db):
    text = HEADER + "".join(f"{int(imei('01234500', serial))}\t{dalvik('QX-200')}\n" for serial in range(20))
    (warning,) = (line for line in tacit("learn", "-", stdin=text).err.splitlines() if "leading zero" in line)
    assert warning in tacit("watch", "-", "--db", db, stdin=text).err
    assert_holds(db, text)


def test_a_stream_outlasts_another_writer(db):
    tacit("learn", "-", "--db", db, stdin=HEADER + OLD)
    with Job("watch", "-", "--db", db, *QUICK) as job, closing(sqlite3.connect(db, timeout=30)) as other:
        job.process.stdin.write(traffic(10).encode())
        job.until_stored(db, 110)
        other.execute("BEGIN IMMEDIATE")
        job.process.stdin.write(traffic(10, 2).encode())
        assert "--wait" in tacit("watch", "-", "--db", db, "--wait", 0.2, stdin=OLD, status=1).err
        other.rollback()
        job.until_stored(db, 120)
        job.stop()


@pytest.mark.parametrize(
    ("history", "recent", "was", "now"),
    [
        (OLD, handsets(dalvik("Zeta 9"), range(500, 505)), "QX-200", "Zeta 9"),
        (OLD, handsets(dalvik("Zeta 9"), range(100)), "QX-200", "Zeta 9"),
        (OLD, OLD + handsets(dalvik("Zeta 9"), range(500, 600)), "QX-200", "Zeta 9"),
        (OLD, handsets(dalvik("QX-200 Pro"), range(500, 520)), "QX-200", "QX-200 Pro"),
        (OLD.replace("QX-200", "QX-200 Pro"), OLD, "QX-200 Pro", "QX-200"),
        (OLD, handsets(dalvik("QX-2000"), range(500, 520)), "QX-200", "QX-2000"),
        (OLD, handsets(IPHONE, range(500, 520)), "QX-200", "iPhone"),
        (OLD, "".join(handsets(dalvik(f"Zeta {n}"), [n]) for n in range(500, 540)), "QX-200", None),
        (handsets(IPHONE, range(100)), handsets(dalvik("Zeta 9"), range(500, 520)), "iPhone", "Zeta 9"),
        (
            f"{TAC}XXXXXXX\t{dalvik('QX-200')}\n" * 900,
            f"{TAC}XXXXXXX\t{dalvik('Zeta 9')}\n" * 300,
            "QX-200",
            "Zeta 9",
        ),
    ],
    ids=[
        "five",
        "same handsets",
        "half",
        "longer",
        "shorter",
        "digit",
        "family",
        "many",
        "from a family",
        "masked",
    ],
)
def test_a_change_is_reported(db, history, recent, was, now):
    assert dissent(db, history, recent) == [(TAC, was, now)]


@pytest.mark.parametrize(
    ("history", "recent"),
    [
        (OLD, handsets(dalvik("Zeta 9"), [500] * 2000)),
        (OLD, handsets(dalvik("Zeta 9"), range(500, 504))),
        (OLD, handsets(dalvik("qx 200"), range(500, 550))),
        (OLD, handsets("okhttp/4.12.0", range(500, 550))),
        (OLD, handsets("Mozilla/5.0 (Linux; Android 10; K) Chrome/141.0.0.0 Mobile", range(50))),
        (OLD, OLD + handsets(dalvik("Zeta 9"), range(100))),
        (OLD + handsets(dalvik("Zeta 9"), range(60)), handsets(dalvik("Zeta 9"), range(8))),
        (handsets(dalvik("QX-200") + " (Zeta 9)", range(100)), handsets(dalvik("Zeta 9"), range(20))),
        (handsets(dalvik("QX-200"), [1]), handsets(dalvik("Zeta 9"), range(500, 520))),
    ],
    ids=[
        "a chatty guest",
        "four",
        "spelling",
        "no model",
        "reduced",
        "a second name",
        "an old alias",
        "a name that stood beside it",
        "little history",
    ],
)
def test_no_alarm(db, history, recent):
    assert dissent(db, history, recent) == []


def test_a_change_that_only_client_hints_show(db):
    def rows(model, serials):
        reduced = "Mozilla/5.0 (Linux; Android 10; K) Chrome/141.0.0.0 Mobile Safari/537.36"
        header = ("imei", "user_agent", "sec-ch-ua-model")
        return log_text(((imei(TAC, serial), reduced, model) for serial in serials), header)

    tacit("learn", "-", "--db", db, stdin=rows("QX-200", range(100)))
    assert not events(
        tacit("watch", "-", "--db", db, stdin=rows("QX-200", range(70, 130))).objects, "disagreeing"
    )
    (event,) = events(
        tacit("watch", "-", "--db", db, stdin=rows("Zeta 9", range(500, 520))).objects, "disagreeing"
    )
    assert (event["model"], event["recent_model"]) == ("QX-200", "Zeta 9")


def test_a_trickle_adds_up_unless_the_window_is_too_short(db, tmp_path):
    tacit("learn", "-", "--db", db, stdin=OLD)
    log = tmp_path / "log.tsv"
    log.write_text(
        "".join(traffic(9000, seed) + handsets(dalvik("Zeta 9"), [500 + seed]) for seed in range(8))
    )
    (tmp_path / "copy.db").write_bytes(db.read_bytes())
    assert len(events(tacit("watch", log, "--db", db).objects, "disagreeing")) == 1
    assert not events(
        tacit("watch", log, "--db", tmp_path / "copy.db", "--window", 9000).objects, "disagreeing"
    )


def test_an_alarm_is_not_repeated_after_a_restart(db):
    assert dissent(db, handsets(dalvik("QX-200"), range(900)), handsets(dalvik("Zeta 9"), range(1000, 1006)))
    again = tacit("watch", "-", "--db", db, stdin=handsets(dalvik("Zeta 9"), range(1100, 1120)))
    assert not events(again.objects, "disagreeing")


def test_bad_rows_are_counted_and_strict_stores_none_of_their_stage(db):
    text = HEADER + traffic(50) + "oops\tA/1.0\n" + traffic(50)
    assert "line 52" in tacit("watch", "-", "--db", db, "--strict", stdin=text, status=1).err
    assert records(db) == 0
    result = tacit("watch", "-", "--db", db, stdin=text)
    assert "skipped 1 row" in result.err and result.objects[-1]["skipped"] == 1


def test_a_wrong_column_leaves_the_source_unread(db, tmp_path):
    log = tmp_path / "log.tsv"
    log.write_text(HEADER + traffic(50))
    assert "no usable row" in tacit("watch", log, "--db", db, "--imei", 2, "--agent", 1, status=1).err
    tacit("watch", log, "--db", db)
    assert records(db) == 50


def test_wrong_calls_create_nothing(db, tmp_path):
    assert "--db" in tacit("watch", "-", status=2).err
    assert "no source" in tacit("watch", "--db", db, status=2).err
    assert "not both" in tacit("watch", "-", "--interface", "lo", "--db", db, status=2).err
    assert "cannot open" in tacit("watch", tmp_path / "absent", "--db", db, status=1).err
    assert "kafka://" in tacit("watch", "-", "--db", db, "--kafka", "a=b", status=2).err
    assert not db.exists()


def test_no_imei_is_stored_or_printed(db):
    number = imei(TAC, 123456)
    result = tacit("watch", "-", "--db", db, stdin=f"{HEADER}{number}\t{dalvik('QX-200')} id/{number}\n")
    assert number[:14] not in result.out + result.err + db.read_bytes().decode("latin-1")


def test_events_for_a_journal(db):
    tacit("watch", "-", "--db", db, stdin=OLD)
    result = tacit("watch", "-", "--db", db, "--events", stdin=handsets(dalvik("Zeta 9"), range(9)))
    assert result.out[21:] == f"disagrees  {TAC}  was QX-200, now 100% Zeta 9\n"


def test_a_terminal_gets_a_line_for_each_event(db, tmp_path):
    (tmp_path / "log").write_text(HEADER + OLD)
    shown = bytearray()

    def read(descriptor):
        shown.extend(data := os.read(descriptor, 4096))
        return data

    assert pty.spawn([TACIT, "watch", tmp_path / "log", "--db", db], read, lambda _: b"") == 0
    assert f"new        {TAC}  QX-200" in shown.decode() and "100 rows" in shown.decode()
