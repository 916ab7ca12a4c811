"""Reads reports and issue exports, as people save them."""

from pathlib import Path
from typing import BinaryIO

from bugsieve.errors import InputError
from bugsieve.workspace.decoding import to_text
from bugsieve.workspace.state import read_bytes, read_limited


def name_of(source: Path | BinaryIO) -> str:
    return str(source) if isinstance(source, Path) else "standard input"


def read_text(source: Path | BinaryIO, limit: int) -> str:
    data = (
        read_bytes(source, limit)
        if isinstance(source, Path)
        else read_limited(source, name_of(source), limit)
    )
    if "\0" in (text := to_text(data))[:8]:
        raise InputError(f"{name_of(source)}: binary, or UTF-16 without a byte order mark")
    return text
