"""Spark standalone, with a master and two workers, reading HDFS."""

import contextlib
import json
import re
import shutil

import confluent_kafka
import pyarrow
import pyarrow.parquet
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


def test_parquet_with_hosts_and_radio_in_a_job_that_replaces_itself(run, tmp_path):
    rows = [
        {
            "imei": imei(f"3599994{n % 3}", n),
            "ua": dalvik(f"Zed {n % 3}"),
            "other": dalvik("Wrong 1"),
            "sni": "www.example.org",
            "rat": "LTE",
        }
        for n in range(600)
    ]
    for folder, part in {"day=1": rows[:200], "day=2": rows[200:], "_temporary": rows}.items():
        (tmp_path / "lake" / folder).mkdir(parents=True)
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(part), tmp_path / "lake" / folder / "a.parquet")
    options = ("--hosts", "sni", "--radio", "rat", "--add", "all")
    job = ("learn", f"file:{tmp_path}/lake/*/*.parquet", "--db", tmp_path / "a.db", *options)
    run.spark(*job, "--agent", "other", submit=LOCAL)
    result = run.spark(*job, "--agent", "ua")
    assert result.bytes == tacit("learn", tmp_path / "lake", "--agent", "ua", *options).bytes
    assert {row["radio"] for row in result.rows} == {"4G"}


def test_a_data_frame_is_enriched(run, repository, tmp_path):
    script = tmp_path / "enrich.py"
    script.write_text(
        "import json, sys, pyspark.sql, tacit.spark\n"
        "session = pyspark.sql.SparkSession.builder.getOrCreate()\n"
        "frame = session.range(0, 3, 1, 4).selectExpr('359999220000000 + id * 10000000 AS imei', 'now() t')\n"
        "enriched = tacit.spark.enrich(frame, sys.argv[1], add=['tac', 'model', 'records'])\n"
        "print(json.dumps(enriched.drop('t').collect()))\n"
    )
    printed = run.command("spark-submit", script, repository).out
    assert json.loads(re.search(r"^\[\[.*", printed, re.MULTILINE)[0]) == [
        [359999220000000, "35999922", "Old 1", 1],
        [359999230000000, "35999923", None, 0],
        [359999240000000, "35999924", None, 0],
    ]


def produce(address, rows):
    """As JSON, also laid out or behind a schema registry's prefix; first in an aborted transaction."""
    producer = confluent_kafka.Producer({"bootstrap.servers": address, "transactional.id": "test"})
    producer.init_transactions(60)
    for end in producer.abort_transaction, producer.commit_transaction:
        producer.begin_transaction()
        for number, row in enumerate(rows):
            prefix = b"\0\0\0\0\n" if number % 3 == 1 else b""
            producer.produce("xdr", prefix + json.dumps(row, indent=1 if number % 2 else None).encode())
        producer.flush(60)
        end(60)


def test_a_topic_is_watched(cluster, run, tmp_path):
    rows = [{"imei": imei(f"3599993{n % 3}", n), "user_agent": dalvik(f"Zé {n % 3}")} for n in range(600)]
    log = tmp_path / "messages"
    log.write_text("".join(json.dumps(row) + "\n" for row in rows))
    broker, place, db = ROOT / "engines/kafka/broker", cluster.folder / "kafka", tmp_path / "a.db"
    try:
        address = run.command(broker, "start", place).out.strip()
        produce(address, rows)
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
