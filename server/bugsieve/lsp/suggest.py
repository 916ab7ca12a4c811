"""Runs the whole cascade on a method, when the user asks."""

from contextlib import suppress
from functools import partial

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bugsieve.errors import InputError
from bugsieve.java.source import Method
from bugsieve.lsp.analysis import Analysis
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.edits import Application, Applier, application
from bugsieve.lsp.positions import from_bytes
from bugsieve.lsp.session import Session, unlinked
from bugsieve.lsp.work import Job, Worker, in_background
from bugsieve.repair.cascade import percent
from bugsieve.repair.outcomes import Fix, Outcome, Stage, Verdict

SUGGEST, SUGGEST_COMMAND = "bugsieve/suggest", "bugsieve.server.suggest"
WANTED = 5


class Position(msgspec.Struct):
    line: int
    character: int


class Question(msgspec.Struct, rename="camel"):
    uri: str
    position: Position
    partial_result_token: str | int | None = None


class Suggestion(msgspec.Struct):
    label: str
    detail: str
    learner: str
    verdict: Verdict
    confidence: float
    fixed: str
    application: Application


class Answer(msgspec.Struct):
    name: str
    original: str
    fixes: list[Suggestion]
    trace: list[Stage]


def label(fix: Fix) -> str:
    return fix.title if fix.verdict == Verdict.ACCEPTED else f"Guess: {fix.title}"


def _answer(analysis: Analysis, method: Method, outcome: Outcome) -> Answer:
    fixes = [
        Suggestion(
            label(fix),
            f"{fix.learner}: {fix.reason}" if fix.rule else f"{fix.learner}: {percent(fix.confidence)} sure",
            fix.learner,
            fix.verdict,
            fix.confidence,
            from_bytes(method.lead + fix.fixed),
            application(analysis, method, fix.edits),
        )
        for fix in outcome.fixes
    ]
    return Answer(method.name, from_bytes(method.lead + method.data), fixes, outcome.trace)


class Suggester:
    def __init__(self, session: Session, documents: Documents, applier: Applier) -> None:
        self._session, self._documents, self._applier = session, documents, applier
        self._worker = Worker("suggestions")
        session.answer(SUGGEST, Question, self._suggest)
        session.answer(SUGGEST_COMMAND, Question, self._suggest_and_offer, command=True)

    async def _suggest(self, question: Question) -> Answer:
        if not (now := await self._documents.current(question.uri)):
            known = self._documents.open.get(question.uri)
            raise InputError(known.refusal if known and known.refusal else "no Java file is open there")
        document, analysis = now
        cursor = types.Position(max(question.position.line, 0), max(question.position.character, 0))
        if not (method := analysis.method_under(cursor)):
            raise InputError("the cursor is not in a method")

        def keep(outcome: Outcome) -> None:
            document.asked.pop(analysis.keys[method], None)
            document.asked[analysis.keys[method]] = outcome
            for error in filter(None, (stage.error for stage in outcome.trace)):
                self._session.warn_once(error)
            if question.partial_result_token is not None:
                answer = msgspec.to_builtins(_answer(analysis, method, outcome))
                self._session.progress(types.ProgressParams(question.partial_result_token, answer))

        def work(job: Job) -> Outcome:
            outcome = Outcome()
            for outcome in analysis.repairer.asked.stages(method, WANTED, cursor.line + 1):
                job.on_loop(partial(keep, outcome))
            return outcome

        return _answer(analysis, method, await self._worker.run(work))

    async def _suggest_and_offer(self, question: Question) -> Answer:
        """For editors without a picker of ours."""
        answer = await self._suggest(question)
        in_background(self._offer(answer))
        return answer

    async def _offer(self, answer: Answer) -> None:
        items = [types.MessageActionItem(f"{n}. {fix.label}") for n, fix in enumerate(answer.fixes, 1)]
        text = unlinked(f"{'Fixes' if items else 'No fix'} for {answer.name}")
        with suppress(JsonRpcException):  # they stay in the Quick Fix menu
            request = types.ShowMessageRequestParams(types.MessageType.Info, text, items)
            if (chosen := await self._session.window_show_message_request_async(request)) in items:
                await self._applier.apply(answer.fixes[items.index(chosen)].application)
