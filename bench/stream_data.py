"""The inputs of the stream benchmarks: simulated points, and the crisis tweets."""

import gzip

import numpy as np
from harness import SHARED
from numpy.typing import NDArray

POINTS, DIMENSIONS = 830_745, 90
TWEETS = SHARED / "real/crisis-tweets.tsv.gz"

Points = NDArray[np.float32]


def binary_points(count: int = POINTS) -> Points:
    """Twelve kinds of post, each with its own leaning among the topics; about four topics a post."""
    random = np.random.default_rng(1)
    chances = (4 * random.dirichlet(np.full(DIMENSIONS, 0.3), 12)).clip(0, 0.9).astype(np.float32)
    kinds = random.integers(len(chances), size=count)
    points = random.random((count, DIMENSIONS), np.float32) < chances[kinds]
    points[np.arange(count), chances.argmax(1)[kinds]] |= ~points.any(1)
    return points.astype(np.float32)


def dense_points(count: int = POINTS) -> Points:
    """Forty Gaussian clouds of unequal size that overlap, so that bounds don't make passes free."""
    random = np.random.default_rng(2)
    centres = 0.5 * random.standard_normal((40, DIMENSIONS), np.float32)
    points = random.standard_normal((count, DIMENSIONS), np.float32)
    points += centres[random.choice(len(centres), count, p=random.dirichlet(np.full(len(centres), 3)))]
    return points


def tweets() -> list[dict[str, str]]:
    header, *lines = gzip.decompress(TWEETS.read_bytes()).decode().rstrip("\n").split("\n")
    return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]
