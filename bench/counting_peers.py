"""DuckDB and Polars doing only the counting step of learn: grouping a log's rows by TAC and agent."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import polars as pl
from harness import THREADS

DUCKDB_READERS = {
    ".tsv": "read_csv($log, delim = '\t', quote = '', header = true, types = {imei: varchar})",
    ".csv": "read_csv($log, delim = ',', quote = '\"', header = true, types = {imei: varchar})",
    ".jsonl": "read_json($log, format = 'newline_delimited', columns = {imei: varchar, user_agent: varchar})",
    ".parquet": "read_parquet($log)",
}


def scan(log: Path) -> pl.LazyFrame:
    texts = {"imei": pl.String, "user_agent": pl.String}
    if log.suffix == ".parquet":
        return pl.scan_parquet(log)
    if log.suffix == ".jsonl":
        return pl.scan_ndjson(log, schema=texts)
    if log.suffix == ".csv":
        return pl.scan_csv(log, schema_overrides=texts)
    return pl.scan_csv(log, separator="\t", quote_char=None, schema_overrides={**texts, "imsi": pl.String})


def count_in_polars(log: Path) -> int:
    pairs = scan(log).group_by(pl.col("imei").str.slice(0, 8), "user_agent").len()
    return int(pairs.select(pl.col("len").sum()).collect(engine="streaming").item())


def count_in_duckdb(log: Path) -> int:
    pairs = f"SELECT count(*) AS n FROM {DUCKDB_READERS[log.suffix]} GROUP BY left(imei, 8), user_agent"
    with duckdb.connect(config={"threads": THREADS}) as connection:
        connection.execute("SET enable_progress_bar = false")
        return int(connection.execute(f"SELECT sum(n) FROM ({pairs})", {"log": str(log)}).fetchall()[0][0])


def peers(log: Path) -> dict[str, Callable[[], int]]:
    """Each returns the number of rows that it counted."""
    return {"DuckDB": partial(count_in_duckdb, log), "Polars": partial(count_in_polars, log)}


def converted(tsv: Path, suffix: str) -> Path:
    """The same rows in another format, as Polars writes it by default, made once."""
    log = tsv.with_suffix(suffix)
    if not log.exists():
        rows, unfinished = scan(tsv), log.with_suffix(".unfinished")
        if suffix == ".csv":
            rows.sink_csv(unfinished)
        elif suffix == ".jsonl":
            rows.sink_ndjson(unfinished)
        else:
            rows.sink_parquet(unfinished)
        unfinished.rename(log)
    return log
