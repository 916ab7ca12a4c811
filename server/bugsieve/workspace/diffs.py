"""A patch as the text that `git apply` takes."""

import base64
import difflib
import hashlib
import operator
import os
import re
import zlib
from contextlib import suppress
from io import BytesIO
from itertools import takewhile
from pathlib import Path

from bugsieve.workspace.patches import Patch, Reader, file_edits

_CONTEXT_LINES = (3, 1)
_LINE_NUMBER = re.compile(rb"(?<=[-+])\d+")
_BINARY_LINE = 52
_LINE_LENGTHS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def _quoted(name: str) -> str:
    if re.fullmatch(r"[\w./$+@-]+", name, re.ASCII):
        return name
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % byte[0][0], os.fsencode(name))
    return f'"{escaped.decode()}"'


def _equal_lines(old: list[bytes], new: list[bytes]) -> int:
    return sum(takewhile(bool, map(operator.eq, old, new)))


def _hunks(old: bytes, new: bytes, context: int) -> bytes:
    old_lines, new_lines = BytesIO(old).readlines(), BytesIO(new).readlines()
    same_start = _equal_lines(old_lines, new_lines)
    same_end = _equal_lines(old_lines[same_start:][::-1], new_lines[same_start:][::-1])
    first = max(same_start - context, 0)  # difflib is slow on a long file, so it gets only the middle
    last = context - same_end if same_end > context else None
    sides = old_lines[first:last], new_lines[first:last]
    lines = [
        _LINE_NUMBER.sub(lambda number: b"%d" % (int(number[0]) + first), line)
        if line.startswith(b"@@")
        else line
        for line in list(difflib.diff_bytes(difflib.unified_diff, *sides, n=context))[2:]
    ]
    return b"".join(
        one if one.endswith(b"\n") else one + b"\n\\ No newline at end of file\n" for one in lines
    )


def _binary(old: bytes, new: bytes) -> str:
    ids = (hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest() for data in (old, new))
    packed = zlib.compress(new)
    pieces = (packed[start : start + _BINARY_LINE] for start in range(0, len(packed), _BINARY_LINE))
    lines = (f"{_LINE_LENGTHS[len(one) - 1]}{base64.b85encode(one, pad=True).decode()}\n" for one in pieces)
    return f"index {'..'.join(ids)}\nGIT binary patch\nliteral {len(new)}\n{''.join(lines)}\n"


def _file_diff(name: str, old: bytes, new: bytes) -> str:
    """Lines that are not UTF-8 cannot travel in JSON, so they are avoided, or else sent as a binary patch."""
    before, after = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    header = f"diff --git {before} {after}\n"
    for context in _CONTEXT_LINES:
        with suppress(UnicodeDecodeError):
            return f"{header}--- {before}\n+++ {after}\n{_hunks(old, new, context).decode()}"
    return header + _binary(old, new)


def git_diff(patch: Patch, read: Reader, root: Path) -> str:
    """Paths are relative to `root`."""
    return "".join(
        _file_diff(Path(os.path.relpath(file.path, root)).as_posix(), file.saved, file.edited(edits).saved)
        for file, edits in file_edits(patch, read).items()
    )
