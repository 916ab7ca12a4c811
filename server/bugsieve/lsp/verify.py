"""The request that judges the user's changes, or a diff, by the tests."""

from functools import partial
from typing import Annotated, Any

import msgspec

from bugsieve.api import ConfinementError
from bugsieve.api.tests import Tests
from bugsieve.api.verify import VerifyRequest, verify
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.progress import Token, create_progress_token, with_progress
from bugsieve.lsp.session import Session
from bugsieve.lsp.work import Worker

VERIFY, VERIFY_COMMAND = "bugsieve/verify", "bugsieve.server.verify"
_STOP, _GO_ON = "Stop", "Run the changed code with my full rights"


class TestsParams(msgspec.Struct, rename="camel", kw_only=True):
    folder: str | None = None
    junit: list[str] = []
    command: str = ""
    failing: bool = False
    classpath: str = ""
    budget: Annotated[float, msgspec.Meta(gt=0, le=86_400)] | None = None
    unconfined: bool = False
    work_done_token: Token = None

    @property
    def tests(self) -> Tests:
        return Tests(
            self.command, tuple(self.junit), self.failing, self.classpath, self.budget, self.unconfined
        )


class VerifyParams(TestsParams):
    diff: str | None = None
    since: str = "HEAD"


class Verifications:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._session, self._documents, self._worker = session, documents, Worker("verify")
        session.answer(VERIFY, VerifyParams, self._verify)
        session.answer(VERIFY_COMMAND, VerifyParams, self._verify_and_show, command=True)

    async def _verify(self, params: VerifyParams) -> dict[str, Any]:
        diff = None if params.diff is None else params.diff.encode(errors="replace")
        request = VerifyRequest(self._session.folder(params.folder), diff, params.since, params.tests)
        work = partial(verify, request, self._documents.workspace())
        try:
            result = await with_progress(
                self._session, self._worker, params.work_done_token, "Verifying", work
            )
        except ConfinementError as error:
            return {"summary": str(error), "confinement": str(error)}
        return result.to_json() | {
            "good": result.is_good,
            "root": result.root.as_uri(),
            "notes": result.tests.notes,
        }

    async def _verify_and_show(self, params: VerifyParams) -> dict[str, Any]:
        """For editors without our extension, which are told everything in a message."""
        params.work_done_token = params.work_done_token or await create_progress_token(self._session)
        answer = await self._verify(params)
        if "confinement" not in answer:
            broken = f" Broken: {', '.join(answer['broken'][:5])}" if answer["broken"] else ""
            self._session.inform(answer["summary"] + broken)
        elif await self._session.choose(f"bugsieve: {answer['confinement']}", [_STOP, _GO_ON], "") == 1:
            return await self._verify_and_show(
                msgspec.structs.replace(params, unconfined=True, work_done_token=None)
            )
        return answer
