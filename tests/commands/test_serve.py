"""tacit serve, and the health and metrics of streams. Every server listens on loopback."""

import base64
import json
import re
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import ExitStack

import pytest
from support import ROOT, TACIT, dalvik, imei, log_text, tacit
from watching import HEADER, QUICK, Listener, traffic

KNOWN, UNKNOWN = imei(35100003, 123456), imei(35999901, 654321)


@pytest.fixture
def db(tmp_path):
    tacit("learn", "-", "--db", tmp_path / "models.db", stdin=HEADER + traffic(500))
    return tmp_path / "models.db"


@pytest.fixture
def server(db):
    with Listener("serve", "--db", db) as job:
        yield job
        job.stop()


def load(db, tac, model):
    tacit(
        "learn", "-", "--db", db, stdin=log_text((imei(tac, serial), dalvik(model)) for serial in range(20))
    )


def test_a_lookup_gives_the_whole_record(server, db):
    (expected,) = json.loads(tacit("lookup", KNOWN[:8], "--db", db, "--add", "all", "--output", "json").out)
    assert expected["model"] == "QX-300"
    for spelling in (KNOWN, KNOWN[:8], KNOWN[:14] + "07", f"imei-{KNOWN}", f"{KNOWN[:8]}%20{KNOWN[8:]}?x=1"):
        assert server.json(f"/v1/devices/{spelling}") == {
            key: None if value == "" else value for key, value in expected.items()
        }
    assert server.ask(f"/v1/devices/{KNOWN}").getheader("Content-Type") == "application/json"


def test_statuses(server):
    for path, status in {
        f"/v1/devices/{UNKNOWN}": 404,
        "/v1/devices/-": 400,
        "/v1/devices/": 400,
        "/v1/devices/12345": 400,
        f"/v1/devices/{KNOWN}%00x": 400,
        "/v1/devices/%ff%22": 400,
        "/v1/devices": 405,
        "/v2": 404,
    }.items():
        assert (server.ask(path).status, server.json(path)["code"]) == (status, status), path
    assert server.ask(f"/v1/devices/{KNOWN}", method="DELETE").getheader("Allow") == "GET, HEAD"
    assert server.ask(f"/v1/devices/{KNOWN}", method="HEAD").status == 200


def test_each_entry_of_a_batch_has_its_own_result(server):
    entries = [KNOWN, "-", UNKNOWN, int(KNOWN), None, [KNOWN], KNOWN + "\0", "35100004"]
    results = server.json("/v1/devices", json.dumps(entries))
    assert [each.get("code") or each["model"] for each in results] == [
        *("QX-300", 400, 404, "QX-300", 400, 400, 400, "QX-400")
    ]
    assert results[0] == server.json(f"/v1/devices/{KNOWN}")
    assert server.json("/v1/devices", "\ufeff [ ]\r\n".encode()) == []
    for body in ("", "{}", "[1,", "[] []", KNOWN, "[" * 5000):
        assert server.ask("/v1/devices", body).status == 400


def test_the_limits_of_a_batch(server):
    assert len(server.json("/v1/devices", json.dumps([KNOWN] * 10000))) == 10000
    large = b" " * 2**20 + b"[]"
    for body in (json.dumps([1] * 10001), json.dumps([1] * 300000), large, iter([large])):
        assert server.ask("/v1/devices", body).status == 413


def test_the_page_and_the_description(server, db):
    page = server.ask("/")
    assert page.getheader("Content-Type").startswith("text/html") and "QX-300" in page.text
    load(db, 35200001, "Zeta 9")
    server.until(lambda: "Zeta 9" in server.ask("/").text)
    description = server.json("/openapi.json")
    for path, methods in description["paths"].items():
        assert server.ask(path.format(imei=KNOWN), "[]" if "post" in methods else None).status == 200
    record = server.json(f"/v1/devices/{KNOWN}")
    assert set(description["components"]["schemas"]["Device"]["properties"]) == set(record)


def test_loads_show_and_no_request_fails(server, db):
    statuses, is_over = [], threading.Event()

    def keep_asking():
        while not is_over.wait(0.002):
            statuses.append(None)
            statuses[-1] = server.ask(f"/v1/devices/{KNOWN}").status

    asker = threading.Thread(target=keep_asking)
    asker.start()
    try:
        for tac in range(35200001, 35200004):
            load(db, tac, f"Zeta {tac % 10}")
            server.until(lambda tac=tac: server.json(f"/v1/devices/{tac}").get("model") == f"Zeta {tac % 10}")
        tacit("set", KNOWN[:8], "Ours", "--db", db)
        server.until(lambda: server.json(f"/v1/devices/{KNOWN}")["model"] == "Ours")
    finally:
        is_over.set()
        asker.join()
    assert set(statuses) == {200}


@pytest.mark.parametrize("fault", ["missing", "foreign", "empty", "cut"])
def test_the_last_good_answers_stay(server, db, fault):
    good = db.read_bytes()
    if fault == "missing":
        db.unlink()
    else:
        db.write_bytes({"foreign": b"text\n" * 999, "empty": b"", "cut": good[: len(good) // 2]}[fault])
    server.until(lambda: server.json("/healthz")["status"] == "stale")
    assert "repository" in server.json("/healthz")["problem"] and server.metrics["tacit_repository_up"] == 0
    assert server.json(f"/v1/devices/{KNOWN}")["model"] == "QX-300" and "QX-300" in server.ask("/").text
    assert db.exists() == (fault != "missing")
    (other := db.with_name("other.db")).write_bytes(good)
    load(other, 35200001, "Zeta 9")
    other.rename(db)
    server.until(lambda: server.ask("/v1/devices/35200001").status == 200)
    assert server.json("/healthz")["status"] == "ok"


def test_it_only_reads_and_rests_while_nothing_changes(db):
    before = db.read_bytes()
    with Listener("serve", "--db", db) as server:
        time.sleep(0.3)
        assert server.metrics["tacit_reloads_total"] == 0
        server.stop()
    assert db.read_bytes() == before
    assert "absent" in tacit("serve", "--db", db.with_name("absent"), "--listen", 0, status=1).err
    assert not db.with_name("absent").exists()


def test_no_imei_reaches_a_log_or_a_metric(server):
    shown = server.ask(f"/v1/devices/{UNKNOWN}").text + server.ask(f"/v1/devices/{KNOWN}zzz").text
    shown += server.ask(f"/{KNOWN}").text + server.ask("/v1/devices", f'["{KNOWN}"]').text
    shown += server.ask("/metrics").text + server.err + server.paths[0].read_text()
    assert KNOWN[:14] not in shown and UNKNOWN[:14] not in shown
    assert [server.metrics[f'tacit_lookups_total{{outcome="{each}"}}'] for each in ("found", "unknown")] == [
        1,
        1,
    ]
    server.check_metrics()


def test_a_token(db, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfs3cret\r\n")
    with Listener("serve", "--db", db, "--token-file", tmp_path / "token") as server:
        for path in ("/", "/metrics", f"/v1/devices/{KNOWN}"):
            assert server.ask(path).status == 401
            for wrong in ("Bearer ", "Bearer s3cre", "Bearer s3crett", "s3cret", "Basic", "Basic ="):
                assert server.ask(path, Authorization=wrong).status == 401
            for right in ("Bearer s3cret", "Basic " + base64.b64encode(b"anyone:s3cret").decode()):
                assert server.ask(path, Authorization=right).status == 200
        assert server.ask("/v1/devices", "[]").status == 401 and server.ask("/healthz").status == 200
        assert "in use" in tacit("serve", "--db", db, "--listen", server.address[1], status=1).err
        server.stop()
    (tmp_path / "token").write_text("\n")
    assert (
        "one line"
        in tacit("serve", "--db", db, "--listen", 0, "--token-file", tmp_path / "token", status=2).err
    )


def in_own_network():
    command = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*command, "true"], capture_output=True, check=False).returncode:
        pytest.skip("no network namespace can be made")
    return command


@pytest.mark.parametrize(
    "job", [["serve"], ["watch", "-"], ["cluster", "-", "-k", "2"]], ids=lambda job: job[0]
)
def test_other_addresses_are_refused_without_leave(db, job):
    for address in ("0.0.0.0:0", "[::]:0"):
        command = [
            *in_own_network(),
            TACIT,
            *job,
            "--listen",
            address,
            *(["--db", db] * (job[0] != "cluster")),
        ]
        ended = subprocess.run(command, input="", capture_output=True, text=True, timeout=60, check=False)
        assert ended.returncode == 2 and "--token-file" in ended.stderr


@pytest.mark.parametrize(
    ("options", "address"), [([], "127.0.0.1:8228"), (["--listen", "0.0.0.0:80", "--no-token"], "0.0.0.0:80")]
)
def test_where_it_listens(db, options, address):
    command = [*in_own_network(), TACIT, "serve", "--db", db, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        line = process.stderr.readline()
        process.terminate()
    assert f"http://{address}" in line and process.returncode == 0


def test_slow_clients_make_way(server):
    with ExitStack() as stack:
        slow = [stack.enter_context(socket.create_connection(server.address, timeout=60)) for _ in range(930)]
        for each in slow:
            each.sendall(b"GET /healthz HTTP/1.1\r\nHost: a")
        assert server.ask("/healthz").status == 200
        assert slow[0].recv(1) == b""


def test_sigterm_finishes_what_is_in_flight(server):
    body = json.dumps([KNOWN] * 3).encode()
    with (
        socket.create_connection(server.address, timeout=60) as client,
        socket.create_connection(server.address),
    ):
        client.sendall(b"POST /v1/devices HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\n")
        client.sendall(b"Content-Length: %d\r\n\r\n" % len(body))
        assert b"100 Continue" in client.recv(100)
        server.process.send_signal(signal.SIGTERM)
        time.sleep(0.4)
        client.sendall(body)
        assert client.makefile("rb").read().count(b"QX-300") >= 3
        assert server.process.wait(60) == 0


@pytest.mark.parametrize("name", ["watch", "cluster"])
def test_a_stream_shows_its_figures_and_life_in_silence(tmp_path, name):
    options, text = {
        "watch": (["--db", tmp_path / "new.db"], HEADER + traffic(100) + "oops\tA/1.0\n"),
        "cluster": (["-k", 2], "x,y\n" + "".join(f"{n % 2},{1 + n % 7}\n" for n in range(100)) + "1,oops\n"),
    }[name]
    with Listener(name, "-", *options, *QUICK) as job:
        assert job.json("/healthz")["status"] == "ok"
        job.process.stdin.write(text.encode())
        job.until(lambda: job.metrics["tacit_window_rows"] == 100 and job.metrics["tacit_stages_total"])
        figures = job.metrics
        assert figures["tacit_rows_total"] == 100 and figures["tacit_latency_seconds"] > 0
        assert [
            value for key, value in figures.items() if key.startswith("tacit_skipped_rows_total{reason=")
        ] == [1]
        assert figures["tacit_last_commit_timestamp_seconds"] >= figures["tacit_start_timestamp_seconds"]
        beat = "tacit_heartbeat_timestamp_seconds"
        job.until(lambda: job.metrics[beat] > figures[beat] + 0.1)
        assert job.metrics["tacit_lag_seconds"] == 0
        job.check_metrics()
        job.stop()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is absent")
@pytest.mark.parametrize("name", ["watch", "serve"])
def test_the_systemd_units(tmp_path, name):
    text = (ROOT / "examples" / f"tacit-{name}.service").read_text()
    (unit := tmp_path / f"tacit-{name}.service").write_text(
        text.replace("=tacit " + name, f"={TACIT} {name}")
    )
    checked = subprocess.run(
        ["systemd-analyze", "verify", "--man=no", unit], capture_output=True, text=True, check=False
    )
    assert checked.returncode == 0 and unit.name not in checked.stderr, checked.stderr
    flags = {
        word for line in text.splitlines() if "ExecStart" in line for word in line.split() if word[:2] == "--"
    }
    assert flags <= set(re.findall(r"--[\w-]+", tacit(name, "--help").out))
