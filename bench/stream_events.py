"""`-k auto` beside River's stream clusterers and MiniBatchKMeans, on the crisis tweets in their own order.

Each program takes a batch at a time, and then labels the last WINDOW tweets. The peers that need K get the
number of events, and only their learning is timed.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from harness import TACIT, processor, require_shared, timed, verdict
from river import cluster, feature_extraction
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer
from sklearn.metrics import normalized_mutual_info_score as nmi
from stream_data import tweets

BATCH, WINDOW = 250, 3000
EVERY = 10  # River labels slowly, so all are judged on one tweet in this many
PATIENCE = 40  # seconds for a peer; a slower one is compared on the part that it reached
STOP_WORDS = sorted({*ENGLISH_STOP_WORDS, "rt", "amp"})


@dataclass
class Run:
    windows: list[Sequence[Hashable]]  # the labels of the judged tweets, after each batch
    rows_a_second: float


def ends(texts: list[str]) -> range:
    return range(BATCH, len(texts) + 1, BATCH)


def judged(end: int) -> range:
    return range(max(end - WINDOW, 0), end, EVERY)


def run_tacit(texts: list[str], folder: Path) -> Run:
    """A job that resumes after each batch gives that stage's labels, and the stages of an unbroken one."""
    source, labels = folder / "tweets", folder / "labels"
    flags = ["-k", "auto", "--format=lines", "--text=1", f"--batch={BATCH}", f"--window={WINDOW}", "--quiet"]

    def cluster_source(*more: str) -> None:
        subprocess.run([TACIT, "cluster", source, *flags, *more], check=True, stdout=subprocess.DEVNULL)

    windows: list[Sequence[Hashable]] = []
    for end in ends(texts):
        with source.open("a") as out:
            out.writelines(text + "\n" for text in texts[end - BATCH : end])
        cluster_source(f"--checkpoint={folder / 'job'}", f"--labels={labels}")
        found = labels.read_text().split()
        windows.append([found[row] for row in judged(end)])
    return Run(windows, len(windows) * BATCH / min(timed(cluster_source) for _ in range(3)))


def run_peer(
    texts: list[str], learn: Callable[[list[str]], object], label: Callable[[list[str]], Sequence[Hashable]]
) -> Run:
    texts = [re.sub(r"@\w+|http\S+", "", text) for text in texts]
    windows, seconds, began = [], 0.0, time.perf_counter()
    for end in ends(texts):
        start = time.perf_counter()
        learn(texts[end - BATCH : end])
        seconds += time.perf_counter() - start
        windows.append(label([texts[row] for row in judged(end)]))
        if time.perf_counter() - began > PATIENCE:
            break
    return Run(windows, len(windows) * BATCH / seconds)


def run_mini_batch(texts: list[str], clusters: int) -> Run:
    vectors = HashingVectorizer(n_features=1 << 14, stop_words=STOP_WORDS, alternate_sign=False).transform
    model = MiniBatchKMeans(clusters, random_state=1)
    return run_peer(
        texts, lambda some: model.partial_fit(vectors(some)), lambda some: list(model.predict(vectors(some)))
    )


def run_river(texts: list[str], model: Any) -> Run:
    """TextClust takes counts of words, and the others vectors of length 1."""
    counts = feature_extraction.BagOfWords(stop_words=set(STOP_WORDS)).transform_one

    def vector(text: str) -> dict[str, float]:
        words = counts(text) or {"": 1}
        length = 1 if isinstance(model, cluster.TextClust) else sum(n * n for n in words.values()) ** 0.5
        return {word: count / length for word, count in words.items()}

    return run_peer(
        texts,
        lambda some: [model.learn_one(vector(text)) for text in some],
        lambda some: [model.predict_one(vector(text)) for text in some],
    )


def peers(texts: list[str], clusters: int) -> Iterator[tuple[str, Run]]:
    yield "MiniBatchKMeans", run_mini_batch(texts, clusters)
    models = {
        "TextClust": cluster.TextClust(real_time_fading=False, auto_r=True, num_macro=clusters),
        "KMeans": cluster.KMeans(clusters, halflife=0.05, sigma=0.001, seed=1),
        "STREAMKMeans": cluster.STREAMKMeans(BATCH, clusters, halflife=0.3, sigma=0.001, seed=1),
        "DBSTREAM": cluster.DBSTREAM(clustering_threshold=1.2),
    }
    for name, model in models.items():
        yield f"River {name}", run_river(texts, model)


def has_own_clusters(event: str, truth: list[str], labels: Sequence[Hashable]) -> bool:
    """Half its tweets are in clusters that are four fifths its own."""
    sizes = Counter(labels)
    own = Counter(label for label, each in zip(labels, truth, strict=True) if each == event)
    return bool(own) and 2 * sum(n for label, n in own.items() if n >= 0.8 * sizes[label]) >= own.total()


def score(events: list[str], windows: list[Sequence[Hashable]]) -> tuple[float, float]:
    """The mean NMI of the windows with several events, and the tweets that a new event needs, on average."""
    truths = [[events[row] for row in judged(BATCH * (number + 1))] for number in range(len(windows))]
    pairs = list(zip(truths, windows, strict=True))
    scores = [nmi(truth, list(map(str, labels))) for truth, labels in pairs if len(set(truth)) > 1]
    waits = []
    for event in list(dict.fromkeys(events[: BATCH * len(windows)]))[1:]:
        found = next((n for n, pair in enumerate(pairs) if has_own_clusters(event, *pair)), len(pairs) - 1)
        waits.append(events[: BATCH * (found + 1)].count(event))
    return (mean(scores), mean(waits)) if scores and waits else (float("nan"), float("nan"))


def main() -> int:
    require_shared()
    posts = [post for post in tweets() if post["label"] == "on-topic"]
    texts, events = [post["text"] for post in posts], [post["event"] for post in posts]
    print(f"{len(texts)} tweets in batches of {BATCH}, with a window of {WINDOW}, on {processor()}")
    with tempfile.TemporaryDirectory() as folder:
        ours = run_tacit(texts, Path(folder))
    met = []

    def show(name: str, run: Run) -> tuple[float, float]:
        quality, wait = score(events, run.windows)
        print(
            f"{name}: NMI {quality:.2f}; {run.rows_a_second:,.0f} rows a second; a new event has its own cluster"
            f" after {wait:,.0f} tweets; {len(run.windows)} of {len(ours.windows)} batches",
            flush=True,
        )
        return quality, wait

    show("tacit", ours)
    for name, theirs in peers(texts, len(set(events))):
        quality, wait = show(name, theirs)
        met.append(verdict("times its speed", ours.rows_a_second / theirs.rows_a_second, least=1))
        if wait > 0:
            our_quality, our_wait = score(events, ours.windows[: len(theirs.windows)])
            met.append(verdict("our NMI on the same batches", our_quality, least=round(quality, 2)))
            met.append(verdict("our wait on the same batches", our_wait, most=round(wait)))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
