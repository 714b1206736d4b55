"""An exception for each of the library's error codes."""


class TacitWarning(UserWarning):
    """Something that a job skipped or mended."""


class Error(Exception):
    """Any failure of a job. `code` is its tacit_error_code."""

    code = 1


class UsageError(Error, ValueError):
    """A wrong call or option."""

    code = 2


class MissingError(Error, FileNotFoundError):
    """No such file."""

    code = 3


class DeniedError(Error, PermissionError):
    """No permission."""

    code = 4


class ForeignError(Error):
    """Another kind of file."""

    code = 5


class NewerError(Error):
    """A later release wrote the file."""

    code = 6


class BusyError(Error):
    """Another process held the repository for longer than the option `wait`."""

    code = 7


class DamagedError(Error):
    """The file is cut short or corrupt."""

    code = 8


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out."""

    code = 9


class CancelledError(Error):
    """The job was cancelled."""

    code = 10


class UnavailableError(Error):
    """The job needs a library that is not installed."""

    code = 11
