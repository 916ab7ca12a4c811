"""The Quick Fix menu. It lists what is already known, and runs no learner."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import msgspec
from lsprotocol import types

from bugsieve.java.edits import TextEdit
from bugsieve.java.projects import test_name
from bugsieve.java.source import Method
from bugsieve.lsp.analysis import Analysis
from bugsieve.lsp.answers import label
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.edits import APPLY, application
from bugsieve.lsp.localize import LOCALIZE_COMMAND
from bugsieve.lsp.repair import REPAIR_COMMAND
from bugsieve.lsp.session import Session, path_of
from bugsieve.lsp.suggest import SUGGEST_COMMAND
from bugsieve.repair.outcomes import Outcome
from bugsieve.repair.suppression import suppression

QUICK_FIX = types.CodeActionKind.QuickFix
SUGGEST_TITLE, FAILING_TEST_TITLE = "Suggest fixes for this method…", "Fix failing test"


def _running(title: str, command: str, argument: object) -> types.CodeAction:
    return types.CodeAction(title, QUICK_FIX, command=types.Command(title, command, arguments=[argument]))


def _editing(title: str, analysis: Analysis, method: Method, edits: Sequence[TextEdit]) -> types.CodeAction:
    return _running(title, APPLY, msgspec.to_builtins(application(analysis, method, edits)))


class Actions:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._session, self._documents = session, documents
        session.on(types.TEXT_DOCUMENT_CODE_ACTION, self._actions, types.CodeActionOptions([QUICK_FIX]))

    def _on_report(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        """A document that is not Java is taken for a bug report: its selected lines, or all of them."""
        document = self._session.workspace.text_documents.get(unquote(params.text_document.uri))
        if document is None or params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
            return []
        first, last = params.range.start.line, params.range.end.line
        lines = re.split(r"\r\n?|\n", document.source)
        report = "\n".join(lines[first : last + 1] if last > first else lines)
        return [_running("Localize this bug report", LOCALIZE_COMMAND, {"report": report, "offer": True})]

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        only = params.context.only
        if only and not {QUICK_FIX, ""} & set(only):
            return []
        if params.text_document.uri not in self._documents.open:
            return self._on_report(params)
        if not (now := await self._documents.current(params.text_document.uri)):
            return []
        document, analysis = now
        positions, first, last = analysis.positions, params.range.start, params.range.end
        found = list(
            analysis.findings_in(
                positions.offset(types.Position(first.line, 0)),
                positions.offset(types.Position(last.line, 1 << 30)),
            )
        )
        actions = [_editing(fix.title, analysis, method, fix.edits) for method, fix in found]
        for action, finding in zip(actions, found, strict=True):
            action.diagnostics = [analysis.diagnostic(*finding)]
        method = analysis.method_under(first)
        if method is None or method.broken:
            return actions
        listed = [fix.fixed for _, fix in found]
        asked = document.asked.get(analysis.keys[method], Outcome()).fixes
        actions += [
            _editing(label(fix), analysis, method, fix.edits) for fix in asked if fix.fixed not in listed
        ]
        if found or params.context.trigger_kind == types.CodeActionTriggerKind.Invoked:
            place = {"uri": document.uri, "position": {"line": first.line, "character": first.character}}
            path = path_of(document.uri)
            if path and self._session.options.trusted and test_name(path, method):
                actions.append(_running(FAILING_TEST_TITLE, REPAIR_COMMAND, place))
            actions.append(_running(SUGGEST_TITLE, SUGGEST_COMMAND, place))
        if found:
            holder = found[0][0]
            actions.append(
                _editing(f"Suppress bugsieve in {holder.name}", analysis, holder, suppression(holder))
            )
        return actions
