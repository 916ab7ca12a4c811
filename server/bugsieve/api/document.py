"""One version of a file that is open in an editor, with its findings."""

import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bugsieve.api.proposals import findings_of, inspection_result, key_of
from bugsieve.api.results import LocatedFinding, MethodKey, MethodResult, Patch
from bugsieve.cancelling import check_cancelled
from bugsieve.errors import InputError
from bugsieve.java.paths import is_generated
from bugsieve.java.source import Method, Source
from bugsieve.java.test_code import test_name
from bugsieve.repair.filters.compiler import compiler_filter, whole_patch
from bugsieve.repair.findings import Inspection, inspector_for
from bugsieve.repair.learner import UNTITLED
from bugsieve.repair.suppression import suppression
from bugsieve.workspace.patches import Reader
from bugsieve.workspace.settings import is_excluded, project_root
from bugsieve.workspace.state import Workspace
from bugsieve.workspace.text_files import TextFile
from bugsieve.workspace.trees import is_ignored

__all__ = ["UNTITLED", "Document", "MethodInfo"]

_NAME = re.compile(r"[\w$]+")


class MethodInfo(NamedTuple):
    name: str
    start: int
    key: MethodKey
    is_broken: bool
    is_test: bool


class Document:
    """Offsets count the bytes of `data`, which is UTF-8. Unchanged methods are not checked again."""

    def __init__(
        self, path: Path, data: bytes, workspace: Workspace, previous: "Document | None" = None
    ) -> None:
        self.path, self.data = path, data
        self.source = Source(data, path=path if path.is_absolute() else None)
        self.settings_error = ""
        """What is wrong in the project's settings, if anything. The defaults then stand in."""
        self._is_ignored: bool | None = previous._is_ignored if previous else None
        folder = path.parent if path.is_absolute() else None
        try:
            settings = workspace.settings(folder)
            self._inspector = inspector_for(settings.disabled_rules)
            is_wanted = settings.diagnostics and not (
                folder and is_excluded(path, project_root(folder), settings)
            )
        except InputError as error:
            self._inspector, is_wanted, self.settings_error = inspector_for(()), True, str(error)
        if is_wanted and self._is_ignored is None:
            self._is_ignored = bool(folder and workspace.is_trusted and is_ignored(path))
        self._inspections: dict[Method, Inspection] = {}
        self._compiled: dict[Method, MethodResult] = {}
        if is_wanted and not self._is_ignored and not is_generated(data):
            self._inspect(previous)

    @cached_property
    def _outermost(self) -> list[Method]:
        outermost: list[Method] = []
        for method in self.source.methods:
            if not outermost or method.start >= outermost[-1].end:
                outermost.append(method)
        return outermost

    @cached_property
    def _surroundings(self) -> list[bytes]:
        """All that a method can see of the others: the file without their bodies."""
        edges = [
            0,
            *(edge for one in self._outermost for edge in (one.body.start_byte, one.end)),
            len(self.data),
        ]
        return [self.data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    def _kept_inspections(self, previous: "Document") -> dict[Method, Inspection]:
        """A finding may rest on another method's body. It is kept only if no declared name links the two."""
        if previous._inspector is not self._inspector or previous._surroundings != self._surroundings:
            return {}
        pairs = list(zip(self._outermost, previous._outermost, strict=True))
        unchanged = {new: old for new, old in pairs if new.data == old.data}
        initializers = {one.data: one for one in previous.source.initializers}
        unchanged |= {
            one: initializers[one.data] for one in self.source.initializers if one.data in initializers
        }
        edited = (one for pair in pairs if pair[0] not in unchanged for one in pair)
        names = {token.text for one in edited for token in one.tokens if token.kind == "identifier"}
        links = names.intersection(_NAME.findall(b" ".join(self._surroundings).decode(errors="replace")))
        kept = {new: previous._inspections[old] for new, old in unchanged.items()}
        return {
            new: found
            for new, found in kept.items()
            if not found.findings or links.isdisjoint(_NAME.findall(new.data.decode(errors="replace")))
        }

    def _inspect(self, previous: "Document | None") -> None:
        kept = self._kept_inspections(previous) if previous and previous._inspections else {}
        for method in self.source.methods_and_initializers:
            check_cancelled()
            self._inspections[method] = kept.get(method) or self._inspector.locate(method)

    @property
    def line_starts(self) -> list[int]:
        return self.source.line_starts

    def findings(self) -> list[LocatedFinding]:
        """Returns them all, without their fixes."""
        return [one for pair in self._inspections.items() for one in findings_of(self.path, *pair, None)]

    def _touching(self, start: int, end: int) -> list[Method]:
        return [
            method
            for method, inspection in self._inspections.items()
            if any(
                one.span[0] <= end - method.start and start - method.start <= one.span[1]
                for one in inspection.findings
            )
        ]

    def has_findings_in(self, start: int, end: int) -> bool:
        return bool(self._touching(start, end))

    def fixes_in(self, start: int, end: int, workspace: Workspace) -> list[MethodResult]:
        """Returns the methods that have a finding there, with the fixes that compile. It may start a JVM."""
        for method in (one for one in self._touching(start, end) if one not in self._compiled):
            inspection = self._inspector.inspect(method, compiler_filter(self.path, workspace))
            self._compiled[method] = inspection_result(self.path, method, inspection, self.reader(workspace))
        return [self._compiled[method] for method in self._touching(start, end)]

    def reader(self, workspace: Workspace) -> Reader:
        """Returns a reader that gives this version of this file, even if the editor has moved on."""

        def read(path: Path) -> TextFile:
            file = workspace.read(path)
            return (
                file
                if path != self.path or file.data == self.data
                else TextFile(path, self.data, self.data, "utf-8")
            )

        return read

    def _info(self, method: Method) -> MethodInfo:
        is_test = self.path != UNTITLED and bool(test_name(self.path, method))
        return MethodInfo(method.name, method.start, key_of(method), method.broken, is_test)

    def method_at(self, offset: int, line: int | None = None) -> MethodInfo | None:
        """Returns the method that holds the offset, or else the line."""
        method = self.source.method_at(offset) or (self.source.method_on_line(line) if line else None)
        return self._info(method) if method else None

    def has_method(self, key: MethodKey) -> bool:
        return self.data.count(key[0]) > key[1]

    def suppression(self, offset: int) -> Patch:
        """Returns the patch that silences the method or the field at the offset."""
        holders = [one for one in self.source.methods_and_initializers if one.start <= offset <= one.end]
        return whole_patch(self.path, holders[-1], suppression(holders[-1])) if holders else ()
