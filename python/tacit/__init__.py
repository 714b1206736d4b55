"""Learns which device each TAC is from an operator's traffic, and clusters streams.

    models = tacit.learn("logs/", db="devices.db")
    tacit.Devices("devices.db").lookup("351234011234564")

`data` is a path, a list of paths, any Arrow stream (pyarrow, Polars, pandas, DuckDB), or an iterator of such
tables. Options are the command's flags, with underscores for dashes: `load_id="monday"`, `strict=True`,
`add=["name", "os"]`.
"""

from ._cluster import cluster
from ._devices import Devices
from ._learn import learn
from ._library import library
from .errors import (
    BusyError,
    CancelledError,
    DamagedError,
    DeniedError,
    Error,
    ForeignError,
    MissingError,
    NewerError,
    OutOfMemoryError,
    TacitWarning,
    UnavailableError,
    UsageError,
)

__version__: str = library.tacit_version().decode()
__all__ = [
    "BusyError",
    "CancelledError",
    "DamagedError",
    "DeniedError",
    "Devices",
    "Error",
    "ForeignError",
    "MissingError",
    "NewerError",
    "OutOfMemoryError",
    "TacitWarning",
    "UnavailableError",
    "UsageError",
    "cluster",
    "learn",
]
