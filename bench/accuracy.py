"""Scores both methods and a rule-based peer on simulated traffic.

Prints the tables of docs/accuracy.md and draws its plots.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

import plots
from harness import ROOT, SHARED, TACIT, require_shared, verdict

CORPUS = SHARED / "traffic/corpus"
METHODS = ("learned", "jaccard", "rules-vote")
TARGETS = {
    "head": 98.5,
    "all": 96.5,
    "precision": 97.5,
    "silent": 80,
    "android": 98,
    "apps-only": 92,
    "classic": 90,
    "iphone": 95,
}
MODELS_BY_SEED = {101: 400, 102: 1000, 103: 2000, 104: 3000, 105: 6000}
SAMPLE_SEEDS = (201, 202, 203)
SIZES = (10_000, 25_000, 60_000, 150_000, 400_000, 1_000_000, 2_000_000)
CANDIDATES_SIZE = 2_000_000
SURE_BAND = "confidence 0.9 to 1"
MODELS_OF_A_BIG_BRAND = 200

Figures = dict[str, float]


def run(*command: object, stdin: str | None = None) -> str:
    return subprocess.run(
        [*map(str, command)], input=stdin, check=True, capture_output=True, encoding="utf-8"
    ).stdout


@contextmanager
def traffic(seed: int, *flags: object) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        run(sys.executable, SHARED / "traffic/make-traffic", f"{folder}/log", "--seed", seed, *flags)
        yield Path(folder, "log.tsv")


def answer(method: str, log: Path, *flags: object) -> str:
    if method == "rules-vote":
        return run(sys.executable, SHARED / "peers/rules-vote", log)
    return run(TACIT, "learn", log, "--method", method, *flags)


def score(log: Path, answers: str) -> Figures:
    line = run(sys.executable, SHARED / "traffic/score", log.with_suffix(".truth.tsv"), "-", stdin=answers)
    return {name: float(value) for name, value in (pair.split("=") for pair in line.split())}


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
    return {name: mean(figures[name] for figures in runs) for name in TARGETS}


def write_held_out(folder: Path) -> Path:
    """A third of the corpus: whole small brands, models of big ones, and apps. iPhones are too few."""

    def is_held(text: str) -> bool:
        return zlib.crc32(text.encode()) % 3 == 0

    with (CORPUS / "devices.jsonl").open(encoding="utf-8") as file:
        devices = [(line, json.loads(line)) for line in file]
    models = Counter(device["brand"] for _, device in devices)
    held = (
        line
        for line, device in devices
        if device["kind"] == "iphone"
        or is_held(device["model" if models[device["brand"]] > MODELS_OF_A_BIG_BRAND else "brand"])
    )
    (folder / "devices.jsonl").write_text("".join(held), encoding="utf-8")
    for name in ("templates.tsv", "plain.tsv"):
        with (CORPUS / name).open(encoding="utf-8") as file:
            (folder / name).write_text("".join(filter(is_held, file)), encoding="utf-8")
    return folder


def mask_serials(log: Path) -> Path:
    masked = log.with_name("masked.tsv")
    with log.open("rb") as rows, masked.open("wb") as out:
        next(rows)
        out.write(b"imei\tuser_agent\n")
        for cells in (row.split(b"\t") for row in rows):
            out.write(cells[2][:8] + b"xxxxxx\t" + cells[6])
    return masked


def measure_targets() -> bool:
    runs: dict[str, list[Figures]] = {}
    bands = Bands()
    with tempfile.TemporaryDirectory() as folder:
        held_out = write_held_out(Path(folder))
        for seed, models in MODELS_BY_SEED.items():
            with traffic(seed, "--models", models) as log:
                answers = {method: answer(method, log) for method in METHODS}
                answers["learned, serials masked"] = answer("learned", mask_serials(log))
                for name, text in answers.items():
                    runs.setdefault(name, []).append(score(log, text))
                bands.add(log, answers["learned"])
            with traffic(seed, "--models", models, "--corpus", held_out) as log:
                runs.setdefault("learned, held-out third", []).append(score(log, answer("learned", log)))
    rows = ([name, *(f"{value:.1f}" for value in means(each).values())] for name, each in runs.items())
    print_table(("Method", *TARGETS), rows)
    print_table(BANDS_HEADER, [bands.row("2 million rows")])
    met = [verdict(name, value, TARGETS[name]) for name, value in means(runs["learned"]).items()]
    return all([*met, verdict("right at a confidence of 0.9 or more", bands.percent(SURE_BAND), 99)])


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
    thin = Bands()
    for size in SIZES:
        for seed in SAMPLE_SEEDS:
            with traffic(seed, "--rows", size) as log:
                for method in METHODS:
                    figures = score(log, answer(method, log))
                    by_size[method].append((size, figures))
                    for count in range(1, 11) if size == CANDIDATES_SIZE else ():
                        if method != "rules-vote":
                            figures = score(log, answer(method, log, "--candidates", count))
                        by_candidates[method].append((count, figures))
                if size == SIZES[0]:
                    thin.add(log, answer("learned", log))
    draw("candidates", "candidates", by_candidates, log_x=False)
    draw("size", "rows", by_size, log_x=True)
    print_table(BANDS_HEADER, [thin.row(f"{SIZES[0]:,} rows")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("targets", "paper"))
    only = parser.parse_args().only
    require_shared()
    met = only == "paper" or measure_targets()
    if only != "targets":
        repeat_paper()
    sys.exit(not met)


if __name__ == "__main__":
    main()
