"""Fixes as the editor's picker shows them, and as a message for editors without one."""

from contextlib import suppress

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bugsieve.java.source import Method
from bugsieve.lsp.analysis import Analysis
from bugsieve.lsp.edits import Application, Applier, application
from bugsieve.lsp.positions import from_bytes
from bugsieve.lsp.session import Session, unlinked
from bugsieve.repair.outcomes import Fix, Stage, Verdict


class Position(msgspec.Struct):
    line: int
    character: int

    def checked(self) -> types.Position:
        return types.Position(max(self.line, 0), max(self.character, 0))


class Suggestion(msgspec.Struct):
    label: str
    detail: str
    learner: str
    verdict: Verdict
    confidence: float
    original: str
    fixed: str
    application: Application


class Answer(msgspec.Struct, rename="camel"):
    name: str
    fixes: list[Suggestion]
    trace: list[Stage]
    summary: str = ""
    lacks_lm: bool = False


def label(fix: Fix) -> str:
    return fix.title if fix.verdict == Verdict.ACCEPTED else f"Guess: {fix.title}"


def suggestion(analysis: Analysis, method: Method, fix: Fix, place: str = "") -> Suggestion:
    return Suggestion(
        label(fix),
        f"{place or fix.learner}: {fix.reason if fix.rule else fix.basis}",
        fix.learner,
        fix.verdict,
        fix.confidence,
        from_bytes(method.lead + method.data),
        from_bytes(method.lead + fix.fixed),
        application(analysis, method, fix.edits),
    )


async def offer(session: Session, applier: Applier, answer: Answer) -> None:
    items = [
        types.MessageActionItem(f"{n}. {fix.label} ({fix.detail})") for n, fix in enumerate(answer.fixes, 1)
    ]
    text = f"{'Fixes' if items else 'No fix'} for {answer.name}" + f": {answer.summary}" * bool(
        answer.summary
    )
    with suppress(JsonRpcException):  # they stay in the Quick Fix menu
        request = types.ShowMessageRequestParams(types.MessageType.Info, unlinked(text), items)
        if (chosen := await session.window_show_message_request_async(request)) in items:
            await applier.apply(answer.fixes[items.index(chosen)].application)
