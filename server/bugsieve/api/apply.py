"""Applies a patch whole or not at all: to the files on disk, or as edits for an editor to make."""

import codecs
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from bugsieve.api.results import Proposal
from bugsieve.errors import InputError
from bugsieve.workspace.edits import TextEdit
from bugsieve.workspace.folders import cache_folder, write_whole
from bugsieve.workspace.patches import Change, Patch, file_edits
from bugsieve.workspace.state import Workspace
from bugsieve.workspace.text_files import TextFile
from bugsieve.workspace.writing import write_patch

__all__ = [
    "Change",
    "FileEdits",
    "TextEdit",
    "apply_by_id",
    "apply_patch",
    "byte_edits",
    "editor_edits",
    "remember",
]

_REMEMBERED_RUNS = 20
_Stored = dict[str, tuple[str, list[tuple[str, bytes, int, int, tuple[TextEdit, ...]]]]]
"""Each patch's title and changes, by its id."""


class FileEdits(NamedTuple):
    path: Path
    data: bytes
    """The text that the edits count in."""
    edits: list[TextEdit]


def apply_patch(patch: Patch, workspace: Workspace) -> None:
    """Writes it into the files as they are now. It raises StaleError if its own text has changed."""
    write_patch(patch, workspace.saved)


def editor_edits(patch: Patch, workspace: Workspace) -> list[FileEdits]:
    """Returns the edits for each file as the editor shows it, or will show it once it is opened."""

    def shown(path: Path) -> TextFile:
        data = workspace.buffers.get(path) or workspace.saved(path).data.removeprefix(codecs.BOM_UTF8)
        return TextFile(path, data, data)

    return [FileEdits(file.path, file.data, edits) for file, edits in file_edits(patch, shown).items()]


def byte_edits(patch: Patch, workspace: Workspace) -> list[FileEdits]:
    """Returns the edits with offsets in the files' own bytes. The new text stays UTF-8."""
    return [
        FileEdits(
            file.path,
            file.saved,
            [TextEdit(file.offset(one.start), file.offset(one.end), one.data) for one in edits],
        )
        for file, edits in file_edits(patch, workspace.read).items()
    ]


def _runs() -> list[Path]:
    """Returns the stored runs, the newest first."""
    return sorted((cache_folder() / "patches-1").glob("*.json"), reverse=True)


def remember(proposals: Sequence[Proposal]) -> bool:
    """Keeps the patches in the cache, for `apply_by_id`. Returns False if it cannot be written."""
    stored = {
        one.id: (one.title, [(str(change.path), *change[1:]) for change in one.patch]) for one in proposals
    }
    try:
        cache_folder().mkdir(0o700, parents=True, exist_ok=True)
        (folder := cache_folder() / "patches-1").mkdir(exist_ok=True)
        write_whole(folder / f"{time.time_ns()}.json", msgspec.json.encode(stored))
        for old in _runs()[_REMEMBERED_RUNS:]:
            old.unlink(missing_ok=True)
    except (OSError, UnicodeError):
        return False
    return True


def apply_by_id(patch_id: str, workspace: Workspace) -> str:
    """Writes a patch that an earlier command showed, and returns its title."""
    for run in _runs():
        stored: _Stored = {}
        with suppress(OSError, msgspec.DecodeError):
            stored = msgspec.json.decode(run.read_bytes(), type=_Stored)
        if patch_id in stored:
            title, changes = stored[patch_id]
            apply_patch(tuple(Change(Path(change[0]), *change[1:]) for change in changes), workspace)
            return title
    raise InputError(
        f"no patch has the id {patch_id}; only those of the last {_REMEMBERED_RUNS} runs of `fix` are kept"
    )
