"""Applies patches. One travels in a command, since VS Code applies a code action's edit even when stale."""

from hashlib import sha256

import msgspec
from lsprotocol import types

from bugsieve.api import StaleError
from bugsieve.api.apply import Change, TextEdit, editor_edits
from bugsieve.api.results import Patch
from bugsieve.lsp.documents import Documents, OpenFile, real_path
from bugsieve.lsp.positions import from_bytes, to_bytes
from bugsieve.lsp.session import Session

APPLY = "bugsieve.server.apply"


class Anchor(msgspec.Struct):
    """A piece of a file that must be unchanged, wherever it has moved."""

    uri: str
    text: str
    occurrence: int
    occurrences: int


class Application(msgspec.Struct):
    anchors: list[Anchor]
    edits: list[tuple[int, int, int, str]]
    """The anchor's number, the start and the end in its UTF-8 text, and the new text."""
    digest: str = ""
    """Of the first file's whole text, if that must be unchanged too."""


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


class Applier:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._session, self._documents = session, documents
        session.answer(APPLY, Application, self.apply, command=True)

    def application(self, patch: Patch, own: OpenFile | None) -> Application:
        uri_of = self._documents.uri_of
        anchors = [
            Anchor(uri_of(c.path, own), from_bytes(c.anchor), c.occurrence, c.occurrences) for c in patch
        ]
        numbered = ((number, edit) for number, change in enumerate(patch) for edit in change.edits)
        return Application(anchors, [(n, start, end, from_bytes(data)) for n, (start, end, data) in numbered])

    def _workspace_edit(self, wanted: Application) -> types.WorkspaceEdit:
        """All files change in one edit, which is one step of Undo."""
        uris = {real_path(anchor.uri): anchor.uri for anchor in wanted.anchors}
        own = self._documents.open.get(next(iter(uris.values()), ""))
        if wanted.digest and (own is None or digest(own.data) != wanted.digest):
            raise StaleError("the text has changed since this fix was made")
        patch = tuple(
            Change(
                real_path(anchor.uri),
                to_bytes(anchor.text),
                anchor.occurrence,
                anchor.occurrences,
                tuple(
                    TextEdit(start, end, to_bytes(text))
                    for n, start, end, text in wanted.edits
                    if n == number
                ),
            )
            for number, anchor in enumerate(wanted.anchors)
        )
        changes = []
        for path, data, edits in editor_edits(patch, self._documents.workspace(own)):
            file = next(
                (one for one in (own, *self._documents.open.values()) if one and one.path == path), None
            )
            target = types.OptionalVersionedTextDocumentIdentifier(
                file.uri if file else uris[path], file.version if file else None
            )
            span = self._documents.positions(data).range
            texts = [types.TextEdit(span(start, end), from_bytes(new)) for start, end, new in edits]
            changes.append(types.TextDocumentEdit(target, texts))
        return types.WorkspaceEdit(document_changes=changes)

    async def apply(self, wanted: Application) -> bool:
        try:
            edit = self._workspace_edit(wanted)
        except StaleError as error:
            self._session.warn(f"{error}, so it was not applied.")
            return False
        result = await self._session.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit, "bugsieve fix")
        )
        if not result.applied:
            self._session.warn(
                f"the editor refused the fix: {result.failure_reason or 'the text has changed'}."
            )
        return result.applied
