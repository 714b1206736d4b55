"""Every command reads Parquet as it reads the same rows in text."""

import contextlib
import decimal
import gzip
import io
import random
import shutil
import sqlite3
import subprocess

import duckdb
import polars
import pyarrow
import pyarrow.parquet as parquet
import pytest
from support import ROOT, TACIT, dalvik, imei, log_text, tacit


def saved(table, path, **settings):
    parquet.write_table(table, path, **settings)
    return path


def with_column(table, name, values):
    return table.set_column(table.column_names.index(name), name, values)


def seen_times(db):
    with contextlib.closing(sqlite3.connect(db)) as repository:
        return repository.execute("SELECT tac, first_seen, last_seen FROM answers ORDER BY tac").fetchall()


@pytest.fixture(scope="module")
def expected(log):
    return tacit("learn", log).bytes


WRITERS = {
    "pyarrow": saved,
    "small groups": lambda table, path: saved(table, path, row_group_size=777, compression="zstd"),
    "plain pages": lambda table, path: saved(table, path, use_dictionary=False, data_page_version="2.0"),
    "a full dictionary": lambda table, path: saved(table, path, dictionary_pagesize_limit=2000),
    "old timestamps": lambda table, path: saved(table, path, flavor="spark", store_schema=False),
    "polars": lambda table, path: polars.from_arrow(table).write_parquet(path),
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
    "pandas": lambda table, path: table.to_pandas().astype({"user_agent": "category"}).to_parquet(path),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_each_writers_file_gives_the_answers_and_times_of_the_text(writer, table, expected, db, tmp_path):
    WRITERS[writer](table, tmp_path / "log.data")
    assert tacit("learn", tmp_path / "log.data").bytes == expected
    assert tacit("learn", tmp_path / "log.data", "--db", tmp_path / "a.db").bytes == expected
    assert seen_times(tmp_path / "a.db") == seen_times(db)


def test_a_file_that_spark_wrote(tmp_path):
    """Six handsets of each TAC, with the IMEI as DECIMAL(15), INT96 times, and the agent in a struct."""
    rows = tacit("learn", ROOT / "tests/fixtures/spark.parquet", "--db", tmp_path / "a.db").rows
    assert [(row["tac"], row["model"], row["handsets"]) for row in rows] == [
        ("01234501", "QX-1", "6"),
        ("35123401", "QX-200", "6"),
    ]
    assert seen_times(tmp_path / "a.db")[0][1:] == ("2026-01-31T23:59:00Z", "2026-01-31T23:59:05Z")


@pytest.mark.parametrize(
    "kind",
    [pyarrow.int64(), pyarrow.uint64(), pyarrow.float64(), pyarrow.decimal128(38, 10), pyarrow.binary(15)],
    ids=str,
)
def test_imeis_as_numbers_keep_their_leading_zero(kind, tmp_path):
    imeis = [imei(tac, serial) for tac in ("01234501", "35123401") for serial in range(9)]
    values = [*(each if kind == pyarrow.binary(15) else int(each) for each in imeis), None]
    table = pyarrow.table({"imei": pyarrow.array(values, kind), "ua": [dalvik("QX-200")] * len(values)})
    result = tacit("learn", saved(table, tmp_path / "a.parquet"))
    assert {tac: row["handsets"] for tac, row in result.by_tac.items()} == {"01234501": "9", "35123401": "9"}
    assert "skipped 1 row" in result.err and "row 19" in result.err


def test_a_bad_row_is_named_by_its_number_in_any_group(table, tmp_path):
    imeis = table["imei"].to_pylist()
    imeis[23456] = imeis[29000] = "none"
    path = saved(with_column(table, "imei", pyarrow.array(imeis)), tmp_path / "a.parquet", row_group_size=999)
    assert "(first at row 23457)" in tacit("learn", path, "--threads", 4).err


def test_a_pipe_and_an_archive(table, expected, tmp_path):
    data = saved(table, tmp_path / "a.parquet").read_bytes()
    assert tacit("learn", "-", stdin=data).bytes == expected
    assert tacit("learn", "-", stdin=gzip.compress(data, 1)).bytes == expected


@pytest.fixture(scope="module")
def lake(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    sites = pyarrow.array(["north/east", "south"] * (len(table) // 2))
    parquet.write_to_dataset(table.append_column("site", sites), folder, partition_cols=["site"])
    (folder / "_SUCCESS").touch()
    return folder


def test_partitions_are_columns(lake, expected, db):
    assert tacit("learn", lake).bytes == expected
    rows = tacit("usage", lake, "--db", db, "--by", "site").rows
    assert {row["site"]: row["records"] for row in rows} == {"north/east": "15000", "south": "15000"}


def test_a_file_counts_once(lake, expected, tmp_path):
    for _ in range(2):
        assert tacit("learn", lake, "--db", tmp_path / "a.db").bytes == expected


def total(result):
    return sum(int(row["records"]) for row in result.rows)


def test_the_same_rows_count_once_without_a_repository(table, log, expected, tmp_path):
    plain, by_imei = saved(table, tmp_path / "a"), saved(table.sort_by("imei"), tmp_path / "b")
    for inputs in [(log, plain), (plain, by_imei), (by_imei, plain, log, plain)]:
        result = tacit("learn", *inputs)
        assert result.bytes == expected and result.err.count("not counted again") == len(inputs) - 1
        assert "time from" not in result.err
    piped = tacit("learn", plain, "-", stdin=log.read_bytes())
    assert total(piped) == 60000 and "seems to overlap" in piped.err


def test_the_same_requests_at_other_times_are_other_rows(table, tmp_path):
    times = pyarrow.array([1800000000] * len(table), table["time"].type)
    saved(table, tmp_path / "a")
    saved(with_column(table, "time", times), tmp_path / "b")
    assert total(tacit("learn", tmp_path)) == 60000


def test_the_same_rows_from_other_columns_are_told(table, log, tmp_path):
    plain = saved(table, tmp_path / "a.parquet")
    for number, again in enumerate([saved(table.sort_by("imei"), tmp_path / "b.parquet"), log, plain]):
        db = tmp_path / f"{number}.db"
        tacit("learn", plain, "--db", db)
        told = tacit("learn", again, "--db", db, "--hosts", "host").err
        assert ("it replaces a.parquet" if again == plain else "seems to overlap a.parquet") in told


def test_partitions_with_the_same_rows_all_count(table, tmp_path):
    names = [f"day={day}/data_0.parquet" for day in ("mon", "sun", "tue")]
    lake, rows = tmp_path / "lake", table.select(["imei", "user_agent"]).slice(0, 20)
    for name in names:
        (lake / name).parent.mkdir(parents=True)
        saved(rows, lake / name)
    assert total(tacit("learn", lake)) == 60
    tacit("watch", lake, "--db", tmp_path / "watched.db", "--once", "--settle", 0)
    for db in (tmp_path / "a.db", tmp_path / "watched.db"):
        first = tacit("learn", lake, "--db", db)
        assert total(first) == 60 and "overlap" not in first.err
        saved(rows.sort_by("imei"), lake / names[0])
        assert total(tacit("learn", lake, "--db", db)) == 60
        assert sorted(row["name"] for row in tacit("loads", "--db", db).rows) == names
        left = tacit("loads", "--db", db, "--remove", lake / names[1]).rows
        assert sorted(row["name"] for row in left) == names[::2]


def test_a_file_and_a_folder_are_watched_once(lake, table, expected, tmp_path):
    for name, source in {
        "file": saved(table, tmp_path / "a.parquet", row_group_size=7000),
        "folder": lake,
    }.items():
        for _ in range(2):
            tacit("watch", source, "--db", tmp_path / name, "--once", "--settle", 0)
        assert tacit("lookup", "--db", tmp_path / name).bytes == expected


def test_other_columns_are_not_read(table, expected, tmp_path):
    path = saved(table, tmp_path / "a.parquet", row_group_size=10000)
    unused = parquet.read_metadata(path).row_group(2).column(table.column_names.index("bytes"))
    with path.open("r+b") as file:
        file.seek(unused.dictionary_page_offset)
        file.write(b"\xff" * 100)
    assert tacit("learn", path).bytes == expected


@pytest.mark.parametrize("fault", ["cut", "spoilt"])
def test_a_damaged_file_loads_nothing(fault, table, db, tmp_path):
    path = saved(table, tmp_path / "a.parquet", row_group_size=10000, write_page_checksum=True)
    agents = parquet.read_metadata(path).row_group(2).column(table.column_names.index("user_agent"))
    with path.open("r+b") as file:
        file.seek(agents.data_page_offset + 1000)
        file.truncate() if fault == "cut" else file.write(b"?" * 9)
    copy = shutil.copy(db, tmp_path)
    assert (
        "a.parquet: the Parquet file is cut short or damaged"
        in tacit("learn", path, "--db", copy, status=1).err
    )
    assert tacit("lookup", "--db", copy).bytes == tacit("lookup", "--db", db).bytes


def test_a_file_without_rows(table, log, expected, tmp_path):
    empty = saved(table.slice(0, 0), tmp_path / "a.parquet")
    parquet.ParquetWriter(tmp_path / "b.parquet", table.schema).close()
    assert "no usable row" in tacit("learn", empty, status=1).err
    assert tacit("learn", tmp_path, log).bytes == expected


def test_without_the_library_the_message_gives_the_command(table, tmp_path):
    alone = shutil.copy(TACIT, tmp_path)
    process = subprocess.run(
        [alone, "learn", saved(table, tmp_path / "a.parquet")],
        env={"HOME": tmp_path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert process.returncode == 1 and "install it with: tacit-add-parquet" in process.stderr


def test_enrich_writes_parquet_back(table, lake, log, db, tmp_path):
    enriched = parquet.read_table(
        io.BytesIO(
            tacit("enrich", saved(table, tmp_path / "a.parquet", row_group_size=7000), "--db", db).bytes
        )
    )
    assert enriched.select(table.column_names).equals(parquet.read_table(tmp_path / "a.parquet"))
    assert enriched["model"].to_pylist() == [
        row["model"] or None for row in tacit("enrich", log, "--db", db).rows
    ]
    from_lake = parquet.read_table(
        io.BytesIO(tacit("enrich", lake, "--db", db, "--add", "tac,handsets").bytes)
    )
    assert from_lake.schema.names[-3:] == ["site", "tac", "handsets"] and len(from_lake) == len(table)
    assert from_lake.schema.types[-2:] == [pyarrow.string(), pyarrow.int64()]


def test_enrich_takes_columns_in_another_order_or_without_a_type(table, db, tmp_path):
    rows = table.slice(0, 50)
    emptied = rows
    for name in ("user_agent", "bytes"):
        emptied = with_column(emptied, name, pyarrow.nulls(50))
    saved(rows, tmp_path / "a")
    saved(rows.select(rows.column_names[::-1]), tmp_path / "b")
    saved(emptied, tmp_path / "c")
    enriched = parquet.read_table(io.BytesIO(tacit("enrich", tmp_path, "--db", db).bytes))
    assert enriched.select(rows.column_names).to_pylist() == rows.to_pylist() * 2 + emptied.to_pylist()
    assert enriched["model"].to_pylist() == enriched["model"].to_pylist()[:50] * 3
    saved(rows.rename_columns([*rows.column_names[:-1], "other"]), tmp_path / "d")
    assert "differ in their columns" in tacit("enrich", tmp_path, "--db", db, status=1).err


def test_any_table_is_written_typed(db):
    written = parquet.read_table(
        io.BytesIO(tacit("lookup", "--db", db, "--output", "parquet").bytes)
    ).to_pylist()
    printed = tacit("lookup", "--db", db).rows
    assert [(row["tac"], row["model"], row["records"]) for row in written] == [
        (row["tac"], row["model"] or None, int(row["records"])) for row in printed
    ]


def test_usage_and_scrub(table, log, db, tmp_path):
    path = saved(table, tmp_path / "a.parquet")
    (tmp_path / "key").write_text("a secret that is long enough")
    for command, *options in [
        ("usage", "--db", db, "--by", "model,cell", "--sum", "bytes"),
        ("scrub", "--key-file", tmp_path / "key", "--keep", "cell"),
    ]:
        assert tacit(command, path, *options).bytes == tacit(command, log, *options).bytes


def test_map(table, expected, tmp_path):
    mapped = tacit("map", saved(table, tmp_path / "a.parquet")).bytes
    assert tacit("learn", "-", "--format", "partial", stdin=mapped).bytes == expected


def test_a_catalogue_and_a_list(db, tmp_path):
    listed = pyarrow.table(
        {
            "tac": [1234501, 35123401],
            "model": ["iPhone14,2", "QX-200"],
            "wlan": [True, None],
            "weight": [decimal.Decimal("0.204"), decimal.Decimal("-1.500")],
        }
    )
    copy, path = shutil.copy(db, tmp_path), saved(listed, tmp_path / "list.parquet")
    tacit("catalog", path, "--db", copy)
    rows = tacit("lookup", "--db", copy, "01234501", "35123401").rows
    assert [(row["wlan"], row["weight"]) for row in rows] == [("true", "0.204"), ("", "-1.5")]
    assert tacit("audit", path, "--db", db).by_tac["35123401"]["verdict"] == "agrees"


def test_sessions(tmp_path):
    sessions = pyarrow.table(
        {
            "address": ["10.45.0.7"],
            "start": pyarrow.array([1767225600], pyarrow.timestamp("s")),
            "imei": [int(imei("35123401", 1))],
        }
    )
    requests = log_text([(1767225609, "10.45.0.7", dalvik("QX-200"))], ("time", "src_ip", "user_agent"))
    result = tacit("learn", "-", "--sessions", saved(sessions, tmp_path / "a.parquet"), stdin=requests)
    assert result.by_tac["35123401"]["model"] == "QX-200"


def test_points_as_columns_lists_and_partitions(tmp_path):
    draw = random.Random(1)
    points = [(round(draw.gauss(n % 3 * 20, 1), 2), round(draw.gauss(n % 2, 1), 2)) for n in range(3000)]
    (tmp_path / "a.csv").write_text(log_text(points, ("x", "y"), ","))
    columns = pyarrow.table(list(zip(*points, strict=True)), ["x", "y"])
    (tmp_path / "lake/site=north").mkdir(parents=True)
    saved(columns, tmp_path / "lake/site=north/a.parquet")

    def centres(source, *options):
        stage = tacit("cluster", source, "-k", 3, "--metric", "euclidean", *options).objects[-1]
        return sorted(each["centroid"] for each in stage["clusters"])

    expected = [pytest.approx(centre, abs=1e-4) for centre in centres(tmp_path / "a.csv")]
    assert centres(saved(columns, tmp_path / "columns.parquet", row_group_size=700)) == expected
    assert centres(saved(pyarrow.table({"point": points}), tmp_path / "lists.parquet")) == expected
    assert centres(tmp_path / "lake", "--once", "--settle", 0, "--window", "all") == expected
