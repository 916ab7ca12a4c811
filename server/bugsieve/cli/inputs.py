"""Reads the files that commands are given."""

import sys
from pathlib import Path
from typing import BinaryIO

from bugsieve.errors import InputError
from bugsieve.workspace.decoding import to_text


def _read(file: BinaryIO, name: object, limit: int) -> bytes:
    if len(data := file.read(limit + 1)) > limit:
        raise InputError(f"{name}: larger than {round(limit / 1e6)} MB")
    return data


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return _read(file, path, limit)
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None


def read_text(path: Path, limit: int) -> str:
    """`-` is standard input."""
    data = _read(sys.stdin.buffer, "standard input", limit) if str(path) == "-" else read_bytes(path, limit)
    if "\0" in (text := to_text(data))[:8]:
        raise InputError(f"{path}: binary, or UTF-16 without a byte order mark")
    return text
