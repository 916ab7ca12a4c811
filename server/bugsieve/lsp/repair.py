"""The requests that search for a fix which passes the user's tests."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.execution.subjects import tests_of
from bugsieve.execution.suite import whole_file
from bugsieve.java.edits import TextEdit, apply
from bugsieve.java.projects import build_root, test_name
from bugsieve.java.source import Source
from bugsieve.lsp.analysis import Analysis
from bugsieve.lsp.answers import Answer, Position, Suggestion, offer, suggestion
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.edits import Applier
from bugsieve.lsp.positions import Positions, as_opened
from bugsieve.lsp.progress import Token, own_token, with_progress
from bugsieve.lsp.session import Session, path_of
from bugsieve.lsp.work import Worker, in_background
from bugsieve.repair.outcomes import Fix
from bugsieve.repair.search import Found, Searched
from bugsieve.repair.session import Tests, find_fix

REPAIR, REPAIR_COMMAND, TESTS = "bugsieve/repair", "bugsieve.server.repair", "bugsieve/tests"
_WANTED, _OTHER_METHOD = 5, 0.1


class Subject(msgspec.Struct):
    uri: str


class Question(Subject, rename="camel"):
    position: Position | None = None
    """With no tests named, it is in the test to mend. Otherwise it marks the likeliest method."""
    junit: list[str] = []
    command: str = ""
    work_done_token: Token = None


def _recoded(fix: Fix, method: str) -> Fix:
    """From a file with one byte for each character, to the method as the editor shows it."""
    edits = [
        TextEdit(len(method[:start].encode()), len(method[:end].encode()), as_opened(new))
        for start, end, new in fix.edits
    ]
    return replace(fix, fixed=apply(method.encode(), edits), edits=edits)


class Repairs:
    def __init__(self, session: Session, documents: Documents, applier: Applier) -> None:
        self._session, self._documents, self._applier = session, documents, applier
        self._worker = Worker("tests")
        session.answer(TESTS, Subject, self._tests)
        session.answer(REPAIR, Question, self._repair)
        session.answer(REPAIR_COMMAND, Question, self._repair_and_offer, command=True)

    def _path(self, uri: str) -> Path:
        if not self._session.options.trusted:
            raise InputError("tests do not run in an untrusted workspace")
        if not (path := path_of(uri)) or not path.is_file():
            raise InputError("save the file first")
        return path.resolve()

    async def _tests(self, subject: Subject) -> list[str]:
        path = self._path(subject.uri)
        return await self._worker.run(lambda _: tests_of(path, build_root(path)))

    async def _repair(self, question: Question) -> Answer:
        path, user = self._path(question.uri), self._session.user_settings()
        analysis = (await self._documents.needed(question.uri))[1]
        method = analysis.method_under(question.position.checked()) if question.position else None
        junit, targets = question.junit, [whole_file(path, analysis.source, _OTHER_METHOD if method else 1)]
        if not (junit or question.command):
            if not (method and (name := test_name(path, method))):
                raise InputError("the cursor is not in a JUnit test")
            junit, targets = [name], []
        elif method in targets[0].methods:
            targets[0].methods[method] = 1
        root, uris = (
            build_root(path),
            {p.resolve(): uri for uri in self._documents.open if (p := path_of(uri))},
        )
        unsaved = {one: self._documents.open[uri].data for one, uri in uris.items()}
        tests = Tests(root, root, user.budget, question.command, tuple(junit), user.classpath, unsaved)

        def work(progress: Progress) -> tuple[Searched, list[Suggestion]]:
            searched = find_fix(
                tests, targets, analysis.repairer.build_cascade(user, None), _WANTED, progress, not targets
            )
            fixes = [fix for found in searched.found for fix in self._suggestions(found, uris, analysis)]
            return searched, fixes[:_WANTED]

        searched, fixes = await with_progress(
            self._session, self._worker, question.work_done_token, "Finding a fix", work
        )
        for target, fixed, outcome in searched.found:
            document = self._documents.open.get(uris.get(target.path, ""))
            if outcome.fixes and document and document.data == target.source.data:
                document.remember(replace(analysis, source=target.source).keys[fixed], outcome)
        trace = next((found.outcome.trace for found in searched.found), [])
        return Answer(method.name if method else path.name, fixes, trace, searched.summary)

    def _suggestions(self, found: Found, uris: dict[Path, str], asked: Analysis) -> Iterator[Suggestion]:
        """A file that is not open is taken as the editor will read it."""
        target, method, outcome = found
        if not outcome.fixes:
            return
        source = target.source if target.path in uris else Source(as_opened(target.source.data))
        shown = source.methods[target.source.methods.index(method)]
        positions = Positions(source, self._session.workspace.position_encoding or "utf-16")
        analysis = Analysis(uris.get(target.path, target.path.as_uri()), source, positions, asked.repairer)
        for fix in outcome.fixes:
            if shown.data != method.data:
                fix = _recoded(fix, shown.data.decode())
            yield suggestion(analysis, shown, fix, f"{target.path.stem}.{method.name}")

    async def _repair_and_offer(self, question: Question) -> Answer:
        question.work_done_token = question.work_done_token or await own_token(self._session)
        answer = await self._repair(question)
        in_background(offer(self._session, self._applier, answer))
        return answer
