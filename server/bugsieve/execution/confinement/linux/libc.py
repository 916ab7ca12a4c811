"""Calls of the C library that Python does not offer."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)
Argument = int | str | bytes | ctypes.Array[ctypes.c_char] | None


def _convert(value: Argument) -> object:
    if isinstance(value, int):
        return ctypes.c_long(value)
    return os.fsencode(value) if isinstance(value, str) else value


def call(name: str, *arguments: Argument) -> int:
    """Calls the function of that name, and raises OSError if it fails."""
    result: int = getattr(_LIBC, name)(*map(_convert, arguments))
    if result == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return result
