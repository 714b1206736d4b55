"""Simulated points for the tests of `tacit cluster`, and ways to run it."""

import math
import random

from pytest import approx
from support import tacit

CORNERS = [(0, 0), (30, 0), (0, 30)]
ELSEWHERE = [(200, 200), (230, 200), (200, 230)]
EUCLIDEAN = ("--metric", "euclidean")


def cloud(count, centres=CORNERS, seed=1):
    draw = random.Random(seed)
    return [[round(draw.gauss(value, 1), 3) for value in draw.choice(centres)] for _ in range(count)]


def as_csv(rows, header=None):
    return "".join(",".join(map(str, row)) + "\n" for row in [*([header] if header else []), *rows])


def centroids(stage):
    return sorted(cluster["centroid"] for cluster in stage["clusters"])


def near(expected):
    return [approx(centre, abs=1e-4) for centre in expected]


def finds(stage, centres):
    return all(min(math.dist(centre, found) for found in centroids(stage)) < 1 for centre in centres)


def untimed(stages):
    return [{key: stage[key] for key in stage.keys() - {"seconds", "latency"}} for stage in stages]


def cluster(folder, text, *flags, status=0):
    """Runs it on a file. The result also has `last`, the last stage, and `labels`."""
    source, labels = folder / "points", folder / "labels"
    source.write_bytes(text.encode() if isinstance(text, str) else text)
    result = tacit("cluster", source, "--labels", labels, *flags, status=status)
    if not status:
        result.last = result.objects[-1]
        result.labels = [int(line) for line in labels.read_text().splitlines()]
    return result
