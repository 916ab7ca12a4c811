"""Explains the filter: each stage with its verdict, reason and time."""

import re
from collections.abc import Iterator

from lsprotocol import types

from bugsieve.api.results import Proposal, Stage
from bugsieve.lsp.answers import label
from bugsieve.lsp.documents import Documents
from bugsieve.lsp.session import Session

_SHOWN_DROPPED = 2
_CODE = re.compile(r"((?<!`)`[^`]+`(?!`))")
_PUNCTUATION = re.compile(r"[`\\*_\[\]<>&~|#!$@]|:(?=/)|(?<=www)\.")


def markdown(text: str) -> str:
    """Text whose only markup is `code`. Wherever its backticks fall, nothing else gets through."""
    parts = _CODE.split(" ".join(text.split()))
    return "".join(part if n % 2 else _PUNCTUATION.sub(r"\\\g<0>", part) for n, part in enumerate(parts))


def _lines(fixes: list[Proposal], trace: list[Stage]) -> Iterator[str]:
    yield "**bugsieve**\n"
    for fix in fixes:
        basis = "" if fix.rule and not fix.is_tested else f", {markdown(fix.basis)}"
        why = "" if fix.rule or fix.is_tested else f". {markdown(fix.reason)}"
        yield f"{markdown(label(fix))} (from **{markdown(fix.learner)}**{basis}){why}\n"
    for number, stage in enumerate(trace, 1):
        took = f"{stage.ms:.{int(stage.ms < 10)}f} ms"
        yield f"{number}. **{markdown(stage.learner)}** {stage.verdict}, {took}: {markdown(stage.reason)}"
        for title, flaw in stage.dropped[:_SHOWN_DROPPED]:
            yield f"   - dropped as invalid: {markdown(title)}; {markdown(flaw)}"
        if more := len(stage.dropped[_SHOWN_DROPPED:]):
            yield f"   - and {more} more"


class Hovers:
    def __init__(self, session: Session, documents: Documents) -> None:
        self._documents = documents
        session.on(types.TEXT_DOCUMENT_HOVER, self._hover)

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        if not (now := await self._documents.current(params.text_document.uri)):
            return None
        offset = now.positions.offset(params.position)
        method = now.document.method_at(offset) if now.file.asked else None
        if method and method.key == next(reversed(now.file.asked)):
            result = now.file.asked[method.key]
            accepted = [fix for fix in result.fixes if fix.is_accepted]
            lines, where = list(_lines(accepted or result.fixes[:1], result.trace)), None
        elif found := await self._documents.findings_in(now, offset, offset):
            lines = list(_lines([one.fix for _, one in found if one.fix], found[0][0].trace))
            lines[1:1] = (
                f"{markdown(one.reason)} No fix is safe to offer.\n" for _, one in found if not one.fix
            )
            where = now.positions.range(*found[0][1].span)
        else:
            return None
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n".join(lines)), where)
