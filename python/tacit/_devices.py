import ctypes
import itertools
import operator
import weakref
from typing import Any

import pyarrow

from ._data import Data, Path, Source, paths_in, read_stream
from ._job import Job, Progress
from ._library import Stream, call, library, path_list
from .errors import Error, UsageError

FOUND, UNKNOWN, MALFORMED = range(3)


class Devices:
    """A copy in memory of a repository's answers. Later loads don't reach it, and any thread may use it."""

    def __init__(self, db: Path, **options: object) -> None:
        job = Job({"db": db, **options})
        self._handle = job.run(lambda: call("devices_open", job.options))
        weakref.finalize(self, library.tacit_devices_free, self._handle).atexit = False
        names = (library.tacit_devices_field_name(self._handle, field) for field in itertools.count())
        self._fields = {name.decode(): name for name in itertools.takewhile(bool, names)}

    @property
    def is_stale(self) -> bool:
        """Whether the repository may have changed since. A new `Devices` has the current answers."""
        return bool(library.tacit_devices_are_stale(self._handle))

    def lookup(self, imei: str | int) -> dict[str, Any] | None:
        """The whole record of an IMEI or TAC in any spelling, or None for a TAC that the repository lacks.

        Raises UsageError for text that is neither.
        """
        if not isinstance(imei, str):
            imei = str(operator.index(imei))
            # A number has lost the zero of a TAC that starts with 01; none starts with 1.
            imei = "0" + imei if imei.startswith("1") else imei
        text = imei.encode(errors="replace")
        found = library.tacit_devices_lookup(self._handle, text, len(text))
        if found.outcome == MALFORMED:
            raise UsageError(found.problem.decode())
        if found.outcome == UNKNOWN:
            return None
        return {
            name: library.tacit_devices_get(self._handle, found, field).to_python()
            for name, field in self._fields.items()
        }

    def enrich(self, data: Data, *, progress: Progress = None, **options: object) -> pyarrow.Table:
        """The rows of `data` with their devices' columns after their own, as `tacit enrich` gives them.

        `add` names the columns, and `imei` the column to look up. A table's own columns are not copied.
        """
        job, paths, read, enriched = Job(options, progress), paths_in(data), Stream(), Stream()
        source = Source(data) if paths is None else None

        def work() -> pyarrow.Table:
            if paths is not None:
                call("arrow_read", *path_list(paths), job.options, ctypes.byref(read))
            rows = source.stream if source else ctypes.byref(read)
            call("enrich_arrow", self._handle, rows, job.options, ctypes.byref(enriched))
            try:
                return read_stream(enriched)
            except (OSError, pyarrow.ArrowException) as failure:
                raise (source and source.failure) or Error(str(failure)) from None

        return job.run(work)
