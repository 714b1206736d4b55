"""Scores both methods and two rule-based peers on real agents and on simulated traffic.

Prints the tables of docs/accuracy.md. With --paper it repeats the paper's experiments instead, and draws
their plots.
"""

import argparse
import csv
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

import plots
from harness import ROOT, SHARED, TACIT, require_shared, verdict

PEER = (sys.executable, ROOT / "bench/accuracy_peer.py")
PEERS = ("ua-parser", "device-detector")
METHODS = ("learned", "jaccard", "ua-parser")
WITH_HOSTS = ("--hosts", "host", "--radio", "rat", "--add", "all")

# The least of each figure, or the most for those that are better when lower.
LOWER_IS_BETTER = {"wrong", "miscalibration"}
REAL_TARGETS = {
    "right": 96.5,
    "wrong": 1.3,
    "sure": 99,
    "feature": 90,
    "other-os": 88,
    "brand": 65,
    "brand-precision": 97,
}
AGENT_TARGETS = {
    "all": 92,
    "precision": 96.5,
    "sure": 99.2,
    "silent": 94,
    "brand": 42,
    "brand-precision": 96,
    "miscalibration": 1.5,
}
HOST_TARGETS = {
    "all": 94,
    "precision": 97.5,
    "sure": 99,
    "silent": 96,
    "brand": 70,
    "brand-precision": 97,
    "miscalibration": 1.5,
    "family": 95,
    "family-precision": 98,
    "type": 92,
    "type-precision": 97,
    "radio": 98,
}
CLEAR_TARGETS = {
    "head": 99.5,
    "all": 98.9,
    "precision": 99.1,
    "silent": 97.4,
    "android": 99.6,
    "apps-only": 98.8,
    "classic": 96.4,
    "iphone": 99.6,
}

ENCRYPTED_BY_SEED = {211: (), 212: ("--volte", 0, "--naming", 0.12, "--tethering", 0.3)}
MODELS_BY_SEED = {101: 400, 102: 1000, 103: 2000, 104: 3000, 105: 6000}
SAMPLE_SEEDS = (201, 202, 203)
SIZES = (10_000, 25_000, 60_000, 150_000, 400_000, 1_000_000, 2_000_000)
CANDIDATES_SIZE = 2_000_000
SURE_BAND = "confidence 0.9 to 1"

Figures = dict[str, float]


def run(*command: object, stdin: str | None = None) -> str:
    return subprocess.run(
        [*map(str, command)], input=stdin, check=True, capture_output=True, encoding="utf-8"
    ).stdout


@contextmanager
def traffic(seed: int, *flags: object, simulator: str = "make-traffic") -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        run(sys.executable, SHARED / "traffic" / simulator, f"{folder}/log", "--seed", seed, *flags)
        yield Path(folder, "log.tsv")


def answer(method: str, log: Path, *flags: object) -> str:
    if method in PEERS:
        return run(*PEER, method, stdin=log.read_text(encoding="utf-8"))
    return run(TACIT, "learn", log, "--method", method, *flags)


def read_figures(line: str) -> Figures:
    return {name: float(value) for name, value in (pair.split("=") for pair in line.split())}


def score(log: Path, answers: str) -> Figures:
    truth = log.with_suffix(".truth.tsv")
    return read_figures(run(sys.executable, SHARED / "traffic/score", truth, "-", stdin=answers))


class Bands:
    """Right answers by their confidence, over several logs."""

    def __init__(self) -> None:
        self.right: Counter[str] = Counter()
        self.given: Counter[str] = Counter()

    def add(self, log: Path, answers: str) -> None:
        table = run(TACIT, "evaluate", "-", log.with_suffix(".truth.tsv"), stdin=answers)
        for row in csv.DictReader(table.splitlines(), delimiter="\t"):
            self.right[row["figure"]] += int(row["right"])
            self.given[row["figure"]] += int(row["of"])

    def percent(self, band: str) -> float:
        return 100 * self.right[band] / self.given[band]

    def row(self, name: str) -> list[str]:
        bands = (SURE_BAND, *(f"confidence 0.{n} to 0.{n + 1}" for n in (8, 7, 6)), "confidence below 0.6")
        return [
            name,
            *(f"{self.percent(b):.1f} of {self.given[b]:,}" if self.given[b] else "" for b in bands),
        ]


BANDS_HEADER = ("Confidence", "0.9 to 1", "0.8 to 0.9", "0.7 to 0.8", "0.6 to 0.7", "below 0.6")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def means(runs: Sequence[Figures]) -> Figures:
    return {name: mean(figures[name] for figures in runs) for name in runs[0]}


def print_means(runs: dict[str, list[Figures]], names: Sequence[str]) -> None:
    rows = ([method, *(f"{means(each)[name]:.1f}" for name in names)] for method, each in runs.items())
    print_table(("Method", *names), rows)


def meets(data: str, runs: Sequence[Figures], targets: Figures) -> bool:
    met = [
        verdict(
            f"{data}, {name}", means(runs)[name], **{"most" if name in LOWER_IS_BETTER else "least": target}
        )
        for name, target in targets.items()
    ]
    print()
    return all(met)


def mask_serials(log: Path) -> Path:
    masked = log.with_name("masked.tsv")
    with log.open("rb") as rows, masked.open("wb") as out:
        next(rows)
        out.write(b"imei\tuser_agent\n")
        for cells in (row.split(b"\t") for row in rows):
            out.write(cells[2][:8] + b"xxxxxx\t" + cells[6])
    return masked


def measure_real_agents() -> bool:
    scorer = (sys.executable, SHARED / "traffic/score-agents", SHARED / "real/agents.tsv")
    runs = {"learned": [read_figures(run(*scorer, TACIT))]}
    with tempfile.TemporaryDirectory() as folder:
        command = Path(folder, "peer")  # the scorer runs one word, with tacit's arguments
        for peer in PEERS:
            command.write_text(f"#!/bin/sh\nexec {shlex.join(map(str, PEER))} {peer}\n")
            command.chmod(0o755)
            runs[peer] = [read_figures(run(*scorer, command))]
    print_means(runs, [*REAL_TARGETS])
    return meets("real agents", runs["learned"], REAL_TARGETS)


def measure_encrypted(bands: Bands) -> bool:
    runs: dict[str, list[Figures]] = {}
    for seed, flags in ENCRYPTED_BY_SEED.items():
        with traffic(seed, *flags, simulator="make-encrypted") as log:
            answers = {
                "learned, with hosts and radio": answer("learned", log, *WITH_HOSTS),
                "learned": answer("learned", log, "--add", "all"),
                **{peer: answer(peer, log) for peer in PEERS},
            }
            for name, text in answers.items():
                runs.setdefault(name, []).append(score(log, text))
            bands.add(log, answers["learned"])
    print_means(runs, ["phones", "ceiling", "handsets", *AGENT_TARGETS])
    own = {name: each for name, each in runs.items() if name not in PEERS}
    print_means(own, [name for name in HOST_TARGETS if name not in AGENT_TARGETS])
    met = meets("encrypted", runs["learned"], AGENT_TARGETS)
    return meets("encrypted, with hosts", runs["learned, with hosts and radio"], HOST_TARGETS) and met


def measure_clear(bands: Bands) -> bool:
    runs: dict[str, list[Figures]] = {}
    for seed, models in MODELS_BY_SEED.items():
        with traffic(seed, "--models", models) as log:
            answers = {method: answer(method, log) for method in METHODS if method not in PEERS}
            answers["learned, serials masked"] = answer("learned", mask_serials(log))
            for name, text in answers.items():
                runs.setdefault(name, []).append(score(log, text))
            bands.add(log, answers["learned"])
    print_means(runs, [*CLEAR_TARGETS])
    return meets("clear", runs["learned"], CLEAR_TARGETS)


def measure_targets() -> bool:
    bands = {name: Bands() for name in ("encrypted", "clear", f"clear, {SIZES[0]:,} rows")}
    encrypted, clear, thin = bands.values()
    met = [measure_real_agents(), measure_encrypted(encrypted), measure_clear(clear)]
    for seed in SAMPLE_SEEDS:
        with traffic(seed, "--rows", SIZES[0]) as log:
            thin.add(log, answer("learned", log))
    print_table(BANDS_HEADER, [each.row(name) for name, each in bands.items()])
    return all(met)


Curves = dict[str, list[tuple[float, Figures]]]


def draw(name: str, x_label: str, curves: Curves, log_x: bool) -> None:
    panels = (
        plots.Panel(
            title,
            x_label,
            "right, %",
            {method: [(x, figures[figure]) for x, figures in points] for method, points in curves.items()},
            log_x=log_x,
            y_range=(0, 102),
        )
        for figure, title in (("head", "Busiest TACs (simulated)"), ("all", "All TACs (simulated)"))
    )
    plots.save(ROOT / "docs" / f"accuracy-{name}.svg", *panels)
    xs = sorted({x for x, _ in curves["learned"]})
    rows = (
        [method, *(f"{mean(figures['head'] for at, figures in points if at == x):.1f}" for x in xs)]
        for method, points in curves.items()
    )
    print_table((f"head, by {x_label}", *(f"{x:,.0f}" for x in xs)), rows)


def repeat_paper() -> None:
    by_size: Curves = {method: [] for method in METHODS}
    by_candidates: Curves = {method: [] for method in METHODS}
    for size in SIZES:
        for seed in SAMPLE_SEEDS:
            with traffic(seed, "--rows", size) as log:
                for method in METHODS:
                    figures = score(log, answer(method, log))
                    by_size[method].append((size, figures))
                    for count in range(1, 11) if size == CANDIDATES_SIZE else ():
                        if method not in PEERS:
                            figures = score(log, answer(method, log, "--candidates", count))
                        by_candidates[method].append((count, figures))
    draw("candidates", "candidates", by_candidates, log_x=False)
    draw("size", "rows", by_size, log_x=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paper", action="store_true")
    is_paper = parser.parse_args().paper
    require_shared()
    if is_paper:
        repeat_paper()
    else:
        sys.exit(not measure_targets())


if __name__ == "__main__":
    main()
