"""Real Hadoop and Spark daemons on loopback, for tests and benchmarks.

usage: sandbox.py [hdfs] [yarn] [spark] -- COMMAND...     Runs the command with those parts up
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

HERE = Path(__file__).resolve().parent
TOOLS = HERE.parent.parent / "build/engines"
PATIENCE = 300
# Short-lived JVMs start sooner without the optimising compiler.
QUICK = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
OPEN = "--add-opens=java.base/java.lang=ALL-UNNAMED"
YARN = "org.apache.hadoop.yarn.server"
SCHEDULER = f"{YARN}.resourcemanager.scheduler.fifo.FifoScheduler"
INHERITED = "JAVA_HOME,JAVA_TOOL_OPTIONS,LD_PRELOAD,LANG,SANDBOX_DAEMON"
LOGGING = """log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{2}: %m%n
"""


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {PATIENCE} s for {what}")
        time.sleep(0.1)


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.daemons: dict[str, subprocess.Popen[bytes]] = {}
        self.settings: dict[str, object] = {
            "hadoop.tmp.dir": folder / "hadoop",
            "mapreduce.client.completion.pollinterval": 100,
            "mapreduce.client.progressmonitor.pollinterval": 100,
        }
        # For a daemon on a host of its own: the words that enter the host, and its address.
        self.hosts: dict[str, tuple[list[str], str]] = {}
        self.ports: set[int] = set()
        self.conf = folder / "conf"
        self.conf.mkdir()
        (self.conf / "log4j.properties").write_text(LOGGING)
        # The JVMs resolve these two names and no others, so they never ask a name server.
        (folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        java = Path(shutil.which("java") or "java").resolve()
        self.environment = {
            **{
                name: value
                for name, value in os.environ.items()
                if not name.startswith(("HADOOP_", "SPARK_"))
            },
            "PATH": f"{HERE / 'bin'}:{TOOLS / 'venv/bin'}:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "JAVA_HOME": str(java.parent.parent),
            "JAVA_TOOL_OPTIONS": f"-Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file={folder}/hosts",
            "LD_PRELOAD": str(TOOLS / "loopback.so"),
            "HADOOP_CONF_DIR": str(self.conf),
            "HADOOP_JARS": str(TOOLS / "hadoop"),
            "HADOOP_OPTS": f"{QUICK} {OPEN}",
            "SPARK_HOME": str(next(TOOLS.glob("venv/lib/*/site-packages/pyspark"))),
            "SPARK_CONF_DIR": str(self.conf),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(folder / "spark"),
            "SANDBOX": str(folder),
        }
        self.configure({})
        self.configure_spark("local[2]")

    def address(self) -> str:
        """A free port below the range that the system hands out, so that no client takes it meanwhile."""
        while True:
            port = 10000 + int.from_bytes(os.urandom(2), "big") % 20000
            with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
                if port not in self.ports:
                    self.ports.add(port)
                    return f"127.0.0.1:{port}"

    def configure(self, settings: dict[str, object]) -> None:
        self.settings.update(settings)
        rows = "".join(
            f"<property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
            for name, value in self.settings.items()
        )
        for site in "core", "hdfs", "yarn", "mapred":
            (self.conf / f"{site}-site.xml").write_text(f"<configuration>\n{rows}</configuration>\n")

    def configure_spark(self, master: str) -> None:
        settings = f"master {master}", "ui.enabled false", "driver.memory 1g", "executor.memory 1g"
        (self.conf / "spark-defaults.conf").write_text("".join(f"spark.{each}\n" for each in settings))

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def start(self, name: str, *command: str) -> None:
        environment = {**self.environment, "SANDBOX_DAEMON": f"{self.folder}/{name}"}
        with (self.folder / f"{name}.log").open("w") as log:
            self.daemons[name] = subprocess.Popen(
                command, env=environment, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def await_log(self, name: str, pattern: str, count: int = 1) -> None:
        def is_there() -> bool:
            for each, daemon in self.daemons.items():
                if daemon.poll() is not None:
                    raise RuntimeError(f"{each} stopped:\n{self.log(each)[-4000:]}")
            return len(re.findall(pattern, self.log(name))) >= count

        wait_for(is_there, f"'{pattern}' from {name}")

    def processes(self, name: str = "") -> Iterator[int]:
        """A daemon and all that it started, which carry its mark even outside its process group."""
        mark = f"SANDBOX_DAEMON={self.folder}/{name}".encode() + (b"\0" if name else b"")
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if mark in path.read_bytes():
                    yield int(path.parent.name)

    def kill(self, *names: str) -> None:
        for name in names:
            daemon = self.daemons.pop(name)
            while processes := list(self.processes(name)):
                for process in processes:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(process, signal.SIGKILL)
            daemon.wait()

    def listening(self) -> set[str]:
        """The addresses on which the daemons and their children accept connections."""
        owners = {f"pid={process}," for process in self.processes()}
        sockets = subprocess.run(
            ["ss", "-ltnpH"], capture_output=True, text=True, check=True
        ).stdout.splitlines()
        return {row.split()[3].rpartition(":")[0] for row in sockets if any(owner in row for owner in owners)}

    def start_hdfs(self) -> None:
        # The daemons want folders for their web pages, which Maven's jars lack.
        for pages in "hdfs", "datanode", "static":
            (self.conf / "webapps" / pages).mkdir(parents=True)
        ends = "namenode.http-address", "datanode.address", "datanode.ipc.address", "datanode.http.address"
        self.configure({f"dfs.{end}": "127.0.0.1:0" for end in ends})
        self.configure(
            {
                "fs.defaultFS": f"hdfs://{self.address()}",
                "dfs.replication": 1,
                "mapreduce.client.submit.file.replication": 1,
                "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 20,
                "dfs.client.block.write.locateFollowingBlock.retries": 15,
            }
        )
        namenode = "hadoop", "org.apache.hadoop.hdfs.server.namenode.NameNode"
        subprocess.run([*namenode, "-format"], env=self.environment, capture_output=True, check=True)
        self.start("namenode", *namenode)
        self.start("datanode", "hadoop", "org.apache.hadoop.hdfs.server.datanode.DataNode")
        self.await_log("datanode", "Successfully sent block report")

    def start_yarn(self) -> None:
        ends = "address", "scheduler.address", "resource-tracker.address", "admin.address", "webapp.address"
        self.configure({f"yarn.resourcemanager.{end}": self.address() for end in ends})
        ends_of_node = "address", "localizer.address", "webapp.address"
        self.configure({f"yarn.nodemanager.{end}": "127.0.0.1:0" for end in ends_of_node})
        self.configure(
            {
                "mapreduce.framework.name": "yarn",
                "mapreduce.shuffle.port": 0,
                "mapreduce.application.classpath": f"{self.conf},{TOOLS}/hadoop/*",
                "mapreduce.jobhistory.address": "",
                "mapreduce.job.reduce.slowstart.completedmaps": 1,
                "mapreduce.map.java.opts": f"-Xmx256m {QUICK}",
                "mapreduce.reduce.java.opts": f"-Xmx256m {QUICK}",
                "mapreduce.task.io.sort.mb": 50,
                "yarn.app.mapreduce.am.command-opts": f"-Xmx256m {QUICK} {OPEN}",
                "yarn.app.mapreduce.am.resource.mb": 1024,
                "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 100,
                "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 100,
                "yarn.resourcemanager.scheduler.class": SCHEDULER,
                "yarn.nodemanager.aux-services": "mapreduce_shuffle",
                "yarn.nodemanager.resource.memory-mb": 4096,
                "yarn.nodemanager.vmem-check-enabled": "false",
                "yarn.nodemanager.disk-health-checker.enable": "false",
                "yarn.nodemanager.log-dirs": self.folder / "containers",
                "yarn.nodemanager.env-whitelist": INHERITED,
            }
        )
        self.start("resourcemanager", "hadoop", f"{YARN}.resourcemanager.ResourceManager")
        self.start("nodemanager", "hadoop", f"{YARN}.nodemanager.NodeManager")
        self.await_log("nodemanager", "Registered with ResourceManager")

    def host_of(self, name: str) -> tuple[list[str], str]:
        return self.hosts.get(name, ([], "127.0.0.1"))

    def start_spark(self, own_cores: bool = False) -> None:
        """With `own_cores`, each of the two workers keeps to one core, as if it were a machine."""
        self.master = self.address().replace("127.0.0.1", self.host_of("master")[1])
        self.start_spark_daemon("master", "master.Master", "--port", self.master.split(":")[1])
        self.await_log("master", "New state: ALIVE")
        self.configure_spark(f"spark://{self.master}")
        cores = sorted(os.sched_getaffinity(0))
        for number in range(2):
            os.sched_setaffinity(0, [cores[number % len(cores)]] if own_cores else cores)
            self.start_worker(f"worker-{number + 1}")
        os.sched_setaffinity(0, cores)

    def start_worker(self, name: str) -> None:
        resources = "--cores", "1", "--memory", "1g", "--work-dir", str(self.folder / name)
        self.start_spark_daemon(name, "worker.Worker", *resources, f"spark://{self.master}")
        self.await_log(name, "Successfully registered with master")

    def start_spark_daemon(self, name: str, main: str, *arguments: str) -> None:
        small: tuple[str, ...] = (
            "SPARK_DAEMON_MEMORY=256m",
            f"SPARK_DAEMON_JAVA_OPTS={QUICK} -Dspark.master.rest.enabled=false",
        )
        small += (f"SPARK_LOCAL_DIRS={self.folder / name}",)
        entry, address = self.host_of(name)
        where = "--host", address, "--webui-port", "0"
        self.start(
            name, *entry, "env", *small, "spark-class", f"org.apache.spark.deploy.{main}", *where, *arguments
        )


@contextlib.contextmanager
def sandbox() -> Iterator[Sandbox]:
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="tacit-sandbox-") as folder:
        made = Sandbox(Path(folder))
        try:
            yield made
        finally:
            made.kill(*made.daemons)
            signal.signal(signal.SIGTERM, earlier)


if __name__ == "__main__":
    if "--" not in sys.argv[:-1]:
        sys.exit(__doc__)
    with sandbox() as running:
        for part in sys.argv[1 : sys.argv.index("--")]:
            getattr(running, f"start_{part}")()
        sys.exit(subprocess.call(sys.argv[sys.argv.index("--") + 1 :], env=running.environment))
