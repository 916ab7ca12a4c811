"""The request that ranks a folder's files for a report."""

import asyncio
import time
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
from lsprotocol import types

from bugsieve.errors import InputError
from bugsieve.localize.index import Index, Progress
from bugsieve.localize.report import parse_report
from bugsieve.localize.suspects import Ranking, shipped_ranker
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.session import Session, path_of
from bugsieve.lsp.work import Job, Worker
from bugsieve.settings import project_root

LOCALIZE, LOCALIZE_COMMAND = "bugsieve/localize", "bugsieve.server.localize"
_PROGRESS_PAUSE = 0.1


class Question(msgspec.Struct, rename="camel"):
    report: str
    folder: str | None = None
    """A URI. Without one, the workspace's first folder."""
    top: Annotated[int, msgspec.Meta(ge=1)] = 10
    work_done_token: str | int | None = None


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
        folder, token, bar = (
            self._folder(question.folder),
            question.work_done_token,
            self._session.work_done_progress,
        )
        buffers = {uri: document.data for uri, document in self._documents.open.items()}
        if token is not None:
            bar.begin(token, types.WorkDoneProgressBegin("Localizing", cancellable=True))
            task = asyncio.current_task()
            bar.tokens[token].add_done_callback(lambda _: task and task.cancel())
        try:
            return await self._worker.run(partial(self._rank, question, folder, buffers))
        finally:
            if token is not None:
                bar.end(token, types.WorkDoneProgressEnd())

    def _rank(self, question: Question, folder: Path, buffers: dict[str, bytes], job: Job) -> dict[str, Any]:
        report, ranker = (
            parse_report(question.report),
            shipped_ranker(self._session.settings(project_root(folder)).ranker),
        )
        if folder not in self._indexes:
            self._indexes[folder] = Index(folder, use_git=self._session.options.trusted, watch=True)
        index = self._indexes[folder]
        index.progress = self._progress(question.work_done_token, job)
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

    def _progress(self, token: str | int | None, job: Job) -> Progress:
        due = 0.0

        def progress(step: str, done: int, total: int) -> None:
            nonlocal due
            job.go_on()
            if token is not None and time.monotonic() >= due:
                due = time.monotonic() + _PROGRESS_PAUSE
                report = types.WorkDoneProgressReport(message=f"{step} {done:,}/{total:,}" if total else step)
                job.on_loop(lambda: self._session.work_done_progress.report(token, report))

        return progress
