"""`-k auto` beside River's stream clusterers and MiniBatchKMeans, on the crisis tweets in their own order.

Each program takes a batch at a time, and then labels the window. The peers that need K get the
number of events, and only their learning is timed. River is too slow for all the tweets, so a second replay
has a twelfth of them.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any

from harness import TACIT, processor, require_shared, timed, verdict
from river import cluster, feature_extraction
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer
from sklearn.metrics import normalized_mutual_info_score as nmi
from stream_data import tweets

STOP_WORDS = sorted({*ENGLISH_STOP_WORDS, "rt", "amp"})


@dataclass
class Run:
    windows: list[Sequence[Hashable]]  # the labels of the judged tweets, after each batch
    rows_a_second: float


@dataclass
class Replay:
    texts: list[str]
    events: list[str]
    batch: int
    window: int
    every: int  # one tweet of a window in this many is judged

    @property
    def ends(self) -> range:
        return range(self.batch, len(self.texts) + 1, self.batch)

    def judged(self, end: int) -> range:
        return range(max(end - self.window, 0), end, self.every)


def run_tacit(replay: Replay, folder: Path) -> Run:
    """A job that resumes after each batch gives that stage's labels, and the stages of an unbroken one."""
    source, labels = folder / "tweets", folder / "labels"
    flags = [
        "-k",
        "auto",
        "--format=lines",
        "--text=1",
        f"--batch={replay.batch}",
        f"--window={replay.window}",
        "--quiet",
    ]

    def cluster_source(*more: str) -> None:
        subprocess.run([TACIT, "cluster", source, *flags, *more], check=True, stdout=subprocess.DEVNULL)

    windows: list[Sequence[Hashable]] = []
    for end in replay.ends:
        with source.open("a") as out:
            out.writelines(text + "\n" for text in replay.texts[end - replay.batch : end])
        cluster_source(f"--checkpoint={folder / 'job'}", f"--labels={labels}")
        found = labels.read_text().split()
        windows.append([found[row] for row in replay.judged(end)])
    return Run(windows, len(windows) * replay.batch / min(timed(cluster_source) for _ in range(3)))


def run_peer(
    replay: Replay, learn: Callable[[list[str]], object], label: Callable[[list[str]], Sequence[Hashable]]
) -> Run:
    texts = [re.sub(r"@\w+|http\S+", "", text) for text in replay.texts]
    windows, seconds = [], 0.0
    for end in replay.ends:
        start = time.perf_counter()
        learn(texts[end - replay.batch : end])
        seconds += time.perf_counter() - start
        windows.append(label([texts[row] for row in replay.judged(end)]))
    return Run(windows, len(windows) * replay.batch / seconds)


def run_mini_batch(replay: Replay) -> Run:
    vectors = HashingVectorizer(n_features=1 << 14, stop_words=STOP_WORDS, alternate_sign=False).transform
    model = MiniBatchKMeans(len(set(replay.events)), random_state=1)
    return run_peer(
        replay, lambda some: model.partial_fit(vectors(some)), lambda some: list(model.predict(vectors(some)))
    )


def run_river(replay: Replay, model: Any) -> Run:
    """TextClust takes counts of words, and the others vectors of length 1."""
    counts = feature_extraction.BagOfWords(stop_words=set(STOP_WORDS)).transform_one

    def vector(text: str) -> dict[str, float]:
        words = counts(text) or {"": 1}
        length = 1 if isinstance(model, cluster.TextClust) else sum(n * n for n in words.values()) ** 0.5
        return {word: count / length for word, count in words.items()}

    return run_peer(
        replay,
        lambda some: [model.learn_one(vector(text)) for text in some],
        lambda some: [model.predict_one(vector(text)) for text in some],
    )


def river_runs(replay: Replay) -> Iterator[tuple[str, Run]]:
    clusters = len(set(replay.events))
    models = {
        "TextClust": cluster.TextClust(real_time_fading=False, auto_r=True, num_macro=clusters),
        "STREAMKMeans": cluster.STREAMKMeans(replay.batch, clusters, halflife=0.3, sigma=0.001, seed=1),
        "DBSTREAM": cluster.DBSTREAM(clustering_threshold=1.2),
    }
    for name, model in models.items():
        yield f"River {name}", run_river(replay, model)


def has_own(clusters: int | None, event: str, truth: list[str], labels: Sequence[Hashable]) -> bool:
    """Half its tweets are in so many clusters, or in any number, that are four fifths its own."""
    sizes = Counter(labels)
    own = Counter(label for label, each in zip(labels, truth, strict=True) if each == event)
    pure = [count for label, count in own.most_common() if count >= 0.8 * sizes[label]]
    return bool(own) and 2 * sum(pure[:clusters]) >= own.total()


def score(replay: Replay, run: Run) -> tuple[float, float, float]:
    """The mean NMI of windows with several events; the tweets until a new event has one cluster, and any."""
    truths = [[replay.events[row] for row in replay.judged(end)] for end in replay.ends]
    stages = list(zip(replay.ends, truths, run.windows, strict=True))
    scores = [nmi(truth, list(map(str, labels))) for _, truth, labels in stages if len(set(truth)) > 1]

    def wait(event: str, clusters: int | None) -> int:
        found = (end for end, truth, labels in stages if has_own(clusters, event, truth, labels))
        return replay.events[: next(found, None)].count(event)

    later = list(dict.fromkeys(replay.events))[1:]
    return mean(scores), mean(wait(event, 1) for event in later), mean(wait(event, None) for event in later)


def compare(replay: Replay, peers: Iterable[tuple[str, Run]]) -> bool:
    print(f"{len(replay.texts)} tweets in batches of {replay.batch}, with a window of {replay.window}")

    def show(name: str, run: Run) -> tuple[float, float]:
        quality, wait, any_wait = score(replay, run)
        print(
            f"{name}: NMI {quality:.2f}; {run.rows_a_second:,.0f} rows a second; a new event has its own"
            f" cluster after {wait:,.0f} tweets, and any number of its own after {any_wait:,.0f}",
            flush=True,
        )
        return quality, wait

    with tempfile.TemporaryDirectory() as folder:
        ours = run_tacit(replay, Path(folder))
    our_quality, our_wait = show("tacit", ours)
    met = []
    for name, theirs in chain([("MiniBatchKMeans", run_mini_batch(replay))], peers):
        quality, wait = show(name, theirs)
        met += [
            verdict("times its speed", ours.rows_a_second / theirs.rows_a_second, least=1),
            verdict("our NMI less its", our_quality - quality, least=0.01),
            verdict("our wait over its", our_wait / wait, most=0.99),
        ]
    return all(met)


def main() -> int:
    require_shared()
    print(f"On {processor()}")
    posts = [post for post in tweets() if post["label"] == "on-topic"]
    texts, events = [post["text"] for post in posts], [post["event"] for post in posts]
    whole, thinned = Replay(texts, events, 250, 3000, 10), Replay(texts[::12], events[::12], 50, 300, 3)
    return not all([compare(whole, []), compare(thinned, river_runs(thinned))])


if __name__ == "__main__":
    sys.exit(main())
