import contextlib
import ctypes
import json
import queue
import threading
from collections.abc import Iterator
from typing import Any, Literal

from ._data import Data, Source, paths_in
from ._job import TICK_SECONDS, Job, Progress
from ._library import Writer, c_text, call
from .errors import UsageError

# The job waits while the caller is this many stages behind.
MOST_WAITING_STAGES = 16


def cluster(
    data: Data, k: int | Literal["auto"] | None = None, *, progress: Progress = None, **options: object
) -> Iterator[dict[str, Any]]:
    """Runs K-means in the self-sizing window, as `tacit cluster` does, and yields each stage as a dict.

    `data` is a table or a matrix, one source (a file, a folder or `kafka://BROKERS/TOPIC`), or an iterator
    of tables, which is followed as a live stream. Leaving the loop, or Ctrl-C, ends the job.
    """
    job, paths = Job({"clusters": k, **options}, progress), paths_in(data)
    if paths is not None and len(paths) != 1:
        raise UsageError("cluster takes one source; put several files in a folder")
    stages: queue.Queue[bytes] = queue.Queue(MOST_WAITING_STAGES)
    abandoned = threading.Event()

    @Writer  # type: ignore[misc]
    def take_stage(_: int, text: int, size: int, __: int) -> bool:
        while not abandoned.is_set():
            try:
                stages.put(ctypes.string_at(text, size), timeout=TICK_SECONDS)
                break
            except queue.Full:
                continue
        return True

    def work() -> None:
        if paths:
            call("cluster", c_text(paths[0]), job.options, take_stage, None)
            return
        with source.raising():
            call("cluster_arrow", source.stream, source.is_live, job.options, take_stage, None)

    def follow() -> Iterator[dict[str, Any]]:
        job.start(work)
        try:
            while job.thread.is_alive() or not stages.empty():
                with contextlib.suppress(queue.Empty):
                    yield json.loads(stages.get(timeout=TICK_SECONDS))
                job.report()
            job.report()
        finally:
            abandoned.set()
            job.stop()
        job.outcome()

    if not paths:
        source = Source(data)
    return follow()
