"""The requests that run the whole cascade on a method, when the user asks."""

from functools import partial

import msgspec
from lsprotocol import types

from bugsieve.api import InputError
from bugsieve.api.learners import has_lm
from bugsieve.api.results import MethodResult
from bugsieve.api.suggest import learner_errors, suggest_in_stages
from bugsieve.lsp.answers import Answer, Position, offer, row
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.edits import Applier
from bugsieve.lsp.progress import Token
from bugsieve.lsp.session import Count, Session
from bugsieve.lsp.work import Job, Worker, in_background

SUGGEST, SUGGEST_COMMAND = "bugsieve/suggest", "bugsieve.server.suggest"


class SuggestParams(msgspec.Struct, rename="camel"):
    uri: str
    position: Position
    top: Count = 5
    partial_result_token: Token = None


class Suggestions:
    def __init__(self, session: Session, documents: Documents, applier: Applier) -> None:
        self._session, self._documents, self._applier = session, documents, applier
        self._worker = Worker("suggestions")
        session.answer(SUGGEST, SuggestParams, self._suggest)
        session.answer(SUGGEST_COMMAND, SuggestParams, self._suggest_and_offer, command=True)

    async def _suggest(self, params: SuggestParams) -> Answer:
        cursor, now = params.position.checked(), await self._documents.needed(params.uri)
        if not (method := now.method_under(cursor)):
            raise InputError("the cursor is not in a method")
        workspace, lacks_lm = self._documents.workspace(now.file), not has_lm()

        def answer(result: MethodResult) -> Answer:
            fixes = [row(fix, fix.learner, self._applier, now.file) for fix in result.fixes]
            return Answer(result.name, fixes, result.trace, lacks_lm=lacks_lm)

        def show(result: MethodResult) -> None:
            now.file.remember(result)
            for error in learner_errors([result]):
                self._session.warn_once(error)
            if params.partial_result_token is not None:
                partial_answer = msgspec.to_builtins(answer(result))
                self._session.progress(types.ProgressParams(params.partial_result_token, partial_answer))

        def work(job: Job) -> MethodResult:
            for result in suggest_in_stages(now.document, method, cursor.line + 1, params.top, workspace):
                job.on_loop(partial(show, result))
            return result

        return answer(await self._worker.run(work))

    async def _suggest_and_offer(self, params: SuggestParams) -> Answer:
        answer = await self._suggest(params)
        in_background(offer(self._session, self._applier, answer))
        return answer
