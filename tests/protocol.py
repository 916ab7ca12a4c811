"""An editor that drives the real server process."""

import re
import sys

from lsprotocol import types
from pygls.exceptions import JsonRpcMethodNotFound
from pytest_lsp import client_capabilities

SERVER = [sys.executable, "-m", "bugsieve", "serve", "--stdio"]
INVOKED, AUTOMATIC = types.CodeActionTriggerKind.Invoked, types.CodeActionTriggerKind.Automatic


class Editor:
    """Holds one document, and applies the server's edits to it."""

    def __init__(self, client):
        self.client, self.version, self.text, self.uri, self.applied = client, 0, "", "", []
        self.can_ask = True
        # lsprotocol would read a code action that has a command as a bare command.
        converter = client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction, lambda data, _: converter.structure(data, types.CodeAction)
        )
        client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self._apply(params))
        client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: self._ask())

    def _ask(self):
        if not self.can_ask:
            self.client.report_server_error = lambda *_: None  # it would fail the test
            raise JsonRpcMethodNotFound

    def _apply(self, params):
        self.applied += params.edit.document_changes
        return types.ApplyWorkspaceEditResult(True)

    async def start(self, folder=None, encoding="utf-16", **options):
        capabilities = client_capabilities("visual-studio-code")
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        folders = [types.WorkspaceFolder(folder.as_uri(), "folder")] if folder else None
        await self.client.initialize_session(
            types.InitializeParams(capabilities, workspace_folders=folders, initialization_options=options)
        )

    async def diagnostics(self):
        published = await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        assert (published.uri, published.version) == (self.uri, self.version)
        return list(published.diagnostics)

    async def open(self, text, uri="untitled:Untitled-1"):
        self.uri, self.text = uri, text
        self.client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "java", self.version, text))
        )
        return await self.diagnostics()

    def type(self, text):
        self.version, self.text = self.version + 1, text
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(document, [types.TextDocumentContentChangeWholeDocument(text)])
        )

    async def actions(self, line, trigger=AUTOMATIC, only=None):
        place, context = types.Position(line, 8), types.CodeActionContext([], only, trigger)
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(self.uri), types.Range(place, place), context
        )
        return list(await self.client.text_document_code_action_async(params))

    async def hover(self, line, character=10):
        hover = await self.client.text_document_hover_async(
            types.HoverParams(types.TextDocumentIdentifier(self.uri), types.Position(line, character))
        )
        return hover and hover.contents.value

    async def run(self, action):
        return await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(action.command.command, action.command.arguments)
        )

    def edited(self):
        (change,) = self.applied
        assert (change.text_document.uri, change.text_document.version) == (self.uri, self.version)
        lines = [line.encode("utf-16-le") for line in re.split("(?<=\n)", self.text)]
        data = b"".join(lines)
        for edit in reversed(change.edits):
            start, end = (
                sum(map(len, lines[: at.line])) + 2 * at.character
                for at in (edit.range.start, edit.range.end)
            )
            data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
        return data.decode("utf-16-le")

    def localize(self, report, msg_id=None, **more):
        return self.client.protocol.send_request_async(
            "bugsieve/localize", {"report": report, **more}, msg_id
        )
