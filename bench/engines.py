"""Recognition on Spark and Hadoop, reading simulated traffic from HDFS, against Spark SQL and one machine."""

import argparse
import contextlib
import functools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, SHARED, TACIT, in_turns, processor, require_shared, verdict, workload

sys.path.append(str(ROOT / "engines/sandbox"))

from sandbox import Sandbox, sandbox

STOP_WORDS = SHARED / "peers/stop-words.txt"
METHOD = ("--method", "jaccard", "--stop-words", STOP_WORDS)
SPARK_DRIVER = ROOT / "engines/tacit-spark.py"
HADOOP_DRIVER = ROOT / "engines/tacit-hadoop"
NODE_CORES, NODE_READING = 8, 1e9
POINTS, DIMENSIONS = 1_000_000, 8


@dataclass
class Run:
    seconds: float
    processor_seconds: float
    answers: str
    messages: str
    working: float = 0  # from the start of Spark's first task to the end of its last
    shuffled: int = 0

    def __str__(self) -> str:
        tasks = f", {self.working:.1f} s in tasks" if self.working else ""
        shuffled = f", {self.shuffled / 1e6:.0f} MB shuffled" if self.shuffled else ""
        return f"{self.seconds:.1f} s{tasks}, {self.processor_seconds:.1f} s of CPU{shuffled}"

    def models(self) -> dict[str, str]:
        rows = (line.split("\t") for line in self.answers.split("\n")[1:-1])
        return {row[0]: row[1] for row in rows if row[1]}


def processor_seconds(cluster: Sandbox) -> float:
    """Of the daemons and the commands so far, with their children."""
    ticks = 0
    for process in cluster.processes():
        with contextlib.suppress(OSError):
            ticks += sum(
                map(int, Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15])
            )
    return ticks / os.sysconf("SC_CLK_TCK") + os.times().children_user + os.times().children_system


def timed(cluster: Sandbox, *command: object) -> Run:
    used, started = processor_seconds(cluster), time.perf_counter()
    done = subprocess.run(
        [*map(str, command)], env=cluster.environment, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(done.stderr[-4000:] + done.stdout[-4000:])
    return Run(time.perf_counter() - started, processor_seconds(cluster) - used, done.stdout, done.stderr)


def on_spark(cluster: Sandbox, name: str, *job: object) -> Run:
    events = Path(tempfile.mkdtemp(dir=cluster.folder))
    settings = ["enabled=true", f"dir=file:{events}", "compress=false", "rolling.enabled=false"]
    run = timed(cluster, "spark-submit", *(f"--conf=spark.eventLog.{each}" for each in settings), *job)
    logged = map(json.loads, next(events.glob("app-*")).read_text().splitlines())
    tasks = [event for event in logged if event["Event"] == "SparkListenerTaskEnd"]
    times = [task["Task Info"][end] for task in tasks for end in ("Launch Time", "Finish Time")]
    run.working = (max(times) - min(times)) / 1000
    run.shuffled = sum(
        task["Task Metrics"]["Shuffle Write Metrics"]["Shuffle Bytes Written"] for task in tasks
    )
    print(f"{name}: {run}")
    return run


def best_on_spark(cluster: Sandbox, *jobs: tuple[object, ...]) -> list[Run]:
    """The best of three for each name and job, so that none alone pays for warming HDFS up."""
    runs = {str(name): functools.partial(on_spark, cluster, str(name), *job) for name, *job in jobs}
    return [min(turns, key=lambda run: run.seconds) for turns in in_turns(runs, 3).values()]


def write_points(path: Path) -> None:
    draw = random.Random(1)
    with path.open("w") as file:
        for _ in range(POINTS):
            print(*(draw.randrange(1000) for _ in range(DIMENSIONS)), sep=",", file=file)


def time_passes(cluster: Sandbox, name: str, passes: int, *program: object) -> None:
    options = ("-k", 4, "--metric", "euclidean", "--window", "paper", "--batch", POINTS, "--tolerance", 0)
    run = timed(cluster, *program, "cluster", cluster.folder / "points.csv", *options, "--passes", passes)
    stage = json.loads(run.answers)
    print(f"K-means {name}: {stage['seconds'] / stage['iterations']:.3f} s a pass, over {passes} passes")


def project(alone: Run, spark: Run, start_up: Run, size: int) -> None:
    """A node is limited by its cores or by its reading, and the nodes share the work evenly."""
    rows = sum(int(line.rpartition("\t")[2]) for line in alone.answers.split("\n")[1:-1])
    used = alone.processor_seconds, spark.processor_seconds - start_up.processor_seconds
    print(f"CPU for a record: {used[0] / rows * 1e6:.2f} us alone, {used[1] / rows * 1e6:.2f} us on Spark")
    local, remote = (max(seconds / NODE_CORES, size / NODE_READING) / rows for seconds in used)
    for nodes in 1, 4, 6:
        fixed, each = (start_up.processor_seconds / 2, remote / nodes) if nodes > 1 else (0, local)
        billion, day = fixed + each * 1e9, (fixed + each * 1e11) / 3600
        even = f", faster from {fixed / (local - each) / 1e6:.0f} million" if each < local else ""
        print(f"Projected on {nodes}: a billion records in {billion:.0f} s, 100 in {day:.1f} h{even}")


def bench_spark(cluster: Sandbox, alone: Run, size: int) -> list[bool]:
    cluster.start_spark(own_cores=True)
    two, peer, small = best_on_spark(
        cluster,
        ("tacit on two workers", SPARK_DRIVER, "learn", "/big.tsv", *METHOD),
        ("Spark SQL on two workers", ROOT / "bench/engines_peer.py", "/big.tsv", STOP_WORDS),
        ("tacit on 1,000 rows", SPARK_DRIVER, "learn", "/small.tsv", *METHOD),
    )
    time_passes(cluster, "on Spark", 20, "spark-submit", SPARK_DRIVER)
    cluster.kill("worker-2")
    (one,) = best_on_spark(cluster, ("tacit on one worker", SPARK_DRIVER, "learn", "/big.tsv", *METHOD))
    cluster.kill("worker-1", "master")
    assert one.answers == two.answers == alone.answers
    agreed = len(peer.models().items() & alone.models().items())
    print(f"Spark SQL gives the same keyword for {agreed} of {len(alone.models())} TACs")
    print(f"One worker to two: {one.seconds / two.seconds:.2f}x ({one.working / two.working:.2f}x in tasks)")
    project(alone, two, small, size)
    in_tasks, in_cpu = peer.working / two.working, peer.processor_seconds / two.processor_seconds
    print(f"Against Spark SQL: {in_tasks:.2f}x in tasks, {in_cpu:.2f}x in CPU")
    return [
        verdict("times as fast as Spark SQL, start-up included", peer.seconds / two.seconds, least=3),
        verdict("Spark's shuffle, in % of the input", 100 * two.shuffled / size, most=10),
    ]


def bench_hadoop(cluster: Sandbox, alone: Run, size: int) -> list[bool]:
    cluster.start_yarn()
    # The sandbox's JVMs start quickly and run slowly, which suits only tests.
    full_speed = ("-D", "mapreduce.map.java.opts=-Xmx256m -XX:+UseSerialGC")
    command = (HADOOP_DRIVER, "learn", *METHOD, *full_speed, "--db")
    run = timed(cluster, *command, cluster.folder / "big.db", "/big.tsv")
    small = timed(cluster, *command, cluster.folder / "small.db", "/small.tsv")
    time_passes(cluster, "on Hadoop", 2, HADOOP_DRIVER)
    assert run.answers == alone.answers
    run.shuffled = int(re.findall(r"shuffle bytes=(\d+)", run.messages)[0])
    print(f"tacit on Hadoop: {run}\ntacit on Hadoop, 1,000 rows: {small}")
    return [verdict("Hadoop's shuffle, in % of the input", 100 * run.shuffled / size, most=10)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--log", type=Path, help="in make-traffic's columns (default: its 20 million rows)")
    parser.add_argument("--only", choices=["spark", "hadoop"])
    arguments = parser.parse_args()
    require_shared()
    log = arguments.log or workload()
    size = log.stat().st_size
    print(f"{size / 1e9:.2f} GB of simulated traffic, on {processor()}")
    os.environ["TACIT"] = str(TACIT)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    met = []
    with sandbox() as cluster:
        cluster.start_hdfs()
        timed(
            cluster,
            "sh",
            "-c",
            'hadoop fs -put - /big.tsv <"$0" && head -1001 "$0" | hadoop fs -put - /small.tsv',
            log,
        )
        alone = min(
            (timed(cluster, TACIT, "learn", log, *METHOD) for _ in range(3)), key=lambda run: run.seconds
        )
        print(f"tacit learn on a local file: {alone}")
        write_points(cluster.folder / "points.csv")
        time_passes(cluster, "on one machine", 20, TACIT)
        for name, bench in ("spark", bench_spark), ("hadoop", bench_hadoop):
            if arguments.only in (None, name):
                met += bench(cluster, alone, size)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
