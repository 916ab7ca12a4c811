"""The requests that search for a patch which passes the user's tests."""

from functools import partial
from pathlib import Path

import msgspec

from bugsieve.api import ConfinementError, InputError
from bugsieve.api.repair import RepairRequest, repair, test_classes
from bugsieve.api.results import RepairResult
from bugsieve.lsp.answers import Answer, Position, offer, row
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.edits import Applier
from bugsieve.lsp.localize import Localizations, LocalizeParams
from bugsieve.lsp.progress import create_progress_token, with_progress
from bugsieve.lsp.session import Count, Session, path_of
from bugsieve.lsp.verify import TestsParams
from bugsieve.lsp.work import Worker, in_background

REPAIR, REPAIR_COMMAND, TESTS = "bugsieve/repair", "bugsieve.server.repair", "bugsieve/tests"
_STOP, _GO_ON = "Stop", "Run random edits of my code with my full rights"


class FileParams(msgspec.Struct):
    uri: str


class RepairParams(TestsParams):
    uri: str | None = None
    position: Position | None = None
    """With no tests named, it is in the test to mend. Otherwise it marks the likeliest method."""
    report: str = ""
    top: Count = 5


def _saved_file(uri: str) -> Path:
    if not (path := path_of(uri)) or not path.is_file():
        raise InputError("save the file first")
    return path.resolve()


class Repairs:
    def __init__(
        self, session: Session, documents: Documents, applier: Applier, localizations: Localizations
    ) -> None:
        self._session, self._documents, self._applier = session, documents, applier
        self._localizations, self._worker = localizations, Worker("tests")
        session.answer(TESTS, FileParams, self._tests)
        session.answer(REPAIR, RepairParams, self._repair)
        session.answer(REPAIR_COMMAND, RepairParams, self._repair_and_offer, command=True)

    async def _tests(self, params: FileParams) -> list[str]:
        path, workspace = _saved_file(params.uri), self._documents.workspace()
        return await self._worker.run(lambda _: test_classes(path, workspace))

    async def _request(self, params: RepairParams) -> RepairRequest:
        file = _saved_file(params.uri) if params.uri else None
        asked = LocalizeParams(params.report, params.folder)
        return RepairRequest(
            folder=None if file else self._session.folder(params.folder),
            file=file,
            line=params.position.checked().line + 1 if params.position else None,
            localization=await self._localizations.localize(asked, None) if params.report else None,
            tests=params.tests,
            top=params.top,
        )

    def _answer(self, name: str, result: RepairResult, top: int) -> Answer:
        origins: dict[str, str] = {}
        for method in (one for one in result.methods if one.fixes):
            origins |= {fix.id: f"{method.path.stem}.{method.name}" for fix in method.fixes}
            for file in (one for one in self._documents.open.values() if one.path == method.path):
                file.remember(method)
        for note in result.notes:
            self._session.warn_once(note)
        fixes = [row(fix, origins[fix.id], self._applier, None) for fix in result.patches[:top]]
        return Answer(
            name,
            fixes,
            next((method.trace for method in result.methods), []),
            result.summary,
            failures=[failure._asdict() for failure in result.failures],
            lines=[
                {"uri": one.path.as_uri(), "line": one.line - 1, "text": one.text} for one in result.lines
            ],
            near_misses=[row(fix, path.stem, self._applier, None) for path, fix in result.near_misses],
        )

    async def _repair(self, params: RepairParams) -> Answer:
        request = await self._request(params)
        now = await self._documents.current(params.uri or "")
        method = now.method_under(params.position.checked()) if now and params.position else None
        name = method.name if method else request.file.name if request.file else "the failing tests"
        work = partial(repair, request, self._documents.workspace())
        try:
            result = await with_progress(
                self._session, self._worker, params.work_done_token, "Finding a fix", work
            )
        except ConfinementError as error:
            return Answer(name, summary=str(error), confinement=str(error))
        return self._answer(name, result, params.top)

    async def _repair_and_offer(self, params: RepairParams) -> Answer:
        """For editors without our extension, which are asked and offered everything in messages."""
        params.work_done_token = params.work_done_token or await create_progress_token(self._session)
        answer = await self._repair(params)
        if not answer.confinement:
            in_background(offer(self._session, self._applier, answer))
        elif await self._session.choose(f"bugsieve: {answer.confinement}", [_STOP, _GO_ON], "") == 1:
            return await self._repair_and_offer(
                msgspec.structs.replace(params, unconfined=True, work_done_token=None)
            )
        return answer
