"""What users pass as `data`, as paths or as an Arrow stream, and Arrow streams that come back."""

import contextlib
import ctypes
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow

from ._library import Stream, library
from .errors import UsageError

Path = str | os.PathLike[str]
# Paths, anything with `__arrow_c_stream__`, a dict of columns, a matrix of numbers, or an iterator of tables.
Data = Any

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def paths_in(data: Data) -> Sequence[Path] | None:
    if isinstance(data, str | os.PathLike):
        return [data]
    is_list = isinstance(data, list | tuple) and all(isinstance(each, str | os.PathLike) for each in data)
    return list(data) if is_list else None


def as_table(data: Data) -> Any:
    """Something with `__arrow_c_stream__`, or None."""
    if hasattr(data, "__arrow_c_stream__"):
        return data
    if isinstance(data, Mapping):
        return pyarrow.table(data)
    if getattr(data, "ndim", 0) == 2:
        return pyarrow.table({str(place + 1): column for place, column in enumerate(data.T)})
    if hasattr(data, "scanner"):  # a pyarrow dataset
        return data.scanner().to_reader()
    return data.collect() if hasattr(data, "collect_schema") else None  # a lazy Polars frame


def batches_of(item: Data) -> Any:
    table = as_table(item)
    if table is None:
        raise UsageError(f"data must be paths, tables or an iterator of tables, not {type(item).__name__}")
    return pyarrow.RecordBatchReader.from_stream(table)


class Source:
    """Data that is no path, as an Arrow stream for the library to take over."""

    def __init__(self, data: Data) -> None:
        self.failure: BaseException | None = None
        table = as_table(data)
        # Whether its rows may still be to come, so that results should not wait for the end.
        self.is_live = table is None and not isinstance(data, Sequence)
        if table is None:
            table = self.join(iter(data if isinstance(data, Iterable) else [data]))
        self.capsule = table.__arrow_c_stream__()
        self.stream = capsule_pointer(self.capsule, b"arrow_array_stream")

    def join(self, items: Iterator[Data]) -> Any:
        first = next(items, None)
        if first is None:
            raise UsageError("the iterator gave no table")
        opening = batches_of(first)

        def batches() -> Iterator[Any]:
            try:
                for batch in itertools.chain(opening, itertools.chain.from_iterable(map(batches_of, items))):
                    yield batch if batch.schema == opening.schema else batch.cast(opening.schema)
            except Exception as failure:
                self.failure = failure
                raise

        return pyarrow.RecordBatchReader.from_batches(opening.schema, batches())

    @contextlib.contextmanager
    def raising(self) -> Iterator[None]:
        """Lets an exception of the caller's iterator through, in place of the error that it became."""
        try:
            yield
        except Exception:
            if self.failure:
                raise self.failure from None
            raise


def read_stream(stream: Stream) -> pyarrow.Table:
    with pyarrow.RecordBatchReader._import_from_c(ctypes.addressof(stream)) as reader:
        return reader.read_all()


def take_table(table: int) -> pyarrow.Table:
    """Takes over a tacit_table."""
    stream = Stream()
    library.tacit_table_export(table, ctypes.byref(stream))
    return read_stream(stream)
