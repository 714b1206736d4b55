"""The sliding-window paper's experiment on the virtual clock, where a pass costs 15 s and 0.1 ms a point."""

import argparse
import itertools
import json
import re
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import plots
from harness import BUILD, ROOT, SHARED, TACIT, THREADS
from numpy.typing import ArrayLike
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from stream_data import DIMENSIONS, POINTS, TWEETS, binary_points, tweets

Setting = tuple[float, ...]
Stages = list[dict[str, Any]]

FLAGS = ("batch", "factor", "growth", "passes", "tolerance")
GRID = ((1000, 5000, 10000, 50000, 100000), (2, 5, 10, 50), (0.1, 0.5, 1), (4, 6, 10, 30), (1e-5, 1e-4, 0.01))
CASES: dict[str, Setting] = {"case I": (1000, 50, 0.5, 4, 0.01), "case II": (1000, 50, 0.5, 6, 0.01)}
AUTO = ("--window=auto", "--latency=120s", "--tolerance=0.01")
REPLAY_SECONDS = 3600


@dataclass
class Stream:
    name: str
    posts: Path
    topics: Path
    speed: float
    arrivals: ArrayLike  # in seconds of the replay

    def run(self, *flags: str, clusters: int = 5) -> Stages:
        command: list[str | Path] = [TACIT, "cluster", self.posts, "--text=text", f"--topics={self.topics}"]
        command += [
            f"--clusters={clusters}",
            "--clock=virtual",
            f"--replay={self.speed}",
            "--threads=1",
            *flags,
        ]
        output = subprocess.run(command, check=True, capture_output=True).stdout
        return [json.loads(line) for line in output.splitlines()]


def published(setting: Setting) -> list[str]:
    return ["--window=paper", *(f"--{flag}={value}" for flag, value in zip(FLAGS, setting, strict=True))]


def burst_stream(folder: Path) -> Stream:
    """Simulated posts: 20 a second for 200 s, 1,500 a second for 200 s, then 150 a second."""
    times = np.interp(
        np.arange(POINTS), (0, 4000, 304_000, POINTS), (0, 200, 400, 400 + (POINTS - 304_000) / 150)
    )
    words = np.array([f"w{topic}" for topic in range(DIMENSIONS)])
    stream = Stream("burst", folder / "burst.tsv", folder / "burst-topics.txt", 1, times)
    with stream.posts.open("w") as file:
        file.write("time\ttext\n")
        for time, point in zip(times, binary_points() > 0, strict=True):
            file.write(f"{time:.3f}\t{' '.join(words[point])}\n")
    stream.topics.write_text("\n".join(words))
    return stream


def tweet_stream(folder: Path) -> Stream:
    """The paper does not list its topics, so these are the tweets' 90 commonest words."""
    posts = tweets()
    texts = (re.sub(r"@\w+|http\S+|&\w+;", "", post["text"].lower()) for post in posts)
    counts = Counter(word for text in texts for word in re.findall(r"[a-z]{3,}", text))
    words = [word for word, _ in counts.most_common() if word not in ENGLISH_STOP_WORDS]
    times = np.array([int(post["time_ms"]) - int(posts[0]["time_ms"]) for post in posts]) / 1000
    speed = round(times[-1] / REPLAY_SECONDS)
    stream = Stream("tweets", TWEETS, folder / "tweet-topics.txt", speed, times / speed)
    stream.topics.write_text("\n".join(words[:DIMENSIONS]))
    return stream


def figures(stages: Stages) -> dict[str, float]:
    return {
        "stages": len(stages),
        "interrupted": sum(not stage["converged"] for stage in stages),
        "mean renewal": round(mean(stage["renewal"] for stage in stages), 2),
        "largest window": max(stage["window"] for stage in stages),
        "longest stage": round(max(stage["seconds"] for stage in stages)),
        "worst latency": round(max(stage["latency"] for stage in stages)),
        "last cost a point": round(stages[-1]["cost"] / stages[-1]["window"], 3),
    }


def table(rows: dict[str, dict[str, float]]) -> str:
    lines = [["run", *next(iter(rows.values()))]]
    lines += [[name, *map(str, row.values())] for name, row in rows.items()]
    return "".join("\t".join(line) + "\n" for line in lines)


def draw(stream: Stream, runs: dict[str, Stages]) -> None:
    def panel(title: str, key: str, unit: str) -> plots.Panel:
        lines = {name: [(stage["time"], stage[key]) for stage in stages] for name, stages in runs.items()}
        return plots.Panel(title, "virtual seconds", unit, lines)

    folder = ROOT / "docs/figures"
    counts, edges = np.histogram(stream.arrivals, 180)
    rates = list(zip(edges[1:], counts / np.diff(edges), strict=True))
    rate = plots.Panel("Arrival rate", "virtual seconds", "rows a second", {stream.name: rates})
    renewal = panel("Renewal", "renewal", "r")
    plots.save(folder / f"stream-{stream.name}-renewal.svg", rate, renewal)
    window, seconds = panel("Window size", "window", "points"), panel("Stage time", "seconds", "seconds")
    plots.save(folder / f"stream-{stream.name}-window.svg", window, seconds)


def run_cases(stream: Stream) -> None:
    flags = {name: published(setting) for name, setting in CASES.items()} | {"auto": list(AUTO)}
    runs = {(name, k): stream.run(*flags[name], clusters=k) for name in flags for k in range(4, 12)}
    print(f"\n{stream.name}, {stream.speed:g} times as fast")
    print(table({f"{name}, K={k}": figures(stages) for (name, k), stages in runs.items()}), flush=True)
    draw(stream, {name: runs[name, 5] for name in flags})


def run_grid(stream: Stream) -> None:
    """Ranked by the paper's two measures: few interrupted stages, and high renewal."""
    settings: list[Setting] = list(itertools.product(*GRID))
    with ThreadPoolExecutor(THREADS) as pool:
        results = pool.map(lambda setting: figures(stream.run(*published(setting))), settings)
        ranked = sorted(
            zip(settings, results, strict=True),
            key=lambda pair: pair[1]["interrupted"] / pair[1]["stages"] - pair[1]["mean renewal"],
        )
    rows = {"b={} f={} e={} m={} t={}".format(*setting): row for setting, row in ranked}
    path = BUILD / f"stream-grid-{stream.name}.tsv"
    path.write_text(table(rows))
    print(f"{stream.name}: the best of {len(rows)} settings, which are all in {path}")
    print(table(dict(list(rows.items())[:5])), end="")
    for name, setting in CASES.items():
        print(f"{name} comes {[each for each, _ in ranked].index(setting) + 1}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-grid", action="store_true", help="only the paper's two cases and auto")
    options = parser.parse_args()
    if not SHARED.is_dir():
        print("skipped the tweets: ../shared is absent")
    with tempfile.TemporaryDirectory() as folder:
        streams = [make(Path(folder)) for make in (tweet_stream, burst_stream)[not SHARED.is_dir() :]]
        for stream in streams:
            run_cases(stream)
        for stream in [] if options.no_grid else streams:
            run_grid(stream)


if __name__ == "__main__":
    main()
