"""The connection to one editor: its options, its errors and its messages."""

import functools
import logging
from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol
from pygls.uris import to_fs_path

from bugsieve.api import InputError

Count = Annotated[int, msgspec.Meta(ge=1)]
_Params = TypeVar("_Params")
_Handler = Callable[[_Params], Awaitable[object]]


class Options(msgspec.Struct):
    """The client's `initializationOptions`."""

    trusted: bool = True
    settings: dict[str, Any] = {}


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Keeps our own requests' params as JSON, and answers malformed requests. pygls does neither."""
        if "jsonrpc" in data and "id" in data and str(data.get("method")).startswith("bugsieve/"):
            return JsonRPCRequestMessage(data["id"], data["method"], data["jsonrpc"], data.get("params"))
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=JsonRpcInvalidParams().to_response_error())
            raise


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(path) if path else None


def escape_links(text: str) -> str:
    """Breaks up `[text](address)`, which VS Code would turn into a link in a notification."""
    return text.replace("](", "] (")


class Session(LanguageServer):
    def __init__(self) -> None:
        # Under incremental sync pygls corrupts a file that holds a form feed or U+2028.
        super().__init__(
            "bugsieve", version("bugsieve"), types.TextDocumentSyncKind.Full, protocol_cls=_Protocol
        )
        self.options = Options()
        self._warned: set[str] = set()

    def folder(self, uri: str | None) -> Path:
        """Returns the folder of a URI, or else the workspace's first."""
        uri = uri or next((folder.uri for folder in self.workspace.folders.values()), self.workspace.root_uri)
        if not uri or not (folder := path_of(uri)):
            raise InputError("open a folder on this machine first")
        return folder

    def warn(self, text: str) -> None:
        self.window_show_message(
            types.ShowMessageParams(types.MessageType.Warning, escape_links(f"bugsieve: {text}"))
        )

    def inform(self, text: str) -> None:
        self.window_show_message(
            types.ShowMessageParams(types.MessageType.Info, escape_links(f"bugsieve: {text}"))
        )

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.warn(text)

    async def choose(
        self, text: str, titles: Sequence[str], instead: str, default: int | None = None
    ) -> int | None:
        """Returns the number of the one that the user picks in a message.

        An editor that cannot ask, such as Helix, is told `instead`, and the answer is `default`.
        """
        items = [types.MessageActionItem(f"{number}. {title}") for number, title in enumerate(titles, 1)]
        request = types.ShowMessageRequestParams(types.MessageType.Info, escape_links(text), items)
        try:
            chosen = await self.window_show_message_request_async(request)
        except JsonRpcException:
            self.window_show_message(
                types.ShowMessageParams(
                    types.MessageType.Info, escape_links(f"{text}: {instead}" if instead else text)
                )
            )
            return default
        return items.index(chosen) if chosen in items else None

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Logs an error without showing a pop-up."""
        if not isinstance(error, JsonRpcException):
            logging.error("%s", error)

    def answer(
        self, name: str, params: type[_Params], handler: _Handler[_Params], command: bool = False
    ) -> None:
        """Adds a request or a command of our own. Its `InputError` becomes the error's message."""

        async def checked(*given: Any) -> object:
            try:
                read = msgspec.convert(given[0] if given and given[0] is not None else {}, params)
            except msgspec.ValidationError as error:
                raise JsonRpcInvalidParams(str(error)) from None
            try:
                return msgspec.to_builtins(await handler(read))
            except (InputError, OSError) as error:
                raise JsonRpcException(
                    escape_links(str(error)), types.LSPErrorCodes.RequestFailed.value
                ) from None

        (self.command if command else self.feature)(name)(checked)

    def on(self, name: str, handler: Callable[[Any], object], options: object = None) -> None:
        """Registers a handler. It is wrapped, since pygls sets attributes that a bound method cannot take."""
        self.feature(name, options)(functools.partial(handler))
