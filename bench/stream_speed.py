"""K-means against scikit-learn and faiss on simulated points: the time of a pass, and the final cost."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from harness import BUILD, THREADS, processor, verdict
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from stream_data import DIMENSIONS, POINTS, Points, binary_points, dense_points

PASSES = 20
ROUNDS = 3
# Under `taskset -c 0` this compares processor time, which a busy machine disturbs less.
now = time.perf_counter if THREADS > 1 else time.process_time
LEAST_RATIO = {"binary": 5, "dense": 2}


def ours(floats: Path, clusters: int, *passes: int) -> list[float]:
    command = [BUILD / "bench_stream_passes", floats, DIMENSIONS, clusters, THREADS, *passes]
    return [float(word) for word in subprocess.check_output(list(map(str, command))).split()]


def run_sklearn(points: object, start: Points, algorithm: str, passes: int) -> int:
    model = KMeans(len(start), init=start, n_init=1, max_iter=passes, tol=0, algorithm=algorithm)
    return int(model.fit(points).n_iter_)


def run_faiss(points: Points, start: Points, passes: int) -> int:
    model = faiss.Kmeans(DIMENSIONS, len(start), niter=passes, max_points_per_centroid=len(points))
    model.train(points, init_centroids=start)
    return np.asarray(model.obj).size


def pass_seconds(run: Callable[[int], int]) -> float:
    """Leaves out the peer's checking and copying, by taking away a run of one pass."""
    timings = []
    for most in (1, 1, PASSES):
        began = now()
        passes = run(most)
        timings.append(now() - began)
    return (timings[2] - min(timings[:2])) / (passes - 1)


def compare_passes(kind: str, points: Points, floats: Path, clusters: int) -> bool:
    start = points[:clusters].copy()
    peers = {
        "scikit-learn": partial(run_sklearn, points, start, "lloyd"),
        "scikit-learn, Elkan": partial(run_sklearn, points, start, "elkan"),
        "faiss": partial(run_faiss, points, start),
    }
    if kind == "binary":
        peers["scikit-learn, sparse"] = partial(run_sklearn, csr_matrix(points), start, "lloyd")
    # They take turns, so that a slow spell of the machine falls on all of them.
    rounds = [
        [*ours(floats, clusters, PASSES), *(pass_seconds(run) for run in peers.values())]
        for _ in range(ROUNDS)
    ]
    first, mean, *theirs = map(statistics.median, zip(*rounds, strict=True))
    seconds = dict(zip(peers, theirs, strict=True))
    others = "; ".join(f"{name} {each * 1e3:.0f}" for name, each in seconds.items())
    print(f"{kind}, K={clusters}: {mean * 1e3:.1f} ms, the first pass {first * 1e3:.0f}; {others}")
    on_array = min(each for name, each in seconds.items() if "sparse" not in name)
    met = verdict("times as fast as the best on the same array", on_array / mean, least=LEAST_RATIO[kind])
    if kind == "binary":
        met &= verdict("and as the best on any form", min(seconds.values()) / mean, least=LEAST_RATIO[kind])
    return met


def compare_costs(kind: str, points: Points, floats: Path, clusters: int) -> bool:
    seconds, cost = ours(floats, clusters)
    began = now()
    model = KMeans(clusters, n_init=10, random_state=1).fit(points)
    print(f"{kind}, K={clusters}: {seconds:.1f} s; best of ten {now() - began:.1f} s")
    # Its own figure is a sum in single precision.
    peer_cost = ((points - model.cluster_centers_[model.labels_]) ** 2).sum(dtype=float)
    return verdict("its cost, as a percentage of theirs", 100 * cost / peer_cost, most=101)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("passes", "costs"))
    parser.add_argument("--points", type=int, default=POINTS)
    parser.add_argument("--kinds", nargs="+", default=list(LEAST_RATIO), choices=LEAST_RATIO)
    options = parser.parse_args()
    compare = compare_passes if options.measure == "passes" else compare_costs
    print(f"{options.points} simulated points of {DIMENSIONS} dimensions on {processor()}")
    met = []
    with tempfile.TemporaryDirectory() as folder:
        floats = Path(folder) / "floats"
        for kind in options.kinds:
            points = (binary_points if kind == "binary" else dense_points)(options.points)
            points.tofile(floats)
            met += [compare(kind, points, floats, clusters) for clusters in (5, 11, 64)]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
