"""Fixes as the editor's picker shows them, and as a message for editors without one."""

import msgspec
from lsprotocol import types

from bugsieve.java.source import Method
from bugsieve.lsp.analysis import Analysis
from bugsieve.lsp.edits import Application, Applier, application
from bugsieve.lsp.positions import from_bytes
from bugsieve.lsp.session import Session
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
    text = f"{'Fixes' if answer.fixes else 'No fix'} for {answer.name}" + f": {answer.summary}" * bool(
        answer.summary
    )
    titles = [f"{fix.label} ({fix.detail})" for fix in answer.fixes]
    instead = "see the method's code actions" * bool(titles)
    if (number := await session.choose(text, titles, instead)) is not None:
        await applier.apply(answer.fixes[number].application)
