"""The open documents, and the one debounced queue that keeps their diagnostics current."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from bugsieve.api import InputError, Workspace
from bugsieve.api.document import UNTITLED, Document, MethodInfo
from bugsieve.api.results import LocatedFinding, MethodKey, MethodResult
from bugsieve.lsp.positions import Positions, to_bytes
from bugsieve.lsp.session import Session, path_of
from bugsieve.lsp.work import Worker, in_background

_TYPING_PAUSE = 0.25


def real_path(uri: str) -> Path:
    path = path_of(uri)
    return path.resolve() if path else UNTITLED


def diagnostic(finding: LocatedFinding, positions: Positions) -> types.Diagnostic:
    where, severity = positions.range(*finding.span), types.DiagnosticSeverity.Warning
    return types.Diagnostic(where, finding.reason, severity, finding.rule, source="bugsieve")


@dataclass
class OpenFile:
    uri: str
    path: Path
    version: int
    data: bytes
    task: asyncio.Task[None] | None = None
    document: Document | None = None
    """Current once `task` is done. None if the text cannot be read."""
    refusal: str = ""
    asked: dict[MethodKey, MethodResult] = field(default_factory=dict)
    """For the methods that the user asked about and has not changed since, the latest last."""

    def remember(self, result: MethodResult) -> None:
        self.asked.pop(result.key, None)
        self.asked[result.key] = result


class Current(NamedTuple):
    """An open file, with the analysis of its newest text."""

    file: OpenFile
    document: Document
    positions: Positions

    def method_under(self, position: types.Position) -> MethodInfo | None:
        return self.document.method_at(self.positions.offset(position), position.line + 1)


class Documents:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._worker, self._compiling = Worker("findings"), Worker("fixes of findings")
        self.open: dict[str, OpenFile] = {}
        session.on(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        session.on(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        session.on(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)

    def workspace(self, own: OpenFile | None = None) -> Workspace:
        """Returns the open files as they are now. Of those that were never saved, it holds only `own`."""
        files = [*(file for file in self.open.values() if file.path != UNTITLED), *filter(None, [own])]
        options = self._session.options
        return Workspace(options.settings, {file.path: file.data for file in files}, options.trusted)

    def uri_of(self, path: Path, own: OpenFile | None = None) -> str:
        """Returns the file's URI as the editor spells it, if it is open."""
        files = [*filter(None, [own]), *self.open.values()]
        return next((file.uri for file in files if file.path == path), None) or path.as_uri()

    def positions(self, data: bytes, line_starts: list[int] | None = None) -> Positions:
        return Positions(data, self._session.workspace.position_encoding or "utf-16", line_starts or ())

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if item.language_id == "java" or item.uri.endswith(".java"):
            file = self.open[item.uri] = OpenFile(
                item.uri, real_path(item.uri), item.version, to_bytes(item.text)
            )
            self._schedule(file, 0)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if (file := self.open.get(params.text_document.uri)) and params.content_changes:
            file.version, file.data = params.text_document.version, to_bytes(params.content_changes[-1].text)
            self._schedule(file, _TYPING_PAUSE)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if (file := self.open.pop(params.text_document.uri, None)) and file.task:
            file.task.cancel()
            self._session.text_document_publish_diagnostics(types.PublishDiagnosticsParams(file.uri, []))

    def refresh(self) -> None:
        """Analyses each file afresh, after a change of settings."""
        for file in self.open.values():
            file.document = None
            self._schedule(file, 0)

    async def current(self, uri: str) -> Current | None:
        """Waits for the analysis of the newest text."""
        while (file := self.open.get(uri)) and file.task and not file.task.done():
            await asyncio.wait([file.task])
        if not (file and (document := file.document)):
            return None
        return Current(file, document, self.positions(document.data, document.line_starts))

    async def needed(self, uri: str) -> Current:
        if not (now := await self.current(uri)):
            known = self.open.get(uri)
            raise InputError(known.refusal if known and known.refusal else "no Java file is open there")
        return now

    async def findings_in(
        self, now: Current, start: int, end: int
    ) -> list[tuple[MethodResult, LocatedFinding]]:
        """Returns the findings that touch these offsets, with their fixes once those are known to compile."""
        if not now.document.has_findings_in(start, end):
            return []
        workspace = self.workspace(now.file)
        methods = await self._compiling.run(lambda _: now.document.fixes_in(start, end, workspace))
        found = ((method, finding) for method in methods for finding in method.findings)
        return [(method, one) for method, one in found if one.span[0] <= end and start <= one.span[1]]

    def _schedule(self, file: OpenFile, pause: float) -> None:
        if file.task:
            file.task.cancel()
        file.task = in_background(self._update(file, pause))

    async def _update(self, file: OpenFile, pause: float) -> None:
        await asyncio.sleep(pause)
        data, previous, workspace, diagnostics = file.data, file.document, self.workspace(file), []
        try:
            document = await self._worker.run(lambda _: Document(file.path, data, workspace, previous))
        except InputError as error:
            file.document, file.refusal = None, f"the file is {error}"
            message = types.LogMessageParams(types.MessageType.Info, f"Skipped {file.uri}: {error}")
            self._session.window_log_message(message)
        else:
            if document.settings_error:
                self._session.warn_once(document.settings_error)
            file.asked = {key: result for key, result in file.asked.items() if document.has_method(key)}
            file.document = document
            if findings := document.findings():
                positions = self.positions(data, document.line_starts)
                diagnostics = [diagnostic(finding, positions) for finding in findings]
        self._session.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(file.uri, diagnostics, file.version)
        )
