"""Kafka as a source, on librdkafka's mock cluster."""

import json

import pytest
from support import dalvik, imei, tacit
from watching import HEADER, QUICK, Listener, assert_holds, crash_repeatedly, kafka_tool, records, traffic

SECRET = "hunter2-hunter2"
# Requests and errors, as Kafka's protocol numbers them.
FETCH, OFFSET_COMMIT, OFFSET_FETCH, FIND_COORDINATOR = 1, 8, 9, 10
SERVER_ERROR, TIMED_OUT, TOPIC_DENIED, GROUP_DENIED, UNKNOWN_LEADER_EPOCH = -1, 7, 29, 30, 75


@pytest.fixture
def db(tmp_path):
    return tmp_path / "models.db"


@pytest.fixture
def kafka(tmp_path):
    with kafka_tool(tmp_path) as cluster:
        cluster.ask("create", "xdr", 3)
        yield cluster


def once(kafka, db, *arguments, topic="xdr", status=0):
    return tacit("watch", kafka.source(topic), "--db", db, "--once", *arguments, status=status)


def test_a_topic_is_read_once_and_its_offsets_committed(kafka, db):
    kafka.send("xdr", traffic(2000))
    once(kafka, db)
    assert kafka.ask("committed", "xdr") == 2000
    kafka.send("xdr", traffic(300, 2))
    assert "300 rows after the saved position" in once(kafka, db).err
    assert_holds(db, traffic(2000) + traffic(300, 2))


def test_kill_9_loses_and_repeats_nothing(kafka, db):
    arguments = ["watch", kafka.source("xdr"), "--db", db, "--batch", 300, "--memory", "8M", *QUICK]
    crash_repeatedly(arguments, lambda number: kafka.send("xdr", traffic(2000, number)), 6)
    assert kafka.ask("committed", "xdr") <= records(db)
    once(kafka, db)
    assert_holds(db, "".join(traffic(2000, number) for number in range(6)))


def test_the_broker_goes_and_comes_back(kafka, db):
    kafka.send("xdr", traffic(100))
    with Listener("watch", kafka.source("xdr"), "--db", db, *QUICK) as job:
        job.until_stored(db, 100)
        kafka.ask("down")
        job.until(lambda: "no broker can be reached" in job.err)
        job.until(lambda: job.json("/healthz")["status"] == "disconnected")
        kafka.ask("up")
        kafka.send("xdr", traffic(100, 2))
        job.until_stored(db, 200)
        job.until(lambda: "the brokers are back" in job.err)
        kafka.ask("down")
        job.stop()


def test_a_failed_fetch_is_tried_again(kafka, db):
    kafka.send("xdr", traffic(100))
    for error in (TIMED_OUT, UNKNOWN_LEADER_EPOCH, SERVER_ERROR):
        kafka.ask("fail", FETCH, error, 2)
    assert once(kafka, db, "--kafka", "fetch.error.backoff.ms=10").err.count("trying again") == 1
    assert_holds(db, traffic(100))


def test_a_topic_that_may_not_be_read_fails(kafka, db):
    kafka.send("xdr", traffic(100))
    kafka.ask("fail", FETCH, TOPIC_DENIED, 100)
    assert "authorization failed" in once(kafka, db, status=1).err


@pytest.mark.parametrize("requests", [[FIND_COORDINATOR], [OFFSET_FETCH, OFFSET_COMMIT]])
@pytest.mark.parametrize("group", [[], ["--kafka", "group.id=ours"]])
def test_leave_to_read_the_topic_is_enough(kafka, db, requests, group):
    kafka.send("xdr", traffic(100))
    for request in requests:
        kafka.ask("fail", request, GROUP_DENIED, 1000)
    assert once(kafka, db, *group).err.count("denies access to the group") == 1
    assert_holds(db, traffic(100))


def test_json_in_any_layout_and_batches_of_lines(kafka, db):
    rows = [{"imei": imei("35123401", serial), "user_agent": dalvik("QX-200")} for serial in range(4)]
    messages = [json.dumps(rows[0]), json.dumps(rows[1], indent=2), "", "\n".join(map(json.dumps, rows[2:]))]
    kafka.send("xdr", "".join(each.replace("\n", "\\n") + "\n" for each in messages))
    assert "4 rows (0 skipped" in once(kafka, db).err


def test_a_header_message_serves_later_runs(kafka, db):
    kafka.ask("create", "one", 1)
    for text in (HEADER + traffic(10), traffic(10, 2)):
        kafka.send("one", text)
        once(kafka, db, "--agent", "user_agent", topic="one")
    assert records(db) == 20


def test_where_a_new_job_starts(kafka, db, tmp_path):
    kafka.send("xdr", traffic(100))
    once(kafka, db, "--kafka", "auto.offset.reset=latest", "--kafka", "group.id=ours")
    kafka.send("xdr", traffic(10, 2))
    once(kafka, db, "--kafka", "auto.offset.reset=latest", "--kafka", "group.id=ours")
    kafka.send("xdr", traffic(1, 3))
    once(kafka, tmp_path / "group.db", "--kafka", "group.id=ours")
    once(kafka, tmp_path / "all.db")
    assert [records(each) for each in (db, tmp_path / "group.db", tmp_path / "all.db")] == [10, 1, 111]


def test_messages_that_the_broker_dropped_are_reported(kafka, db):
    kafka.ask("create", "one", 1)
    kafka.send("one", traffic(10))
    once(kafka, db, topic="one")
    kafka.send("one", traffic(90000))  # the mock keeps 5 MB
    error = once(kafka, db, topic="one").err
    assert f"deleted {90010 - records(db)} messages before they were read" in error


def test_another_cluster_is_refused(kafka, db, tmp_path):
    kafka.send("xdr", traffic(30))
    once(kafka, db)
    with kafka_tool(tmp_path) as other:
        other.ask("create", "xdr", 3)
        other.send("xdr", traffic(5))
        assert "--job" in once(other, db, status=1).err
        once(other, db, "--job", "south")
    assert records(db) == 35


def test_secrets_are_never_printed_or_stored(kafka, db, tmp_path):
    config = tmp_path / "client.conf"
    config.write_text(
        f"\ufeff# ours\r\n\r\nbootstrap.servers = {kafka.address}\r\nsasl.password={SECRET}\r\n"
    )
    kafka.send("xdr", traffic(30))
    result = tacit("watch", "kafka:///xdr", "--kafka-config", config, "--db", db, "--once")
    shown = result.out + result.err + db.read_bytes().decode("latin-1")
    assert records(db) == 30
    for line, cause in [
        (SECRET, "line 2: write a property as NAME=VALUE"),
        (f"security.protocol={SECRET}", "does not take that value for security.protocol"),
        (f"sasl.pasword={SECRET}", "has no property sasl.pasword"),
        (f'sasl.jaas.config=x required password="{SECRET}";', "set sasl.username"),
    ]:
        config.write_text(f"client.id=a\n{line}\n")
        shown += (error := once(kafka, db, "--kafka-config", config, status=2).err)
        assert cause in error
    shown += tacit("watch", f"kafka://me:{SECRET}@{kafka.address}/xdr", "--db", db, status=2).err
    assert SECRET not in shown


def test_a_source_without_a_topic_or_a_broker(kafka, db):
    for source in (f"kafka://{kafka.address}", kafka.source(""), kafka.source("a,b"), "kafka:///xdr"):
        assert "kafka://broker" in tacit("watch", source, "--db", db, status=2).err
