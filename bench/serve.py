"""tacit serve beside nginx, under wrk on loopback: lookups a second, and their latency during loads.

usage: serve.py [SECONDS]    how long each turn of wrk runs
"""

import itertools
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import TACIT, THREADS, in_turns, processor, verdict

CONNECTIONS = 32
ROWS, TACS = 1_000_000, 20_000
NGINX = """daemon off; worker_processes {workers}; pid {folder}/nginx.pid; error_log stderr;
events {{ }}
http {{
    access_log off; keepalive_requests 1000000000; open_file_cache max=10; default_type application/json;
    {temporary}
    server {{ listen 127.0.0.1:{port}; root {folder}; }}
}}
"""


@dataclass(frozen=True, order=True)
class Turn:
    rate: float
    p99_milliseconds: float
    failures: int


def tacit(*arguments: object, output: Path | None = None) -> str:
    done = subprocess.run([TACIT, *map(str, arguments)], capture_output=True, text=True, check=True)
    if output:
        output.write_text(done.stdout)
    return done.stdout


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def fetch(address: str) -> bytes | None:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as response:
            return bytes(response.read())
    except urllib.error.URLError:
        return None


@contextmanager
def running(address: str, *command: object) -> Iterator[None]:
    with subprocess.Popen(list(map(str, command))) as process:
        try:
            while fetch(address) is None:
                if process.poll() is not None:
                    sys.exit(f"{command[0]} has ended")
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


def wrk(address: str, seconds: int) -> Turn:
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--latency", address]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    ((p99, unit),) = re.findall(r"99%\s+([\d.]+)(\w+)", text)
    troubles = " ".join(re.findall(r"(?:Socket errors|3xx responses):(.*)", text))
    return Turn(
        float(re.findall(r"Requests/sec:\s+([\d.]+)", text)[0]),
        float(p99) * {"us": 1e-3, "ms": 1, "s": 1e3}[unit],
        sum(map(int, re.findall(r"\d+", troubles))),
    )


def during_loads(address: str, seconds: int, db: Path, logs: list[Path]) -> tuple[Turn, int]:
    """Two logs replace each other under one name, so that every load changes the repository."""
    is_over, loads = threading.Event(), []

    def keep_loading() -> None:
        for log in itertools.takewhile(lambda _: not is_over.is_set(), itertools.cycle(logs)):
            loads.append(tacit("learn", log, "--db", db, "--load-id", "night"))

    loader = threading.Thread(target=keep_loading)
    loader.start()
    turn = wrk(address, seconds)
    is_over.set()
    loader.join()
    return turn, len(loads)


def time_to_show(base: str, db: Path) -> float:
    tacit("set", "35000001", "Fresh", "--db", db)
    started = time.perf_counter()
    while b"Fresh" not in (fetch(f"{base}35000001") or b""):
        time.sleep(0.005)
    return time.perf_counter() - started


def compare(folder: Path, seconds: int) -> bool:
    db, logs = folder / "models.db", [folder / f"{seed}.tsv" for seed in range(3)]
    for seed, log in enumerate(logs):
        tacit("simulate", "--rows", ROWS, "--tacs", TACS, "--seed", seed + 1, output=log)
    answers = tacit("learn", logs[0], "--db", db).splitlines()[1:]
    port, peer_port = free_port(), free_port()
    base, peer = f"http://127.0.0.1:{port}/v1/devices/", f"http://127.0.0.1:{peer_port}/record"
    ours = base + answers[len(answers) // 2][:8] + "123456"
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    settings = folder / "nginx.conf"
    settings.write_text(NGINX.format(workers=THREADS, folder=folder, port=peer_port, temporary=temporary))
    with running(ours, TACIT, "serve", "--db", db, "--listen", port):
        size = (folder / "record").write_bytes(fetch(ours) or b"")
        with running(peer, "/usr/sbin/nginx", "-e", "stderr", "-c", settings):
            turns = in_turns({"tacit": lambda: wrk(ours, seconds), "nginx": lambda: wrk(peer, seconds)}, 3)
        loaded, loads = during_loads(ours, 3 * seconds, db, logs[1:])
        delay = time_to_show(base, db)
    best = {name: max(each) for name, each in turns.items()} | {f"tacit, during {loads} loads": loaded}
    print(
        f"{processor()}; {len(answers):,} simulated TACs, a reply of {size} bytes, {CONNECTIONS} connections"
    )
    for name, turn in best.items():
        print(f"{name:26}{turn.rate:10,.0f} requests a second, p99 {turn.p99_milliseconds:.2f} ms")
    return all(
        [
            verdict("rate beside nginx", best["tacit"].rate / best["nginx"].rate, least=0.5),
            verdict("p99 during loads, ms", loaded.p99_milliseconds, most=10),
            verdict("failed requests", sum(turn.failures for turn in [*turns["tacit"], loaded]), most=0),
            verdict("seconds until a change shows", delay, most=2),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # nginx's workers may run as another user
        sys.exit(not compare(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 5))
