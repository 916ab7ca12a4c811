"""Applies fixes. An edit travels in a command, since VS Code applies one in a code action even when stale."""

from collections.abc import Sequence

import msgspec
from lsprotocol import types

from bugsieve.java.edits import TextEdit
from bugsieve.java.source import Method
from bugsieve.lsp.analysis import Analysis, digest
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.positions import as_opened, from_bytes
from bugsieve.lsp.session import Session, path_of

APPLY = "bugsieve.server.apply"


class Application(msgspec.Struct):
    uri: str
    digest: str
    """Of the text that the edits are for."""
    edits: list[tuple[int, int, int, int, str]]
    """The start's line and column, the end's, and the new text."""


def application(analysis: Analysis, method: Method, edits: Sequence[TextEdit]) -> Application:
    rows = []
    for start, end, data in edits:
        first, last = (analysis.positions.position(method.start + offset) for offset in (start, end))
        rows.append((first.line, first.character, last.line, last.character, from_bytes(data)))
    return Application(analysis.uri, analysis.digest, rows)


class Applier:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._session, self._documents = session, documents
        session.answer(APPLY, Application, self.apply, command=True)

    async def apply(self, wanted: Application) -> bool:
        document = self._documents.open.get(wanted.uri)
        path = path_of(wanted.uri)
        saved = as_opened(path.read_bytes()) if document is None and path and path.is_file() else b""
        if digest(document.data if document else saved) != wanted.digest:
            self._session.warn("the text has changed since this fix was made, so it was not applied.")
            return False
        edits = [
            types.TextEdit(types.Range(types.Position(*e[:2]), types.Position(*e[2:4])), e[4])
            for e in wanted.edits
        ]
        target = types.OptionalVersionedTextDocumentIdentifier(
            wanted.uri, document.version if document else None
        )
        change = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(target, edits)])
        result = await self._session.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(change, "bugsieve fix")
        )
        if not result.applied:
            self._session.warn(
                f"the editor refused the fix: {result.failure_reason or 'the text has changed'}."
            )
        return result.applied
