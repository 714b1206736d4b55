"""Times `tacit extract` against tshark on a simulated capture, and checks every join."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, TACIT, measure, processor, verdict

sys.path.insert(0, str(ROOT / "tests"))

import packets  # noqa: E402
from network import Network  # noqa: E402

IDENTITIES = ("gtp.ext_imeisv", "gtpv2.mei", "pfcp.user_id.imei", "radius.3GPP_IMEISV")
FIELDS = ("frame.time_epoch", *IDENTITIES, "gtpv2.ecgi_eci", "http.host", "http.user_agent", "sip.User-Agent")
REORDER = ("-o", "tcp.reassemble_out_of_order:TRUE")
LEAST_RATIO, MOST_MIB = 30, 300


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
    ours = sorted(measure(TACIT, "extract", "-q", capture, output=output) for _ in range(5))[2]
    right, wrong = count_joins(output, network)
    fields = [word for field in FIELDS for word in ("-e", field)]
    peer = measure("tshark", "-n", "-r", capture, "-T", "fields", *fields, output=output)
    print(f"On {processor()}:")
    print(f"tacit:  {ours.seconds:.2f} s (median of 5), {ours.mebibytes:.0f} MiB, {right:,} joined rightly")
    print(f"tshark: {peer.seconds:.2f} s, {peer.mebibytes:.0f} MiB, without joining", flush=True)
    verdicts = [
        verdict("requests missed or joined wrongly", len(network.truth) - right + wrong, most=0),
        verdict("times as fast as tshark", peer.seconds / ours.seconds, least=LEAST_RATIO),
        verdict("peak memory in MiB", ours.mebibytes, most=MOST_MIB),
        verdict("packets that tshark finds malformed", count_malformed(capture), most=0),
    ]
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=120_000)
    parser.add_argument("--concurrent", type=int, default=100_000, help="sessions that are open at once")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not run(Path(folder), arguments.sessions, arguments.concurrent))


if __name__ == "__main__":
    main()
