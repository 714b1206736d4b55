"""Spark as a way to run shell commands over blocks of lines. Executors need no Python: see Pipe.java."""

from __future__ import annotations

import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError
from pyspark import RDD, SparkConf, SparkContext
from pyspark.serializers import NoOpSerializer

from . import program, recognition
from .bundle import Bundle
from .program import Failure

Blocks = Any  # a JavaRDD of byte arrays, each of whole lines


def pieces(path: str, size: int, count: int) -> list[str]:
    """A file in equal parts, as Pipe.java takes them."""
    bounds = [size * index // count for index in range(count)] + [1 << 62]
    return [f"{bounds[index]} {bounds[index + 1]} {path}" for index in range(count)]


class JavaErrors(io.TextIOBase):
    """spark-submit joins Python's standard error to its standard output, but keeps the JVM's own apart."""

    def __init__(self) -> None:
        SparkContext._ensure_initialized()
        self.jvm: Any = SparkContext._jvm

    def write(self, text: str) -> int:
        data = text.encode(errors="replace")
        try:
            self.jvm.System.err.write(bytearray(data))
        except Py4JError:
            os.write(2, data)
        return len(text)


class Spark:
    def __init__(self, name: str, folder: Path) -> None:
        settings = SparkConf().setIfMissing("spark.app.name", f"tacit {name}")
        # With isolation, a streaming query's tasks would not see the archives that the context ships.
        settings.set("spark.sql.artifact.isolation.enabled", "false")
        self.context: Any = SparkContext(conf=settings.setIfMissing("spark.log.level", "ERROR"))
        self.java, self.jvm, self.folder = self.context._jsc, self.context._jvm, folder
        self.hadoop = self.java.hadoopConfiguration()
        self.load_pipe()

    def load_pipe(self) -> None:
        compiler = self.jvm.org.codehaus.janino.SimpleCompiler()
        compiler.cook(Path(__file__).with_name("Pipe.java").read_text())
        jar = self.folder / "tacit-pipe.jar"
        with zipfile.ZipFile(jar, "w") as archive:
            for name, code in compiler.getBytecodes().items():
                archive.writestr(name.replace(".", "/") + ".class", code)
        self.java.addJar(jar.as_uri())
        self.jvm.Thread.currentThread().getContextClassLoader().addURL(self.jvm.java.net.URL(jar.as_uri()))

    def ship(self, bundle: Bundle) -> None:
        self.context.addArchive(f"{bundle.close().as_uri()}#{bundle.name}")

    def pipe(self, bundle: Bundle, command: str) -> Any:
        settings = self.jvm.org.apache.spark.util.SerializableConfiguration(self.hadoop)
        return self.jvm.tacit.Pipe(bundle.name, command, settings)

    def path(self, name: str) -> Any:
        return self.jvm.org.apache.hadoop.fs.Path(name)

    def sizes(self, patterns: Iterable[str]) -> dict[str, int]:
        """Of the files in or under the paths, without those that Hadoop hides."""
        found: dict[str, int] = {}

        def add(system: Any, status: Any) -> None:
            if not status.isDirectory():
                found[status.getPath().toString()] = status.getLen()
                return
            for child in system.listStatus(status.getPath()):
                if not child.getPath().getName().startswith(("_", ".")):
                    add(system, child)

        for pattern in patterns:
            path = self.path(pattern)
            system = path.getFileSystem(self.hadoop)
            matches = [system.getFileStatus(path)] if system.exists(path) else system.globStatus(path)
            if not matches:
                raise Failure(f"{pattern}: no such file or folder")
            for status in matches:
                if not recognition.is_hidden(status.getPath().toString(), pattern):
                    add(system, status)
        return found

    def head(self, name: str, size: int) -> bytes:
        path = self.path(name)
        file = path.getFileSystem(self.hadoop).open(path)
        try:
            return bytes(file.readNBytes(size))
        finally:
            file.close()

    def reduce(self, blocks: Blocks, bundle: Bundle, reducers: int) -> Blocks:
        shares = blocks.flatMapToPair(getattr(self.jvm.tacit, "Pipe$Deal")(reducers))
        return self.combine(
            shares.partitionBy(self.jvm.org.apache.spark.HashPartitioner(reducers)).values(), bundle
        )

    def combine(self, blocks: Blocks, bundle: Bundle) -> Blocks:
        # sh has no pipefail, so a sort that fails spoils its output.
        sort = "{ LC_ALL=C sort -S 256M --parallel=1 || echo failed; }"
        return blocks.mapPartitions(self.pipe(bundle, f"{sort} | {bundle.command('reduce', {})}"))

    def fetch(self, blocks: Blocks, into: Path) -> None:
        """Computes all partitions side by side, and then brings them here in order."""
        if blocks.getNumPartitions() > 2:  # prefetching already computes two at a time
            blocks.persist(self.jvm.org.apache.spark.storage.StorageLevel.DISK_ONLY()).count()
        with into.open("wb") as file:
            remote = RDD(blocks, self.context, NoOpSerializer())
            file.writelines(remote.toLocalIterator(prefetchPartitions=True))
        blocks.unpersist(False)


@contextmanager
def running(name: str, folder: Path) -> Iterator[Spark]:
    spark = None
    try:
        yield (spark := Spark(name, folder))
    except Exception as error:
        if not type(error).__module__.startswith(("py4j", "pyspark")):
            raise
        causes = (
            program.messages(str(error)) or re.findall(r"^(?!\s+at )\W*(.+)", str(error), re.MULTILINE)[:3]
        )
        raise Failure("\n".join([*causes, "the Spark job failed"])) from error
    finally:
        if spark:
            spark.context.stop()
