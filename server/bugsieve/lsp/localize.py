"""The request that ranks a folder's files for a report."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bugsieve.api.localize import Localization, Localizer, LocalizeRequest
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.progress import Token, create_progress_token, with_progress
from bugsieve.lsp.session import Count, Session
from bugsieve.lsp.work import Worker, in_background

LOCALIZE, LOCALIZE_COMMAND = "bugsieve/localize", "bugsieve.server.localize"


class LocalizeParams(msgspec.Struct, rename="camel"):
    report: str
    folder: str | None = None
    """A URI. Without one, the workspace's first folder."""
    top: Count = 10
    at: str | None = None
    ranker: Literal["default", "semirfl"] | None = None
    work_done_token: Token = None
    offer: bool = False
    """True to list the suspects in a message, and open the chosen one."""


class Localizations:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._session, self._documents = session, documents
        self._worker, self._localizer = Worker("localization"), Localizer(watch=True)
        session.answer(LOCALIZE, LocalizeParams, self._answer)
        session.answer(LOCALIZE_COMMAND, LocalizeParams, self._answer, command=True)

    async def localize(self, params: LocalizeParams, token: Token) -> Localization:
        folder = self._session.folder(params.folder)
        request = LocalizeRequest(params.report, folder, params.top, params.at, params.ranker)
        work = partial(self._localizer.localize, request, self._documents.workspace())
        try:
            return await with_progress(self._session, self._worker, token, "Localizing", work)
        finally:
            self._worker.later(self._localizer.save)

    async def _answer(self, params: LocalizeParams) -> dict[str, Any]:
        token = params.work_done_token or (
            await create_progress_token(self._session) if params.offer else None
        )
        localization, folder = await self.localize(params, token), self._session.folder(params.folder)
        answer, real = localization.to_json(), folder.resolve()
        for file in answer["files"]:  # as the editor spells it, if the folder is a link
            path = localization.root / file["path"]
            file["uri"] = (folder / path.relative_to(real) if path.is_relative_to(real) else path).as_uri()
        if params.offer:
            in_background(self._offer(answer["files"]))
        return answer

    async def _offer(self, files: list[dict[str, Any]]) -> None:
        """For editors without a tree of ours."""
        titles = (f"{file['path']}: {'; '.join(file['reasons'][:1])}" for file in files)
        names = ", ".join(f"{Path(file['path']).name} {file['score']:.0%}" for file in files)
        if (number := await self._session.choose("Suspects", list(titles), names, 0)) is not None:
            line = next((method["line"] for method in files[number]["methods"]), 1) - 1
            place = types.Range(types.Position(line, 0), types.Position(line, 0))
            shown = types.ShowDocumentParams(files[number]["uri"], take_focus=True, selection=place)
            with suppress(JsonRpcException):
                await self._session.window_show_document_async(shown)
