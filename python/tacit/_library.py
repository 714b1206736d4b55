"""libtacit's functions, through ctypes, which releases the GIL during each call."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from .errors import Error

MessageHandler = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
ProgressHandler = CFUNCTYPE(None, c_void_p, c_uint64, c_uint64, c_uint64)
Writer = CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t, c_void_p)


class Device(ctypes.Structure):
    _fields_ = (("outcome", c_int), ("tac", ctypes.c_char * 9), ("problem", c_char_p), ("row", c_size_t))


class Value(ctypes.Structure):
    _fields_ = (("type", c_int), ("text", c_char_p), ("integer", ctypes.c_int64), ("real", ctypes.c_double))

    def to_python(self) -> Any:
        return (None, self.text.decode(), self.integer, self.real)[self.type]


class Stream(ctypes.Structure):
    """Room for an ArrowArrayStream."""

    _fields_ = (("members", c_void_p * 5),)


handle, paths, error = c_void_p, POINTER(c_char_p), POINTER(c_void_p)
# Each function's result, then its arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "error_get_code": (c_int, handle),
    "error_message": (c_char_p, handle),
    "error_free": (None, handle),
    "options_new": (handle,),
    "options_set": (c_bool, handle, c_char_p, c_char_p, error),
    "options_on_message": (None, handle, MessageHandler, handle),
    "options_on_progress": (None, handle, ProgressHandler, handle),
    "options_cancel": (None, handle),
    "options_free": (None, handle),
    "table_export": (None, handle, handle),
    "table_free": (None, handle),
    "arrow_read": (c_bool, paths, c_size_t, handle, handle, error),
    "learn": (handle, paths, c_size_t, handle, error),
    "learner_new": (handle, handle, error),
    "learner_add_arrow": (c_bool, handle, handle, error),
    "learner_finish": (handle, handle, error),
    "learner_free": (None, handle),
    "lookup": (handle, paths, c_size_t, handle, error),
    "catalog": (handle, c_char_p, handle, error),
    "devices_open": (handle, handle, error),
    "devices_lookup": (Device, handle, c_char_p, c_size_t),
    "devices_field_name": (c_char_p, handle, c_size_t),
    "devices_get": (Value, handle, POINTER(Device), c_char_p),
    "devices_are_stale": (c_bool, handle),
    "devices_free": (None, handle),
    "enrich_arrow": (c_bool, handle, handle, handle, handle, error),
    "cluster": (c_bool, c_char_p, handle, Writer, handle, error),
    "cluster_arrow": (c_bool, handle, c_int, handle, Writer, handle, error),
}

library = ctypes.CDLL(str(Path(__file__).with_name("libtacit.so")))
for name, (result, *arguments) in SIGNATURES.items():
    function = getattr(library, f"tacit_{name}")
    function.restype, function.argtypes = result, arguments


def call(name: str, *arguments: object) -> Any:
    """Calls a function that can fail, and raises its error."""
    failure = c_void_p()
    result = getattr(library, f"tacit_{name}")(*arguments, ctypes.byref(failure))
    if not failure:
        return result
    code, message = library.tacit_error_get_code(failure), library.tacit_error_message(failure)
    library.tacit_error_free(failure)
    kind = next((kind for kind in Error.__subclasses__() if kind.code == code), Error)
    raise kind(message.decode(errors="replace"))


def path_list(names: Sequence[Any]) -> tuple[Any, int]:
    return (c_char_p * len(names))(*map(c_text, names)), len(names)


def c_text(text: Any) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded
