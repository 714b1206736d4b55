"""One simulated log, as text and as a typed table, for the tests that need pyarrow."""

import io

import pyarrow
import pyarrow.csv
import pytest
from support import tacit


@pytest.fixture(scope="session")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "day.tsv"
    path.write_bytes(tacit("simulate", "--rows", 30000).bytes)
    return path


@pytest.fixture(scope="session")
def table(log):
    rows = pyarrow.csv.read_csv(
        io.BytesIO(log.read_bytes()),
        parse_options=pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
        convert_options=pyarrow.csv.ConvertOptions(column_types={"imei": pyarrow.string()}),
    )
    return rows.set_column(0, "time", rows["time"].cast(pyarrow.timestamp("s", "UTC"))).combine_chunks()


@pytest.fixture(scope="session")
def db(log):
    tacit("learn", log, "--db", log.with_name("devices.db"))
    return log.with_name("devices.db")
