"""Times `tacit extract` against tshark on a simulated capture, and checks every join."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

import packets  # noqa: E402
from network import Network  # noqa: E402

TACIT = Path(os.environ.get("TACIT_BUILD", ROOT / "build")) / "tacit"
IDENTITIES = ("gtp.ext_imeisv", "gtpv2.mei", "pfcp.user_id.imei", "radius.3GPP_IMEISV")
FIELDS = ("frame.time_epoch", *IDENTITIES, "gtpv2.ecgi_eci", "http.host", "http.user_agent", "sip.User-Agent")
REORDER = ("-o", "tcp.reassemble_out_of_order:TRUE")
LEAST_RATIO, MOST_MIB = 30, 300


def measure(command: list[str], output: Path) -> tuple[float, float]:
    """Seconds on the clock, and the peak memory in MiB."""
    usage = output.with_suffix(".usage")
    with output.open("wb") as file:
        started = time.perf_counter()
        subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", usage, *command],
            stdout=file,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        seconds = time.perf_counter() - started
    return seconds, int(usage.read_text()) / 1024


def write_capture(path: Path, network: Network, sessions: int) -> int:
    count = 0
    with path.open("wb") as file:
        file.write(packets.pcap_header())
        for moment, frame in network.frames(sessions):
            file.write(packets.pcap_record(moment, frame))
            count += 1
    return count


def count_joins(output: Path, network: Network) -> tuple[int, int]:
    """The requests that were printed once with their own handset, cell and agent, and all other rows."""
    wanted = dict(network.truth)
    right = wrong = 0
    for line in output.read_text().splitlines()[1:]:
        _, imei, cell, host, agent = line.split("\t")
        if wanted.pop(host, None) == (imei[:14], cell, agent):
            right += 1
        else:
            wrong += 1
    return right, wrong


def count_malformed(capture: Path) -> int:
    command = ["tshark", "-n", "-r", str(capture), *REORDER, "-Y", "_ws.malformed"]
    return subprocess.run(command, capture_output=True, check=True).stdout.count(b"\n")


def run(folder: Path, sessions: int, concurrent: int) -> bool:
    capture, output = folder / "simulated.pcap", folder / "output.tsv"
    network = Network(seed=1, concurrent=concurrent)
    count = write_capture(capture, network, sessions)
    print(
        f"Simulated: {count:,} packets, {capture.stat().st_size / 1e6:.0f} MB, {network.sessions:,} sessions "
        f"({concurrent:,} at once), {len(network.truth):,} requests",
        flush=True,
    )
    seconds, memory = sorted(measure([str(TACIT), "extract", str(capture)], output) for _ in range(5))[2]
    right, wrong = count_joins(output, network)
    print(
        f"tacit:  {seconds:.2f} s (median of 5), {memory:.0f} MiB; {right:,} joined rightly, {wrong} wrongly"
    )

    fields = [word for field in FIELDS for word in ("-e", field)]
    peer_seconds, peer_memory = measure(["tshark", "-n", "-r", str(capture), "-T", "fields", *fields], output)
    print(f"tshark: {peer_seconds:.2f} s, {peer_memory:.0f} MiB, printing the fields without joining them")
    print(f"Ratio:  {peer_seconds / seconds:.0f} times as fast", flush=True)
    malformed = count_malformed(capture)
    print(f"tshark finds {malformed} malformed packets")
    is_exact = right == len(network.truth) and not wrong and not malformed
    return is_exact and peer_seconds >= LEAST_RATIO * seconds and memory < MOST_MIB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=120_000)
    parser.add_argument("--concurrent", type=int, default=100_000, help="sessions that are open at once")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not run(Path(folder), arguments.sessions, arguments.concurrent):
            sys.exit(
                f"Missed a target: every join right, {LEAST_RATIO} times tshark's speed, under {MOST_MIB} MiB"
            )


if __name__ == "__main__":
    main()
