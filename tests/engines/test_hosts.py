"""Spark on three hosts: network namespaces that reach only each other, with no shared temporary folder.

Their addresses are loopback ones, which Linux routes between namespaces when asked to.
"""

import contextlib
import os
import subprocess

import pytest
from drivers import Drivers, meanwhile
from sandbox import sandbox
from support import ROOT, TACIT, tacit

pytestmark = pytest.mark.skipif(os.geteuid(), reason="network namespaces need root")
ADDRESSES = {"master": "127.9.0.1", "worker-1": "127.9.0.2", "worker-2": "127.9.0.3"}
SPACES = {name: f"tacit-{os.getpid()}-{name}" for name in ADDRESSES}


def ip(name, words):
    subprocess.run(["ip", "-n", SPACES[name], *words.split()], check=True)


def connect(name):
    link = "bridge" if name == "master" else "wire"
    if name == "master":
        ip(name, "link add bridge type bridge")
    else:
        ip(name, f"link add wire type veth peer name {name} netns {SPACES['master']}")
        ip("master", f"link set {name} master bridge up")
    routing = "echo 1 > /proc/sys/net/ipv4/conf/all/route_localnet"
    subprocess.run(["ip", "netns", "exec", SPACES[name], "sh", "-c", routing], check=True)
    for words in "link set lo up", "address del 127.0.0.1/8 dev lo", "address add 127.0.0.1/32 dev lo":
        ip(name, words)
    ip(name, f"address add {ADDRESSES[name]}/24 dev {link} scope global")
    ip(name, f"link set dev {link} up")


@pytest.fixture
def hosts():
    with contextlib.ExitStack() as stack:
        for name, space in SPACES.items():
            subprocess.run(["ip", "netns", "add", space], check=True)
            stack.callback(subprocess.run, ["ip", "netns", "delete", space], check=True)
            connect(name)
        cluster = stack.enter_context(sandbox())
        cluster.environment["TACIT"] = str(TACIT)
        del cluster.environment["LD_PRELOAD"]
        for name, address in ADDRESSES.items():
            own = cluster.folder / name
            own.mkdir()
            java = f"{cluster.environment['JAVA_TOOL_OPTIONS']} -Djava.io.tmpdir={own}"
            # `ip netns exec` also gives the process mounts of its own.
            entry = [
                "ip",
                "netns",
                "exec",
                SPACES[name],
                "sh",
                "-c",
                'mount -t tmpfs own "$0" && exec "$@"',
                str(own),
                "env",
            ]
            cluster.hosts[name] = (
                [
                    *entry,
                    f"TMPDIR={own}",
                    f"SPARK_LOCAL_DIRS={own}",
                    f"SPARK_LOCAL_IP={address}",
                    f"JAVA_TOOL_OPTIONS={java}",
                ],
                address,
            )
        cluster.start_spark()
        yield cluster


def test_the_answers_equal_a_local_run_though_a_host_is_lost(hosts, tmp_path):
    log = tmp_path / "day.tsv"
    log.write_bytes(tacit("simulate", "--rows", 200000, "--tacs", 300).bytes)

    def kill_a_worker():
        """The first to have finished a task, whose output is then lost."""
        for name in "worker-1", "worker-2":
            with contextlib.suppress(OSError):
                own = f"/proc/{hosts.daemons[name].pid}/root{hosts.folder / name}"
                if any(file.startswith("shuffle_") for _, _, files in os.walk(own) for file in files):
                    hosts.kill(name)
                    return name

    driver, address = hosts.hosts["master"]
    with meanwhile(kill_a_worker):
        result = Drivers(hosts).command(
            *driver,
            "spark-submit",
            "--conf",
            f"spark.driver.host={address}",
            ROOT / "engines/tacit-spark.py",
            "learn",
            f"file:{log}",
            "--split-size",
            "1M",
            "--reducers",
            3,
        )
    assert result.bytes == tacit("learn", log).bytes
    assert not [file for name in ADDRESSES for file in (hosts.folder / name).iterdir()]
