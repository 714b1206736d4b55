"""The window through the command: policies, drift, replay, signals, memory and the live view."""

import json
import os
import pty
import random
import signal
import subprocess
import threading
import time

import pytest
from clouds import CORNERS, ELSEWHERE, EUCLIDEAN, as_csv, cloud, cluster, finds, untimed
from support import TACIT, needs_plain_build, tacit

THREE = ("-k", 3, *EUCLIDEAN)


def timed(points, rates):
    """Each rate is (points a second, until this many points)."""
    rows, now = [], 0
    for number, point in enumerate(points):
        now += 1 / next(rate for rate, until in rates if number < until)
        rows.append((f"{now:.4f}", *point))
    return as_csv(rows, ("time", "x", "y"))


def start(*flags, **settings):
    command = [TACIT, "cluster", *map(str, flags)]
    return subprocess.Popen(command, **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **settings})


def send(job, text):
    job.stdin.write(text.encode())
    job.stdin.flush()


def test_a_fixed_window_slides_and_every_point_gets_a_label(tmp_path):
    result = cluster(tmp_path, as_csv(cloud(1050)), *THREE, "--window", 400, "--batch", 300)
    moves = [
        (stage["window"], stage["added"], stage["evicted"], stage["renewal"]) for stage in result.objects
    ]
    assert moves == [(300, 300, 0, 0), (400, 300, 200, 0.25), (400, 300, 300, 0.25), (400, 150, 150, 0.625)]
    assert len(result.labels) == 1050 and min(result.labels) == 0


def test_points_wait_until_there_are_enough_different_ones(tmp_path):
    (stage,) = cluster(tmp_path, "1,1\n" * 9 + "1,9\n", "-k", 2, "--batch", 2).objects
    assert (stage["added"], stage["window"]) == (10, 10)


def test_drift_cuts_the_window_and_only_drift_does(tmp_path):
    text = as_csv(cloud(20300) + cloud(5700, ELSEWHERE))
    result = cluster(tmp_path, text, *THREE, "--batch", 1000)
    assert [stage["stage"] for stage in result.objects if stage["drift"]] == [21]
    assert finds(result.objects[19], CORNERS) and finds(result.objects[20], ELSEWHERE)
    assert 650 < result.objects[20]["window"] <= 700 and min(result.labels) == 0


def test_steady_text_is_no_drift_though_most_of_its_terms_are_new(tmp_path):
    draw = random.Random(1)
    texts = (" ".join(f"w{int(20000 ** draw.random()) + 30}" for _ in range(8)) for _ in range(4000))
    stages = cluster(tmp_path, "\n".join(texts), "-k", 4, "--text", 1, "--batch", 800).objects
    assert [stage["drift"] for stage in stages] == [False] * 5


def test_clusters_keep_their_numbers_when_one_moves(tmp_path):
    text = as_csv(cloud(3000) + cloud(3000, [(0, 0), (30, 0), (-300, -300)]))
    stages = cluster(tmp_path, text, *THREE, "--batch", 1000).objects
    places = [
        [round(each["centroid"][0] / 30) for each in stage["clusters"]] for stage in (stages[2], stages[-1])
    ]
    assert stages[3]["drift"] and sum(old != new for old, new in zip(*places, strict=True)) == 1


def test_the_published_policy_loses_its_window_in_a_burst_and_regains_it(tmp_path):
    text = timed(cloud(83000), [(2, 400), (150, 30400), (15, 83000)])
    flags = [
        "-k",
        5,
        *EUCLIDEAN,
        "--window",
        "paper",
        "--batch",
        100,
        "--clock",
        "virtual",
        "--point-cost",
        "1ms",
    ]
    stages = cluster(tmp_path, text, *flags, "--tolerance", 0.003).objects
    renewal = [stage["renewal"] for stage in stages]
    lowest = min(range(1, len(stages)), key=renewal.__getitem__)
    assert max(renewal[:lowest]) > 0.5 and renewal[lowest] < 0.1 and renewal[-1] > 0.5
    assert stages[-1]["points"] == 83000 and max(stage["window"] for stage in stages) > 5000
    assert stages == cluster(tmp_path, text, *flags, "--tolerance", 0.003).objects


@pytest.mark.parametrize("rates", [[(1000, 3000), (10000, 23000), (1000, 26000)], [(1000, 100), (0.01, 130)]])
def test_the_automatic_policy_keeps_its_target_on_the_virtual_clock(tmp_path, rates):
    text = timed(cloud(rates[-1][1]), rates)
    clock = ["--clock", "virtual", "--pass-overhead", "10ms", "--point-cost", "0.02ms"]
    stages = cluster(tmp_path, text, *THREE, *clock).objects
    assert max(stage["latency"] for stage in stages) <= 1 and not any(stage["drift"] for stage in stages)
    assert stages[-1]["points"] == rates[-1][1] and max(stage["window"] for stage in stages) <= 9500


def test_overload_is_a_lag_and_no_loss(tmp_path):
    clock = ["--clock", "virtual", "--pass-overhead", "1s", "--batch", 500]
    stages = cluster(tmp_path, timed(cloud(5000), [(5000, 5000)]), *THREE, *clock).objects
    assert max(stage["lag"] for stage in stages) > 5 and stages[-1]["points"] == 5000


def test_a_replay_takes_its_time(tmp_path):
    rows = [(f"2026-01-31T12:0{row // 20}:00Z", *point) for row, point in enumerate(cloud(60))]
    began = time.monotonic()
    result = cluster(tmp_path, as_csv(rows, ("seen", "x", "y")), *THREE, "--replay", 200, "--time", "seen")
    assert time.monotonic() - began >= 0.6 and result.last["points"] == 60 and finds(result.last, CORNERS)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_quiet_pipe_gets_results_and_a_signal_finishes_the_job(tmp_path, stop):
    labels, model = tmp_path / "labels", tmp_path / "model"
    with start("-", *THREE, "--latency", "100ms", "--labels", labels, "--save-model", model) as job:
        for piece in ("Sensor readings\n", "name,x,y\n", as_csv(("a", *point) for point in cloud(50))):
            send(job, piece)
            time.sleep(0.05)
        stage = json.loads(job.stdout.readline())
        job.send_signal(stop)
        assert job.wait(30) == 0
    assert finds(stage, CORNERS) and stage["columns"] == ["x", "y"]
    assert len(labels.read_text().split()) == 50 and len(json.loads(model.read_text())["centroids"]) == 3


@pytest.mark.parametrize("text", [False, True])
def test_a_resumed_job_ends_as_an_unbroken_one(tmp_path, text):
    rows = [f"w{row % 3} v{row % 3 * 10 + row % 7} u{row}\n" for row in range(3000)] if text else []
    rows = rows or as_csv(cloud(3000)).splitlines(keepends=True)
    rows.insert(1900, "?\n")
    flags = [*(["-k", 3, "--text", 1] if text else THREE), "--window", 700, "--batch", 500]
    unbroken = cluster(tmp_path, "".join(rows), *flags)
    flags += ["--checkpoint", tmp_path / "job"]
    cluster(tmp_path, "".join(rows[:2001]), *flags)
    resumed = cluster(tmp_path, "".join(rows), *flags)
    assert resumed.labels == unbroken.labels and untimed(resumed.objects) == untimed(unbroken.objects[4:])
    assert "saved with -k 3" in cluster(tmp_path, "".join(rows), *flags, "-k", 4, status=2).err


def test_memory_binds_every_policy(tmp_path):
    text = as_csv(cloud(40000))
    for window in ("auto", "paper", 100000):
        result = cluster(tmp_path, text, *THREE, "--window", window, "--memory", "1M")
        assert (
            "memory limits the window" in result.err and result.last["points"] == len(result.labels) == 40000
        )
        assert max(stage["window"] for stage in result.objects) < 20000
    assert (
        "raise --memory" in cluster(tmp_path, text, *THREE, "--window", "all", "--memory", "1M", status=1).err
    )


@needs_plain_build
def test_a_flood_stays_under_the_memory_cap(tmp_path):
    piece, peak = as_csv(cloud(20000)).encode(), tmp_path / "peak"
    command = ["time", "-f", "%M", "-o", peak, TACIT, "cluster", "-", *map(str, THREE), "--memory", "48M"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        writer = threading.Thread(target=lambda: (job.stdin.writelines([piece] * 250), job.stdin.close()))
        writer.start()
        stages = [json.loads(line) for line in job.stdout]
        writer.join()
    assert stages[-1]["points"] == 5_000_000 and int(peak.read_text()) < 48 * 1024


def test_a_terminal_gets_a_view_that_text_cannot_drive(tmp_path):
    (tmp_path / "points").write_text(timed(cloud(900), [(1000, 900)]).replace("x", "x\x1b[2J", 1))
    ours, theirs = pty.openpty()
    flags = ["--clock", "virtual", "--pass-overhead", "1ms"]
    with start(tmp_path / "points", *THREE, *flags, stdout=theirs) as job:
        os.close(theirs)
        screen = b""
        while screen.count(b"\x1b[J") < 2:
            screen += os.read(ours, 65536)
        job.wait(30)
    os.close(ours)
    assert all(word in screen for word in (b"rate", b"window", b"lag", b"renewal", b"cluster", b"\x1b[11F"))
    assert b"\x1b[2J" not in screen and b"{" not in screen


def test_a_stage_has_the_promised_members():
    (stage,) = tacit("cluster", "-", "-k", 1, stdin="1,2\n").objects
    promised = "stage window added evicted renewal iterations converged drift cost seconds latency clusters"
    assert set(promised.split()) <= stage.keys()
