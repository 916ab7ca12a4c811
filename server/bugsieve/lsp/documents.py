"""The open documents, and the one debounced queue that keeps their diagnostics current."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types

from bugsieve.errors import InputError
from bugsieve.java.paths import is_generated
from bugsieve.java.source import Source
from bugsieve.lsp.analysis import Analysis, Key
from bugsieve.lsp.positions import Positions, to_bytes
from bugsieve.lsp.session import Session, path_of
from bugsieve.lsp.work import Job, Worker, in_background
from bugsieve.repair.outcomes import Outcome
from bugsieve.repair.repairer import repairer_for
from bugsieve.workspace.settings import Settings, is_excluded, project_root
from bugsieve.workspace.trees import is_ignored

_TYPING_PAUSE = 0.25


@dataclass
class Document:
    uri: str
    version: int
    data: bytes
    task: asyncio.Task[None] | None = None
    analysis: Analysis | None = None
    """Current once `task` is done. None if the text cannot be read."""
    refusal: str = ""
    ignored: bool | None = None
    asked: dict[Key, Outcome] = field(default_factory=dict)
    """For the methods that the user asked about and has not changed since, the latest last."""

    def remember(self, key: Key, outcome: Outcome) -> None:
        self.asked.pop(key, None)
        self.asked[key] = outcome


class Documents:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._worker = Worker("findings")
        self.open: dict[str, Document] = {}
        session.on(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        session.on(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        session.on(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if item.language_id == "java" or item.uri.endswith(".java"):
            document = self.open[item.uri] = Document(item.uri, item.version, to_bytes(item.text))
            self._schedule(document, 0)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if (document := self.open.get(params.text_document.uri)) and params.content_changes:
            document.version, document.data = (
                params.text_document.version,
                to_bytes(params.content_changes[-1].text),
            )
            self._schedule(document, _TYPING_PAUSE)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if (document := self.open.pop(params.text_document.uri, None)) and document.task:
            document.task.cancel()
            self._session.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))

    def refresh(self) -> None:
        """After a change of settings."""
        for document in self.open.values():
            document.ignored = None
            self._schedule(document, 0)

    async def current(self, uri: str) -> tuple[Document, Analysis] | None:
        """Waits for the analysis of the newest text."""
        while (document := self.open.get(uri)) and document.task and not document.task.done():
            await asyncio.wait([document.task])
        return (document, document.analysis) if document and document.analysis else None

    async def needed(self, uri: str) -> tuple[Document, Analysis]:
        if not (now := await self.current(uri)):
            known = self.open.get(uri)
            raise InputError(known.refusal if known and known.refusal else "no Java file is open there")
        return now

    def _schedule(self, document: Document, pause: float) -> None:
        if document.task:
            document.task.cancel()
        document.task = in_background(self._update(document, pause))

    async def _update(self, document: Document, pause: float) -> None:
        await asyncio.sleep(pause)
        data, before, diagnostics = document.data, document.analysis, []
        try:
            analysis, problem = await self._worker.run(lambda job: self._analyse(document, data, before, job))
        except InputError as error:
            document.analysis, document.refusal = None, f"the file is {error}"
            self._session.window_log_message(
                types.LogMessageParams(types.MessageType.Info, f"Skipped {document.uri}: {error}")
            )
        else:
            if problem:
                self._session.warn_once(problem)
            present = set(analysis.keys.values()) if document.asked else set()
            document.asked = {key: outcome for key, outcome in document.asked.items() if key in present}
            document.analysis = analysis
            diagnostics = [analysis.diagnostic(*found) for found in analysis.findings_in(0, len(data))]
        self._session.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        )

    def _analyse(
        self, document: Document, data: bytes, before: Analysis | None, job: Job
    ) -> tuple[Analysis, str]:
        """With what is wrong in the settings, if anything. The defaults then stand in."""
        path, source, problem = path_of(document.uri), Source(data), ""
        root = project_root(path.parent) if path else None
        try:
            settings = self._session.settings(root)
            repairer = repairer_for(settings)
            wanted = settings.diagnostics and not (path and root and is_excluded(path, root, settings))
        except InputError as error:
            repairer, wanted, problem = repairer_for(Settings()), True, str(error)
        positions = Positions(source, self._session.workspace.position_encoding or "utf-16")
        analysis = Analysis(document.uri, source, positions, repairer)
        if wanted and not is_generated(data) and not self._is_ignored(document, path):
            analysis.find(before, job.check_cancelled)
        return analysis, problem

    def _is_ignored(self, document: Document, path: Path | None) -> bool:
        if document.ignored is None:
            document.ignored = bool(path and self._session.options.trusted and is_ignored(path))
        return document.ignored
