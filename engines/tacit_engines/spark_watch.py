"""Structured Streaming: each micro-batch from a folder or a Kafka topic is added to the repository once."""

from __future__ import annotations

import argparse
import re
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pyspark.sql import SparkSession, functions

from . import program, recognition, spark_learn
from .program import Failure
from .spark import Spark, running

HEAD_MESSAGES = 1000
BYTES = "ISO-8859-1"  # a character for each byte


def unwrapped(column: str) -> Any:
    """As `tacit watch` takes a message: without a schema registry's prefix, and a JSON object on one line."""
    text = functions.regexp_replace(functions.decode(column, BYTES), r"(?s)\A\x00.{4}(?=\{)", "")
    joined = functions.when(text.rlike(r"\A\{\r?\n"), functions.translate(text, "\r\n", "  ")).otherwise(text)
    return functions.encode(joined, BYTES).alias(column)


class Watch:
    def __init__(self, spark: Spark, arguments: argparse.Namespace) -> None:
        self.spark, self.arguments = spark, arguments
        self.topic = re.fullmatch(r"kafka://([^/]+)/(.+)", arguments.source)
        self.tasks: spark_learn.Recognition | None = None
        self.ships_parquet = False
        self.failure: Failure | None = None

    def source(self) -> Any:
        reader = SparkSession(self.spark.context).readStream
        settings = dict(setting.split("=", 1) for setting in self.arguments.source_option)
        if self.topic:
            defaults = {
                "kafka.bootstrap.servers": self.topic[1],
                "subscribe": self.topic[2],
                "kafka.isolation.level": "read_committed",
            }
            messages = reader.format("kafka").options(
                **{**defaults, "startingOffsets": "earliest", **settings}
            )
            return messages.load().where("value IS NOT NULL").select(unwrapped("value"))
        # Spark only keeps track of which files are new. Tasks then read them as they do for `learn`.
        files = reader.format("binaryFile").options(**{"recursiveFileLookup": "true", **settings})
        schema = "path STRING, modificationTime TIMESTAMP, length LONG, content BINARY"
        return files.schema(schema).load(self.arguments.source).select("path", "length")

    def gather_messages(self, batch: Any) -> Path:
        if not self.tasks:
            # A partition's few messages might not show the columns, so they are found once, for all.
            head = self.arguments.head or self.spark.folder / "first messages"
            if not self.arguments.head:
                first = batch.head(HEAD_MESSAGES)
                head.write_bytes(b"".join(bytes(row.value).rstrip(b"\n") + b"\n" for row in first))
            self.tasks = spark_learn.Recognition(
                self.spark, self.arguments, {**self.arguments.options, "head": str(head)}
            )
        return self.tasks.gather(batch._jdf.javaRDD().mapPartitions(self.tasks.mapper), 1)

    def gather_files(self, batch: Any) -> Path:
        source = self.spark.path(self.arguments.source)
        pattern = source.getFileSystem(self.spark.hadoop).makeQualified(source).toString()
        sizes = {unquote(path): length for path, length in batch.collect()}
        sizes = {
            path: size
            for path, size in sizes.items()
            if not recognition.is_hidden("/".join(path.split("/")[: pattern.count("/") + 1]), pattern)
        }
        has_parquet = spark_learn.has_parquet(self.spark, sizes)
        if not self.tasks or has_parquet > self.ships_parquet:
            self.tasks = spark_learn.Recognition(
                self.spark, self.arguments, self.arguments.options, has_parquet
            )
            self.ships_parquet = has_parquet
        return self.tasks.gather_files(sizes)

    def add(self, batch: Any, number: int) -> None:
        if self.topic and not self.tasks and batch.isEmpty():
            return
        result = self.gather_messages(batch) if self.topic else self.gather_files(batch)
        # The query's id lives in its checkpoint, so a batch that is run again has the name that it had.
        query = self.spark.context.getLocalProperty("sql.streaming.queryId")
        if recognition.has_rows(result):
            options = {**self.arguments.options, "load-id": f"Spark query {query} batch {number}"}
            recognition.learn(result, options, stdout=subprocess.DEVNULL)
        else:
            program.say(f"batch {number} has no usable row")

    def add_or_note(self, batch: Any, number: int) -> None:
        try:
            self.add(batch, number)
        except Failure as failure:
            self.failure = failure
            raise

    def run(self) -> None:
        writer = self.source().writeStream.foreachBatch(self.add_or_note)
        trigger: dict[str, object] = (
            {"availableNow": True}
            if self.arguments.once
            else {"processingTime": f"{self.arguments.every} seconds"}
        )
        query = writer.option("checkpointLocation", self.arguments.checkpoint).trigger(**trigger).start()
        try:
            while not query.awaitTermination(1):
                pass
        except KeyboardInterrupt:
            query.stop()
        finally:
            if self.failure:
                raise self.failure


def watch(arguments: argparse.Namespace, folder: Path) -> None:
    if "db" not in arguments.options:
        raise Failure("watch needs a repository: give --db FILE", 2)
    if not all("=" in setting for setting in arguments.source_option):
        raise Failure("--source-option takes NAME=VALUE", 2)
    recognition.check_options(arguments.options)
    with running("watch", folder) as spark:
        Watch(spark, arguments).run()
