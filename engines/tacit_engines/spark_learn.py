"""Recognition on Spark: tasks copy pieces of files into `tacit map`."""

from __future__ import annotations

import argparse
from pathlib import Path, PurePath

from . import recognition
from .bundle import Bundle
from .program import Failure, Options
from .spark import Blocks, Spark, pieces, running

SMALLEST_SHARED_PIECE = 32 << 20


def piece_size(total: int, largest: int, cores: int) -> int:
    """As few pieces as allowed, since each repeats the common agents, but the same number for each core."""
    rounds = -(-total // (largest * cores)) or 1
    return min(largest, max(SMALLEST_SHARED_PIECE, -(-total // (rounds * cores))))


def has_parquet(spark: Spark, sizes: dict[str, int]) -> bool:
    """Its library is large, so it is shipped only if a file of some name's ending is Parquet."""
    one_of_each = {PurePath(path).suffix: path for path, size in sizes.items() if size}
    return any(spark.head(path, 4) == recognition.PARQUET for path in one_of_each.values())


class Recognition:
    def __init__(
        self, spark: Spark, arguments: argparse.Namespace, options: Options, with_parquet: bool = False
    ) -> None:
        self.spark, self.arguments = spark, arguments
        self.bundle = Bundle(spark.folder, with_parquet)
        self.mapper = spark.pipe(self.bundle, self.bundle.command("map", options))
        spark.ship(self.bundle)

    def cut(self, path: str, size: int, most: int) -> list[str]:
        count = -(-size // most)
        if count < 2 or not recognition.can_be_split(
            self.spark.head(path, recognition.HEAD_BYTES), self.arguments.options
        ):
            count = 1
        return pieces(path, size, count)

    def gather_files(self, sizes: dict[str, int]) -> Path:
        total, cores = sum(sizes.values()), self.spark.context.defaultParallelism
        most = piece_size(total, self.arguments.split_size, cores)
        parts = [piece for path, size in sizes.items() for piece in self.cut(path, size, most)]
        tasks = max(1, min(len(parts), max(cores, 2 * -(-total // most))))
        blocks = self.spark.java.parallelize(parts, tasks).flatMap(self.mapper)
        if len(parts) > tasks:
            blocks = self.spark.combine(blocks, self.bundle)
        return self.gather(blocks, max(min(tasks, cores, 8), recognition.reducers(total)))

    def gather(self, blocks: Blocks, reducers: int) -> Path:
        result = self.spark.folder / "result"
        self.spark.fetch(self.spark.reduce(blocks, self.bundle, self.arguments.reducers or reducers), result)
        return result


def learn(arguments: argparse.Namespace, folder: Path) -> None:
    recognition.check_options(arguments.options)
    with running("learn", folder) as spark:
        sizes = spark.sizes(arguments.inputs)
        if not sizes:
            raise Failure(f"{', '.join(arguments.inputs)}: there are no files")
        result = Recognition(spark, arguments, arguments.options, has_parquet(spark, sizes)).gather_files(
            sizes
        )
    recognition.learn_files(result, arguments.options, sizes)
