"""Enriching a Spark DataFrame. The executors' Python needs this package too."""

import contextlib
import secrets
import sqlite3
from collections.abc import Iterator
from pathlib import Path as LocalPath
from typing import Any

import pyarrow
from pyspark import SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from ._data import Path
from ._devices import Devices

SAMPLE_ROWS = 1000


def enrich(frame: DataFrame, db: Path, *, imei: str = "imei", **options: Any) -> DataFrame:
    """The frame with its devices' columns after its own, as `Devices.enrich` gives them. Nothing is shuffled.

    `db` is a file on the driver's machine. The executors get a copy of it as it is now.
    """
    sample = frame.limit(SAMPLE_ROWS).toArrow()
    enriched = Devices(db).enrich(sample, imei=imei, progress=False, **options).schema
    added = from_arrow_schema(pyarrow.schema(list(enriched)[sample.num_columns :]))

    # Spark removes its own folder when the application ends.
    name = f"tacit-{secrets.token_hex(6)}.db"
    copy = LocalPath(SparkFiles.getRootDirectory(), "repositories", name)
    copy.parent.mkdir(exist_ok=True)
    with contextlib.closing(
        sqlite3.connect(f"{LocalPath(db).resolve().as_uri()}?mode=ro", uri=True)
    ) as repository:
        repository.execute("VACUUM INTO ?", [str(copy)])
    frame.sparkSession.sparkContext.addFile(copy.as_uri())

    def enrich_partition(batches: Iterator[Any]) -> Iterator[Any]:
        devices = Devices(SparkFiles.get(name))
        for batch in batches:
            yield from devices.enrich(batch, imei=imei, progress=False, **options).to_batches()

    return frame.mapInArrow(enrich_partition, StructType([*frame.schema, *added]))
