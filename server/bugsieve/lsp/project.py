"""The requests about a whole project or about the learners, each the twin of a command."""

from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec
from lsprotocol import types

from bugsieve.api import InputError
from bugsieve.api.check import CheckResult, check
from bugsieve.api.evaluate import Evaluation, evaluate
from bugsieve.api.issues import ImportResult, import_issues
from bugsieve.api.learners import add_learner, add_lm, list_learners, remove_learner
from bugsieve.lsp.documents import Documents, diagnostic
from bugsieve.lsp.progress import Token, create_progress_token, with_progress
from bugsieve.lsp.session import Count, Session, path_of
from bugsieve.lsp.work import Worker


class FolderParams(msgspec.Struct, rename="camel", kw_only=True):
    folder: str | None = None
    work_done_token: Token = None


class CheckParams(FolderParams):
    since: str | None = None


class EvaluateParams(FolderParams):
    fixes: Count = 100
    ranker: Literal["default", "semirfl"] | None = None


class ImportParams(FolderParams):
    uri: str
    date_order: Literal["dmy", "mdy", "ymd"] | None = None


class LearnersParams(FolderParams):
    add: str = ""
    remove: str = ""
    model: str | None = None


class ProjectRequests:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._session, self._documents = session, documents
        self._worker, self._downloads = Worker("project"), Worker("downloads")
        self._published: set[str] = set()
        for prefix, command in (("bugsieve/", False), ("bugsieve.server.", True)):
            session.answer(f"{prefix}check", CheckParams, self._check, command)
            session.answer(f"{prefix}evaluate", EvaluateParams, self._evaluate, command)
            session.answer(f"{prefix}importIssues", ImportParams, self._import, command)
            session.answer(f"{prefix}learners", LearnersParams, self._learners, command)
            session.answer(f"{prefix}addLm", LearnersParams, self._add_lm, command)

    async def _check(self, params: CheckParams) -> dict[str, Any]:
        workspace = self._documents.workspace()
        work = partial(check, [self._session.folder(params.folder)], params.since, workspace)
        result: CheckResult = await with_progress(
            self._session, self._worker, params.work_done_token, "Checking", work
        )
        answer, found = result.to_json(), dict[str, list[types.Diagnostic]]()
        for method, shown in zip(result.methods, answer["methods"], strict=True):
            uri = shown["uri"] = self._uri(method.path)
            positions = self._documents.positions(workspace.read(method.path).data)
            found.setdefault(uri, []).extend(diagnostic(finding, positions) for finding in method.findings)
        for uri in (self._published | found.keys()) - self._documents.open.keys():
            self._session.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, found.get(uri, []))
            )
        self._published = set(found)
        return answer | {"skipped": result.skipped}

    def _uri(self, path: Path) -> str:
        real = path.resolve()
        return next((file.uri for file in self._documents.open.values() if file.path == real), path.as_uri())

    async def _evaluate(self, params: EvaluateParams) -> Evaluation:
        folder, workspace = self._session.folder(params.folder), self._documents.workspace()
        work = partial(evaluate, folder, params.fixes, params.ranker, workspace)
        return await with_progress(self._session, self._worker, params.work_done_token, "Evaluating", work)

    async def _import(self, params: ImportParams) -> ImportResult:
        if not (path := path_of(params.uri)):
            raise InputError("save the export to a file first")
        folder, workspace = self._session.folder(params.folder), self._documents.workspace()
        return await self._worker.run(lambda _: import_issues(path, folder, workspace, params.date_order))

    async def _learners(self, params: LearnersParams) -> dict[str, Any]:
        """Adds or removes one if asked to, and lists them."""
        workspace, folder = self._documents.workspace(), path_of(params.folder or "")
        if params.remove:
            remove_learner(params.remove)
        if params.add:
            work = partial(add_learner, params.add, params.model, workspace)
            await with_progress(
                self._session, self._downloads, params.work_done_token, "Adding a learner", work
            )
        return {"learners": await self._worker.run(lambda _: list_learners(folder, workspace))}

    async def _add_lm(self, params: LearnersParams) -> str:
        work = partial(add_lm, params.model, self._documents.workspace())
        token = params.work_done_token or await create_progress_token(self._session)
        return await with_progress(self._session, self._downloads, token, "Adding the language model", work)
