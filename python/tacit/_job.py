"""Runs a call of the library on a thread of its own, so that the caller's thread can take Ctrl-C."""

import logging
import os
import queue
import sys
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from ._library import MessageHandler, ProgressHandler, c_text, call, library
from .errors import TacitWarning

Result = TypeVar("Result")
# On or off, a function of the bytes read, the bytes in all and the rows, or None to go by where it runs.
Progress = bool | Callable[[int, int, int], object] | None

TICK_SECONDS = 0.1
QUIET_SECONDS = 1
# A cancelled job may be waiting in the caller's own iterator, which nothing can interrupt.
CANCEL_SECONDS = 2
WARNING = 0


def option_texts(value: object) -> Iterator[bytes]:
    if isinstance(value, list | tuple):
        for each in value:
            yield from option_texts(each)
    elif isinstance(value, str | bytes | os.PathLike):
        yield c_text(value)
    elif value is not None:
        yield str(value).lower().encode()


class Job:
    """Options, and the messages and progress of the calls that use them. Make one for each job."""

    def __init__(self, options: Mapping[str, object], progress: Progress = False) -> None:
        self.options = library.tacit_options_new()
        weakref.finalize(self, library.tacit_options_free, self.options).atexit = False
        for name, value in options.items():
            # Only some options repeat; a list of columns is one value.
            texts = [b",".join(option_texts(value))] if name == "columns" and value else option_texts(value)
            for text in texts:
                call("options_set", self.options, name.replace("_", "-").encode(), text)
        messages: queue.SimpleQueue[tuple[int, bytes]] = queue.SimpleQueue()
        position = [0, 0, 0]
        self.messages, self.position = messages, position
        self.progress = sys.stderr.isatty() or "ipykernel" in sys.modules if progress is None else progress
        self.on_message = MessageHandler(lambda _, kind, text: messages.put((kind, text)))
        self.on_progress = ProgressHandler(lambda _, *now: position.__setitem__(slice(None), now))
        library.tacit_options_on_message(self.options, self.on_message, None)
        if self.progress:
            library.tacit_options_on_progress(self.options, self.on_progress, None)
        self.shows_line = False
        self.failure: BaseException | None = None

    def start(self, work: Callable[[], Any]) -> None:
        def keep_outcome() -> None:
            try:
                self.result = work()
            except BaseException as failure:
                self.failure = failure

        self.started = time.monotonic()
        self.thread = threading.Thread(target=keep_outcome, name="tacit", daemon=True)
        self.thread.start()

    def report(self) -> None:
        """Passes on what the job has said, on the caller's thread."""
        while not self.messages.empty():
            kind, text = self.messages.get()
            if kind == WARNING:
                warnings.warn(text.decode(errors="replace"), TacitWarning, stacklevel=4)
            else:
                logging.getLogger("tacit").info(text.decode(errors="replace"))
        done, total, rows = self.position
        if callable(self.progress):
            self.progress(done, total, rows)
        elif self.progress and time.monotonic() - self.started > QUIET_SECONDS:
            share = f" ({min(done / total, 1):.0%})" if total else ""
            print(f"\rtacit: {rows:,} rows{share}", end="", file=sys.stderr, flush=True)
            self.shows_line = True

    def stop(self) -> None:
        library.tacit_options_cancel(self.options)
        self.thread.join(CANCEL_SECONDS)
        if self.shows_line:
            print(file=sys.stderr)

    def outcome(self) -> Any:
        if self.failure:
            raise self.failure
        return self.result

    def run(self, work: Callable[[], Result]) -> Result:
        self.start(work)
        try:
            while self.thread.is_alive():
                self.thread.join(TICK_SECONDS)
                self.report()
            self.report()
        finally:
            self.stop()
        result: Result = self.outcome()
        return result
