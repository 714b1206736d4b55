"""Spark standalone, with a master and two workers, reading HDFS."""

import contextlib
import json
import re
import shutil

import pytest
from drivers import ODD_NAME, check_same_stages, meanwhile
from sandbox import TOOLS
from support import ROOT, dalvik, imei, log_text, tacit

WORKERS = ("worker-1", "worker-2")
# One JVM, where the cluster would add only time.
LOCAL = ("--master", "local[2]")


@pytest.fixture(scope="module", autouse=True)
def standalone(cluster):
    cluster.start_spark()
    yield
    cluster.kill("master", *WORKERS)


def answers(db):
    return tacit("lookup", "--db", db).bytes


@contextlib.contextmanager
def losing_a_worker(cluster):
    """Kills the first that has finished a task, whose output and cache are then lost."""
    earlier = set(cluster.folder.glob("worker-*/spark-*/executor-*"))

    def kill_a_worker():
        for name in WORKERS:
            with contextlib.suppress(OSError):
                for executor in set(cluster.folder.glob(f"{name}/spark-*/executor-*")) - earlier:
                    if any(executor.glob("blockmgr-*/*/shuffle_*.index")):
                        addresses = cluster.listening()
                        cluster.kill(name)
                        return name, addresses

    with meanwhile(kill_a_worker) as killed:
        yield
    [(name, addresses)] = killed
    cluster.start_worker(name)
    assert addresses == {"127.0.0.1"}


def test_recognition_survives_a_killed_worker(cluster, run, logs, repository, tmp_path):
    expected = tacit("learn", logs[0], "--db", shutil.copy(repository, tmp_path / "direct.db")).bytes
    with losing_a_worker(cluster):
        result = run.spark("learn", logs[1], "--db", repository, "--split-size", "1M", "--reducers", 3)
    assert result.bytes == expected and "skipped 1 row" in result.err


def test_k_means_survives_a_killed_worker(cluster, run, points):
    options = ("-k", 3, "--metric", "euclidean", "--window", 1000, "--batch", 700, "--passes", 4)
    with losing_a_worker(cluster):
        result = run.spark("cluster", points, *options, "--work", f"/window/{ODD_NAME}")
    check_same_stages(result, tacit("cluster", points, *options))


def test_a_failed_job_shows_its_tasks_message(run, logs, repository):
    before = repository.read_bytes()
    result = run.spark("learn", logs[1], "--db", repository, "--strict", "--split-size", "1M", status=1)
    assert re.search(
        rf"{re.escape(ODD_NAME)}\.tsv, from byte \d+: line \d+: too few columns.*\n.*job failed", result.err
    )
    assert repository.read_bytes() == before and not result.out


def test_a_folder_is_watched_and_a_replayed_batch_counts_once(run, logs, tmp_path):
    folder, checkpoint, db = (
        shutil.copytree(logs[0], tmp_path / "new 'logs'"),
        tmp_path / "a place",
        tmp_path / "a.db",
    )
    watch = ("watch", f"file:{folder}", "--db", db, "--checkpoint", f"file:{checkpoint}", "--once")
    run.spark(*watch, "--split-size", "1M")
    assert answers(db) == tacit("learn", folder).bytes

    # As if the driver had died between the repository's commit and Spark's.
    for record in checkpoint.glob("commits/*"):
        record.unlink()
    (folder / "next.csv").write_text(log_text([(imei("35999911", 99), dalvik("Zed 1"))], delimiter="|"))
    assert "batch 0: already loaded" in run.spark(*watch, submit=LOCAL).err
    assert answers(db) == tacit("learn", folder).bytes


def test_a_topic_is_watched(cluster, run, tmp_path):
    rows = [{"imei": imei(f"3599993{n % 3}", n), "user_agent": dalvik(f"Zé {n % 3}")} for n in range(600)]
    log = tmp_path / "messages"
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))
    broker, place, db = ROOT / "engines/kafka/broker", cluster.folder / "kafka", tmp_path / "a.db"
    try:
        address = run.command(broker, "start", place).out.strip()
        run.command("sh", "-c", '"$0" produce "$1" xdr < "$2"', broker, place, log)
        jars = ("--jars", ",".join(map(str, (TOOLS / "spark-kafka").glob("*.jar"))))
        batches = ("--source-option", "maxOffsetsPerTrigger=400")
        run.spark(
            "watch",
            f"kafka://{address}/xdr",
            "--db",
            db,
            "--checkpoint",
            "/xdr",
            "--once",
            *batches,
            submit=jars,
        )
    finally:
        run.command(broker, "stop", place)
    assert answers(db) == tacit("learn", log).bytes
