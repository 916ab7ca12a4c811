"""Fixes as the editor's picker shows them, and as a message for editors without one."""

from typing import Any

import msgspec
from lsprotocol import types

from bugsieve.api.results import Proposal, Stage
from bugsieve.lsp.documents import OpenFile
from bugsieve.lsp.edits import Application, Applier
from bugsieve.lsp.session import Session


class Position(msgspec.Struct):
    line: int
    character: int

    def checked(self) -> types.Position:
        return types.Position(max(self.line, 0), max(self.character, 0))


class Answer(msgspec.Struct, rename="camel"):
    name: str
    fixes: list[dict[str, Any]] = []
    trace: list[Stage] = []
    summary: str = ""
    lacks_lm: bool = False
    confinement: str = ""
    """What the tests need beyond their copy of the project, if that is why there was no search."""
    failures: list[dict[str, Any]] = []
    lines: list[dict[str, Any]] = []
    near_misses: list[dict[str, Any]] = []


def label(fix: Proposal) -> str:
    return f"{fix.caveat.capitalize()}: {fix.title}" if fix.caveat else fix.title


def row(fix: Proposal, origin: str, applier: Applier, own: OpenFile | None) -> dict[str, Any]:
    """Returns the patch's usual JSON, with what a picker needs to show and to apply it."""
    application = applier.application(fix.patch, own)
    return fix.to_json() | {
        "label": label(fix),
        "detail": f"{origin}: {fix.reason if fix.rule else fix.basis}",
        "original": fix.before,
        "fixed": fix.after,
        "uri": application.anchors[0].uri,
        "line": fix.line - 1,
        "application": application,
    }


async def offer(session: Session, applier: Applier, answer: Answer) -> None:
    text = f"{'Fixes' if answer.fixes else 'No fix'} for {answer.name}"
    titles = [f"{fix['label']} ({fix['detail']})" for fix in answer.fixes]
    instead = "see the method's code actions" if titles else ""
    if answer.lines:
        places = (f"{one['uri'].rpartition('/')[2]}:{one['line'] + 1}" for one in answer.lines)
        text = f"{text} (look at {', '.join(places)})"
    number = await session.choose(f"{text}: {answer.summary}" if answer.summary else text, titles, instead)
    if number is not None:
        application: Application = answer.fixes[number]["application"]
        await applier.apply(application)
