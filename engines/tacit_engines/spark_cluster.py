"""K-means on Spark: the window's files are cached on the executors, and a pass is one job over them."""

from __future__ import annotations

import argparse
import secrets
from pathlib import Path

from . import window
from .bundle import Bundle
from .program import Failure
from .spark import Blocks, Spark, pieces, running

PIECE_BYTES = 32 << 20


class Window:
    """A lost executor's share of the cache is read again from the work folder."""

    def __init__(self, spark: Spark, work: str) -> None:
        self.spark, self.bundle = spark, Bundle(spark.folder)
        spark.ship(self.bundle)
        folder = spark.path(f"{work.rstrip('/')}/tacit-work-{secrets.token_hex(6)}")
        self.system = folder.getFileSystem(spark.hadoop)
        self.work = self.system.makeQualified(folder).toString()
        self.cached: dict[str, Blocks] = {}

    def add(self, points: Path) -> None:
        name, size = f"{self.work}/{points.name}", points.stat().st_size
        self.system.copyFromLocalFile(self.spark.path(f"file:{points}"), self.spark.path(name))
        parts = pieces(name, size, -(-size // PIECE_BYTES))
        # `true` takes the option that names a later piece's head.
        blocks = self.spark.java.parallelize(parts, len(parts)).flatMap(
            self.spark.pipe(self.bundle, "cat && true")
        )
        self.cached[points.name] = blocks.persist(
            self.spark.jvm.org.apache.spark.storage.StorageLevel.MEMORY_AND_DISK()
        )

    def remove(self, names: list[str]) -> None:
        for name in names:
            self.cached.pop(name).unpersist(False)
            self.system.delete(self.spark.path(f"{self.work}/{name}"), False)

    def run_pass(self, centres: Path, sums: Path) -> None:
        spark = self.spark
        parts = spark.context._gateway.new_array(
            spark.jvm.org.apache.spark.api.java.JavaRDD, len(self.cached)
        )
        for index, blocks in enumerate(self.cached.values()):
            parts[index] = blocks
        mapper = spark.pipe(self.bundle, self.bundle.command("map", {"step": "assign"})).startingWith(
            centres.read_bytes()
        )
        mapped = spark.java.union(parts).coalesce(spark.context.defaultParallelism).mapPartitions(mapper)
        sums.write_bytes(b"".join(spark.reduce(mapped, self.bundle, 1).collect()))


def cluster(arguments: argparse.Namespace, folder: Path) -> None:
    if arguments.source == "-":
        raise Failure("spark-submit does not pass standard input on; give a named pipe instead", 2)
    with running("cluster", folder) as spark:
        engine = Window(spark, arguments.work)
        try:
            window.cluster(engine, arguments, folder)
        finally:
            engine.system.delete(spark.path(engine.work), True)
