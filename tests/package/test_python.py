"""The package, as pip installed it."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import duckdb
import numpy
import polars
import pyarrow
import pyarrow.dataset
import pyarrow.parquet as parquet
import pytest
import support
import tacit
import tacit.names

FORMS = {
    "pyarrow": lambda table: table,
    "large strings": lambda table: table.set_column(
        5, "user_agent", table["user_agent"].cast(pyarrow.large_string())
    ),
    "a dictionary": lambda table: table.set_column(5, "user_agent", table["user_agent"].dictionary_encode()),
    "slices": lambda table: [table.slice(start, 7001) for start in range(0, len(table), 7001)],
    "an iterator": lambda table: iter(table.to_batches(999)),
    "a dataset": pyarrow.dataset.dataset,
    "polars": polars.from_arrow,
    "lazy polars": lambda table: polars.from_arrow(table).lazy(),
    "pandas": lambda table: table.to_pandas(),
    "duckdb": duckdb.from_arrow,
}


@pytest.mark.parametrize("form", FORMS)
def test_any_table_gives_the_answers_of_the_file(form, table, log):
    assert tacit.learn(FORMS[form](table)) == tacit.learn(log)


def test_answers_are_the_commands_and_typed(log):
    rows = tacit.learn([log], add="all", threads=1).to_pylist()
    printed = support.tacit("learn", log, "--add", "all").rows
    assert [list(row) for row in rows] == [list(row) for row in printed]
    assert (rows[0]["tac"], rows[0]["name"]) == ("01234501", "iPhone 13 Pro")
    assert [(row["model"], row["records"]) for row in rows] == [
        (row["model"] or None, int(row["records"])) for row in printed
    ]


def test_a_table_is_loaded_once_and_replaced_by_name(table, tmp_path):
    def records(data, **options):
        return sum(tacit.learn(data, **options)["records"].to_pylist())

    assert records(table, db=tmp_path / "a.db") == len(table)
    with pytest.warns(tacit.TacitWarning, match="already"):
        assert records(table, db=tmp_path / "a.db") == len(table)
    records(table, db=tmp_path / "b.db", load_id="monday")
    with warnings.catch_warnings(action="ignore"):
        assert records(table.slice(9), db=tmp_path / "b.db", load_id="monday") == len(table) - 9


def test_lookup(db):
    devices = tacit.Devices(db)
    found = devices.lookup("imei-351234011234564")
    assert list(found) == list(support.tacit("lookup", "--db", db, "--add", "all").rows[0])
    assert (found["tac"], found["model"], type(found["handsets"]), type(found["confidence"])) == (
        "35123401",
        "QX-200",
        int,
        float,
    )
    assert devices.lookup(int(support.imei("01234501", 7)))["tac"] == "01234501"
    assert devices.lookup("35999999") is None and not devices.is_stale
    with pytest.raises(ValueError, match="IMEI"):
        devices.lookup("-")


def test_enrich_keeps_the_columns_where_they_are(table, log, db):
    devices = tacit.Devices(db)
    enriched = devices.enrich(table, add=["tac", "model"])
    assert enriched.column_names == [*table.column_names, "tac", "model"]
    assert (
        enriched["user_agent"].chunk(0).buffers()[2].address
        == table["user_agent"].chunk(0).buffers()[2].address
    )
    assert enriched["tac"].to_pylist() == [each[:8] for each in table["imei"].to_pylist()]
    for other in log, polars.from_arrow(table), table.to_pandas():
        assert devices.enrich(other)["model"].to_pylist() == enriched["model"].to_pylist()


def test_errors_have_types(table, log, tmp_path):
    (tmp_path / "cut.parquet").write_bytes(b"PAR1" + bytes(99))
    for kind, attempt in [
        (FileNotFoundError, lambda: tacit.learn(tmp_path / "none")),
        (tacit.MissingError, lambda: tacit.Devices(tmp_path / "none")),
        (tacit.ForeignError, lambda: tacit.Devices(log)),
        (tacit.DamagedError, lambda: tacit.learn(tmp_path / "cut.parquet")),
        (tacit.UsageError, lambda: tacit.learn(table, agnet="ua")),
        (tacit.UsageError, lambda: tacit.learn(table, agent="none")),
        (tacit.UsageError, lambda: tacit.learn(7)),
        (tacit.UsageError, lambda: tacit.learn(table["imei"])),
    ]:
        with pytest.raises(kind):
            attempt()


def test_an_iterators_own_exception_comes_through(table, tmp_path):
    def batches():
        yield table
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        tacit.learn(batches(), db=tmp_path / "a.db")
    assert not (tmp_path / "a.db").exists()


def test_skipped_rows_warn():
    with pytest.warns(tacit.TacitWarning, match="skipped 1 row"):
        tacit.learn(
            {"imei": [support.imei("35123401", 1)] * 9 + [None], "ua": [support.dalvik("QX-200")] * 10}
        )


def test_ctrl_c_cancels_an_endless_job_that_shows_progress(table):
    """The progress comes on the caller's thread, which shows that the job does not hold the GIL."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits "ignore"

    def interrupt(done, total, rows):
        if rows > len(table):
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        tacit.learn(itertools.repeat(table), progress=interrupt)
    assert "tacit" not in [thread.name for thread in threading.enumerate()]


def blobs(count, seed=1):
    return numpy.random.default_rng(seed).normal(size=(count, 2)) + 30 * numpy.arange(count)[:, None] % 90


def test_cluster_takes_a_matrix_a_frame_and_a_file(tmp_path):
    frame = polars.DataFrame(blobs(3000), ["x", "y"])
    frame.write_csv(tmp_path / "points.csv")
    for data, options in (blobs(3000), {}), (frame, {"columns": ["x", "y"]}), (tmp_path / "points.csv", {}):
        *_, last = tacit.cluster(data, k=3, metric="euclidean", **options)
        assert sorted(round(each["centroid"][0]) for each in last["clusters"]) == [0, 30, 60]
    with pytest.raises(tacit.UsageError):
        next(tacit.cluster(frame))


def test_stages_come_while_an_endless_iterator_goes_on():
    def batches():
        for seed in itertools.count():
            time.sleep(0.01)
            yield blobs(300, seed)

    stages = tacit.cluster(batches(), k="auto", metric="euclidean", latency="100ms")
    assert [len(stage["clusters"]) for stage in itertools.islice(stages, 3)] == [3, 3, 3]
    stages.close()
    assert "tacit" not in [thread.name for thread in threading.enumerate()]


def test_names(tmp_path):
    models = {"35123401": "SM-A546B", "35123402": "SM-T561", "35123403": "QX-200"}
    rows = [(support.imei(tac, n), support.dalvik(model)) for tac, model in models.items() for n in range(9)]
    tacit.learn(dict(zip(("imei", "ua"), zip(*rows, strict=True), strict=True)), db=tmp_path / "a.db")
    assert [tacit.names.fill(tmp_path / "a.db") for _ in range(2)] == [2, 2]
    phone, tablet = map(tacit.Devices(tmp_path / "a.db").lookup, ["35123401", "35123402"])
    assert (phone["name"], phone["type"], tablet["type"]) == ("Galaxy A54 5G", "phone", "tablet")


def test_the_command_and_the_example_read_parquet(table, log, tmp_path):
    parquet.write_table(table, tmp_path / "day.parquet")

    def run(*words):
        return subprocess.run(words, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout

    assert (
        run(shutil.which("tacit", path=Path(sys.executable).parent), "learn", "day.parquet")
        == support.tacit("learn", log).bytes
    )
    assert b"Qorex" in run(sys.executable, support.ROOT / "examples/brand_shares.py", "day.parquet", "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_the_manuals_python_runs(table, tmp_path):
    (tmp_path / "logs").mkdir()
    for name in "day.parquet", "logs/1.parquet":
        parquet.write_table(table, tmp_path / name)
    for page in "README.md", "docs/python.md":
        blocks = re.findall(r"^```python\n(.*?)^```", (support.ROOT / page).read_text(), re.M | re.S)
        done = subprocess.run([sys.executable, "-c", "".join(blocks)], cwd=tmp_path, capture_output=True)
        assert b"QX-200" in done.stdout and not done.returncode, done.stderr
