"""Ranks a project's files and methods for a bug report."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from bugsieve.api.inputs import read_text
from bugsieve.cancelling import Progress
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.report import MAX_REPORT_BYTES, parse_report
from bugsieve.localize.suspects import Ranking, Suspects, shipped_ranker
from bugsieve.workspace.state import Workspace

__all__ = ["Localization", "LocalizeRequest", "Localizer", "Suspects", "read_report"]


@dataclass(frozen=True)
class LocalizeRequest:
    report: str
    folder: Path
    top: int = 10
    at: str | None = None
    """A revision to read, with its ancestors, in place of the working tree."""
    ranker: str | None = None


@dataclass(frozen=True)
class Localization:
    root: Path
    """What the suspects' paths start from."""
    report: str
    suspects: Suspects

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.to_builtins(self.suspects)
        return data


def read_report(source: Path | BinaryIO) -> str:
    return read_text(source, MAX_REPORT_BYTES)


class Localizer:
    """It keeps each folder's index, for one thread at a time. `watch` makes later requests quicker."""

    def __init__(self, watch: bool = False) -> None:
        self._watch = watch
        self._indexes: dict[Path, Index] = {}

    def localize(self, request: LocalizeRequest, workspace: Workspace, progress: Progress) -> Localization:
        report, folder = parse_report(request.report), request.folder
        if folder not in self._indexes:
            self._indexes[folder] = Index(folder, use_git=workspace.is_trusted, watch=self._watch)
        index, settings = self._indexes[folder], workspace.settings(folder.resolve())
        index.progress = progress
        buffers = workspace.buffers.items()
        unsaved = {
            p.relative_to(index.root).as_posix(): data for p, data in buffers if p.is_relative_to(index.root)
        }
        snapshot = index.now(unsaved) if request.at is None else index.at(request.at)
        ranking = Ranking(snapshot, report, shipped_ranker(request.ranker or settings.ranker))
        now = time.time() if request.at is None else snapshot.history.now
        return Localization(index.root, request.report, ranking.suspects(request.top, now))

    def save(self) -> None:
        """Writes what is new to the cache. It can wait until the answer has been shown."""
        for index in self._indexes.values():
            index.save()
