"""The Quick Fix menu. It lists what is already known, and asks no learner."""

import re
from urllib.parse import unquote

import msgspec
from lsprotocol import types

from bugsieve.api.results import Patch
from bugsieve.lsp.answers import label
from bugsieve.lsp.documents import Current, Documents, diagnostic
from bugsieve.lsp.edits import APPLY, Applier, digest
from bugsieve.lsp.localize import LOCALIZE_COMMAND
from bugsieve.lsp.repair import REPAIR_COMMAND
from bugsieve.lsp.session import Session
from bugsieve.lsp.suggest import SUGGEST_COMMAND

QUICK_FIX = types.CodeActionKind.QuickFix
SUGGEST_TITLE, FAILING_TEST_TITLE = "Suggest fixes for this method…", "Fix failing test"


def _running(title: str, command: str, argument: object) -> types.CodeAction:
    return types.CodeAction(title, QUICK_FIX, command=types.Command(title, command, arguments=[argument]))


class Actions:
    def __init__(self, session: Session, documents: Documents, applier: Applier) -> None:
        self._session, self._documents, self._applier = session, documents, applier
        session.on(types.TEXT_DOCUMENT_CODE_ACTION, self._actions, types.CodeActionOptions([QUICK_FIX]))

    def _editing(self, title: str, patch: Patch, now: Current) -> types.CodeAction:
        """The menu is made anew for each version of the text, so an entry holds for that version alone."""
        application = self._applier.application(patch, now.file)
        if patch[0].path == now.file.path:
            application.digest = digest(now.document.data)
        return _running(title, APPLY, msgspec.to_builtins(application))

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
        first, last = params.range.start, params.range.end
        lines = now.positions.line_span(first.line)[0], now.positions.line_span(last.line)[1]
        found, actions, listed = await self._documents.findings_in(now, *lines), [], set()
        for finding, fix in ((one, one.fix) for _, one in found if one.fix):
            actions.append(self._editing(fix.title, fix.patch, now))
            actions[-1].diagnostics = [diagnostic(finding, now.positions)]
            listed.add(fix.fixed)
        silencing = []
        if found and (patch := now.document.suppression(found[0][1].span[0])):
            silencing.append(self._editing(f"Suppress bugsieve in {found[0][0].name}", patch, now))
        if (method := now.method_under(first)) is None or method.is_broken:
            return actions + silencing
        asked = now.file.asked[method.key].fixes if method.key in now.file.asked else []
        actions += [self._editing(label(fix), fix.patch, now) for fix in asked if fix.fixed not in listed]
        if found or params.context.trigger_kind == types.CodeActionTriggerKind.Invoked:
            place = {"uri": now.file.uri, "position": {"line": first.line, "character": first.character}}
            if method.is_test and self._session.options.trusted:
                actions.append(_running(FAILING_TEST_TITLE, REPAIR_COMMAND, place))
            actions.append(_running(SUGGEST_TITLE, SUGGEST_COMMAND, place))
        return actions + silencing
