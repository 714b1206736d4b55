"""Hadoop Streaming on HDFS and YARN."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path

import pytest
from drivers import ODD_NAME, check_same_stages, meanwhile
from support import TACIT, tacit
from tacit_engines.bundle import Bundle

SMALL = ("--split-size", "2M", "--reducers", 2, "--work", f"/work/{ODD_NAME}")
# Hadoop's own job runner, in the client's JVM, has the same splits, sort and partitioner. YARN adds minutes.
LOCAL = () if os.environ.get("ALL_ON_YARN") else ("-D", "mapreduce.framework.name=local")


@pytest.fixture(scope="module", autouse=True)
def yarn(cluster):
    cluster.start_yarn()
    yield
    cluster.kill("nodemanager", "resourcemanager")


def test_the_bundle_needs_no_library_of_the_node(tmp_path, monkeypatch):
    monkeypatch.setenv("TACIT", str(TACIT))
    with tarfile.open(Bundle(tmp_path).close()) as archive:
        subprocess.run(["tar", "-xf", archive.name, "-C", tmp_path], check=True)
    lib = tmp_path / "lib"
    listing = subprocess.check_output(
        [lib / "loader", "--library-path", lib, "--list", lib / "tacit"], text=True
    )
    loaded = re.findall(r"(/\S+) \(0x", listing)
    assert len(loaded) > 5 and {Path(path).parent for path in loaded} == {lib}


def test_a_glob_passes_over_a_job_that_is_still_writing(run, tmp_path):
    log = tacit("simulate", "--rows", 500).bytes
    for folder in "done", "_temporary":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "part-0").write_bytes(log)
    result = run.hadoop(
        "learn",
        f"file:{tmp_path}/*/part-*",
        "--hosts",
        "host",
        "-D",
        "mapreduce.framework.name=local",
        "--work",
        "/work",
    )
    assert result.bytes == tacit("learn", tmp_path, "--hosts", "host").bytes


def test_recognition_survives_a_killed_task_and_a_repeated_job(cluster, run, logs, repository, tmp_path):
    def kill_a_task():
        for process in cluster.processes("nodemanager"):
            with contextlib.suppress(OSError):
                words = Path(f"/proc/{process}/cmdline").read_text().split("\0")
                if "org.apache.hadoop.mapred.YarnChild" in words:
                    os.kill(process, signal.SIGKILL)
                    return cluster.listening()

    expected = tacit("learn", logs[0], "--db", shutil.copy(repository, tmp_path / "direct.db")).bytes
    with meanwhile(kill_a_task) as addresses:
        result = run.hadoop("learn", logs[1], "--db", repository, *SMALL)
    assert result.bytes == expected and "skipped 1 row" in result.err
    assert addresses == [{"127.0.0.1"}]
    history = "".join(path.read_text() for path in cluster.folder.glob("containers/*/*_000001/syslog"))
    assert "Number of splits = 3" in history and "Exit code is 137" in history

    again = run.hadoop("learn", logs[1], "--db", repository, *LOCAL, "--work", f"/work/{ODD_NAME}")
    assert again.bytes == expected and "already loaded" in again.err
    assert "tacit-work" not in run.fs("-ls", "-R", "/work").out


def test_the_papers_chain(run, logs, tmp_path):
    stop_words = tmp_path / f"{ODD_NAME}.txt"
    stop_words.write_text("mozilla\nandroid\nlinux\n")
    options = ("--method", "jaccard", "--stop-words", stop_words, "--candidates", 5)
    result = run.hadoop("learn", logs[1], *options, *SMALL, *LOCAL)
    assert result.bytes == tacit("learn", logs[0], *options).bytes
    jobs = re.findall(r"(\S+): Running job: job_", result.err)
    assert jobs == ["extract", "count-tacs", "filter", "count-keywords", "coefficient"]


def test_a_failed_job_shows_its_tasks_message(run, logs, repository):
    before = repository.read_bytes()
    once = ("-D", "mapreduce.map.maxattempts=1")
    result = run.hadoop("learn", logs[1], "--db", repository, "--strict", *once, *SMALL, status=1)
    assert re.search(rf"{re.escape(ODD_NAME)}\.tsv, from byte \d+: line \d+: too few columns", result.err)
    assert repository.read_bytes() == before and not result.out


def test_wrong_calls_start_no_job(run, points):
    assert "repository" in run.hadoop("learn", "/logs", "--db", points, status=1).err
    assert "--candidates" in run.hadoop("learn", "/logs", "--candidates", "many", status=2).err
    assert "No such file" in run.hadoop("learn", "/nowhere", status=1).err


def test_a_pass_has_a_reducer_for_each_cluster(cluster, run, points):
    options = ("-k", 3, "--metric", "euclidean", "--passes", 1)
    check_same_stages(run.hadoop("cluster", points, *options), tacit("cluster", points, *options))
    last_job = max(cluster.folder.glob("containers/*/*_000001/syslog"))
    assert re.search(r"Number of reduces for job \S+ = 3", last_job.read_text())


def test_the_papers_window_slides_in_hdfs(cluster, run, points):
    options = ("-k", 3, "--window", "paper", "--batch", 800, "--factor", 1, "--passes", 2, "--tolerance", 0)
    result = run.hadoop("cluster", points, *options, "--work", f"/window/{ODD_NAME}", *LOCAL)
    check_same_stages(result, tacit("cluster", points, *options))
    assert result.err.count("Running job") == sum(stage["iterations"] for stage in result.objects)
    assert re.search(r"cmd=delete\s+src=/window/.*/window/points-800", cluster.log("namenode"))
