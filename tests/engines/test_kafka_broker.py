"""Kafka as a source, on a real Apache Kafka broker: crashes on both sides, TLS and SASL."""

import subprocess

import pytest
from support import ROOT, tacit
from watching import QUICK, Job, assert_holds, crash_repeatedly, eventually, kafka_tool, records, traffic


def broker(action, folder):
    command = [ROOT / "engines/kafka/broker", action, folder]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broker")
    try:
        with kafka_tool(folder, broker("start", folder)) as tool:
            yield tool
    finally:
        broker("stop", folder)


def test_crashes_of_the_job_and_of_the_broker_lose_and_repeat_nothing(kafka, tmp_path):
    db = tmp_path / "models.db"
    parts = [traffic(20000, seed) for seed in range(9)]
    kafka.send("xdr", parts[6])
    arguments = ["watch", kafka.source("xdr"), "--db", db, "--batch", 3000, "--memory", "16M", *QUICK]
    crash_repeatedly(arguments, lambda number: kafka.send("xdr", parts[number]), 6)
    with Job(*arguments) as job:
        job.until(lambda: job.stages or records(db) == 140000)
        kafka.send("xdr", parts[7])
        broker("stop", kafka.folder)
        job.until(lambda: "no broker can be reached" in job.err)
        broker("start", kafka.folder)
        kafka.send("xdr", parts[8])
        job.until_stored(db, 180000)
        eventually(lambda: kafka.ask("committed", "xdr") == 180000)
        job.until(lambda: "the brokers are back" in job.err)
        job.stop()
    assert_holds(db, "".join(parts))


def test_tls_and_sasl(kafka, tmp_path):
    kafka.send("private", traffic(100))
    db, config = tmp_path / "models.db", tmp_path / "client.conf"
    address, password = ((kafka.folder / name).read_text().strip() for name in ("secure-address", "password"))

    def watch(password, *arguments, status):
        config.write_text(
            f"security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.username=tester\nsasl.password={password}\n"
        )
        result = tacit(
            "watch",
            f"kafka://{address}/private",
            "--kafka-config",
            config,
            "--db",
            db,
            "--once",
            *arguments,
            status=status,
        )
        assert password not in result.out + result.err
        return result.err

    trust = ("--kafka", f"ssl.ca.location={kafka.folder / 'broker.pem'}")
    assert "certificate verify failed" in watch(password, status=1)
    assert "Invalid username or password" in watch("not-" + password, *trust, status=1)
    watch(password, *trust, status=0)
    assert records(db) == 100 and password.encode() not in db.read_bytes()


def test_a_misspelt_topic_is_not_created(kafka, tmp_path):
    assert "no such topic" in tacit("watch", kafka.source("absent"), "--db", tmp_path / "a.db", status=1).err
