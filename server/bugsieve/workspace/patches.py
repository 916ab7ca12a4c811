"""Patches: edits in any number of files, which hold for as long as the text around each is unchanged."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from bugsieve.errors import StaleError
from bugsieve.workspace.edits import TextEdit
from bugsieve.workspace.text_files import TextFile


class Change(NamedTuple):
    """Edits inside one piece of a file, such as a method or an import, wherever that piece has moved."""

    path: Path
    anchor: bytes
    """The piece's text."""
    occurrence: int
    occurrences: int
    """Which of how many equal pieces in the file it is."""
    edits: tuple[TextEdit, ...]
    """With offsets from the piece's start."""


Patch = tuple[Change, ...]
Reader = Callable[[Path], TextFile]


def _starts(data: bytes, anchor: bytes) -> Iterator[int]:
    start = -1
    while (start := data.find(anchor, start + 1)) >= 0:
        yield start


def change_of(path: Path, data: bytes, start: int, end: int, edits: Iterable[TextEdit]) -> Change:
    """`data` is the file's text, and the edits count from `start`."""
    starts = list(_starts(data, data[start:end]))
    return Change(path, data[start:end], starts.index(start), len(starts), tuple(edits))


def anchor_start(change: Change, data: bytes) -> int:
    if len(starts := list(_starts(data, change.anchor))) != change.occurrences:
        raise StaleError(f"the text in {change.path.name} has changed since this fix was made")
    return starts[change.occurrence]


def file_edits(patch: Patch, read: Reader) -> dict[TextFile, list[TextEdit]]:
    """Returns the edits of each file as it stands now, in order."""
    edits: dict[TextFile, list[TextEdit]] = {}
    for change in patch:
        file = read(change.path)
        start = anchor_start(change, file.data)
        edits.setdefault(file, []).extend(edit.moved(start) for edit in change.edits)
    for file, listed in edits.items():
        listed.sort(key=lambda edit: (edit.start, edit.end))
        if any(first.end > second.start for first, second in pairwise(listed)):
            raise StaleError(f"two edits of this fix overlap in {file.path.name}")
    return edits


def patched_files(patch: Patch, read: Reader) -> list[TextFile]:
    return [file.edited(edits) for file, edits in file_edits(patch, read).items()]
