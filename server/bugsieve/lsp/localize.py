"""The request that ranks a folder's files for a report."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.localize.index.indexer import Index
from bugsieve.localize.report import parse_report
from bugsieve.localize.suspects import Ranking, shipped_ranker
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.progress import Token, own_token, with_progress
from bugsieve.lsp.session import Session, path_of
from bugsieve.lsp.work import Worker, in_background
from bugsieve.workspace.settings import project_root

LOCALIZE, LOCALIZE_COMMAND = "bugsieve/localize", "bugsieve.server.localize"


class Question(msgspec.Struct, rename="camel"):
    report: str
    folder: str | None = None
    """A URI. Without one, the workspace's first folder."""
    top: Annotated[int, msgspec.Meta(ge=1)] = 10
    work_done_token: Token = None
    offer: bool = False
    """Whether to list the suspects in a message, and open the chosen one."""


class Localizer:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._session, self._documents = session, documents
        self._worker = Worker("localization")
        self._indexes: dict[Path, Index] = {}
        session.answer(LOCALIZE, Question, self._localize)
        session.answer(LOCALIZE_COMMAND, Question, self._localize, command=True)

    def _folder(self, uri: str | None) -> Path:
        workspace = self._session.workspace
        uri = uri or next((folder.uri for folder in workspace.folders.values()), workspace.root_uri)
        if not uri or not (folder := path_of(uri)):
            raise InputError("open a folder on this machine first")
        return folder

    async def _localize(self, question: Question) -> dict[str, Any]:
        buffers = {uri: document.data for uri, document in self._documents.open.items()}
        work = partial(self._rank, question, self._folder(question.folder), buffers)
        token = question.work_done_token or (await own_token(self._session) if question.offer else None)
        answer = await with_progress(self._session, self._worker, token, "Localizing", work)
        if question.offer:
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

    def _rank(
        self, question: Question, folder: Path, buffers: dict[str, bytes], progress: Progress
    ) -> dict[str, Any]:
        report, ranker = (
            parse_report(question.report),
            shipped_ranker(self._session.settings(project_root(folder)).ranker),
        )
        if folder not in self._indexes:
            self._indexes[folder] = Index(folder, use_git=self._session.options.trusted, watch=True)
        index = self._indexes[folder]
        index.progress = progress
        self._worker.later(index.save)
        paths = {path.resolve(): data for uri, data in buffers.items() if (path := path_of(uri))}
        unsaved = {
            p.relative_to(index.root).as_posix(): data
            for p, data in paths.items()
            if p.is_relative_to(index.root)
        }
        answer: dict[str, Any] = msgspec.to_builtins(
            Ranking(index.now(unsaved), report, ranker).suspects(question.top, time.time())
        )
        real = folder.resolve()
        for file in answer["files"]:  # as the editor spells it, if the folder is a link
            path = index.root / file["path"]
            file["uri"] = (folder / path.relative_to(real) if path.is_relative_to(real) else path).as_uri()
        return answer
