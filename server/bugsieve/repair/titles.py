"""Says in a few words what a fix does."""

from collections.abc import Sequence

from bugsieve.java.source import Method
from bugsieve.workspace.edits import TextEdit, apply
from bugsieve.workspace.patches import Patch

_MAX_QUOTE_LENGTH = 60


def _quoted(code: bytes) -> str:
    text = " ".join(code.decode(errors="replace").replace("`", "'").split())
    return f"`{text if len(text) <= _MAX_QUOTE_LENGTH else text[: _MAX_QUOTE_LENGTH - 1] + '…'}`"


def title(
    method: Method, edits: Sequence[TextEdit], span: tuple[int, int] | None, elsewhere: Patch = ()
) -> str:
    """Returns a fix's title.

    `span` is the code to quote if more than what changes, from the method's start.
    """
    if not elsewhere:
        return _title_inside(method, edits, span)
    files = ", ".join(dict.fromkeys(change.path.name for change in elsewhere))
    if not edits:
        return f"Change {files}"
    return f"{_title_inside(method, edits, span)}, with changes outside the method in {files}"


def _title_inside(method: Method, edits: Sequence[TextEdit], span: tuple[int, int] | None) -> str:
    data, first = method.data, edits[0]
    if span and all(span[0] - 1 <= edit.start and edit.end <= span[1] + 1 for edit in edits):
        start, end = min(span[0], first.start), max(span[1], edits[-1].end)
        return f"Change to {_quoted(apply(data[:end], edits)[start:])}"
    whole = data[first.start : edits[-1].end]
    if edits[1:] and len(whole) <= _MAX_QUOTE_LENGTH and b";" not in whole:
        return f"Replace {_quoted(whole)} with {_quoted(apply(data[: edits[-1].end], edits)[first.start :])}"
    old, new = data[first.start : first.end], first.data
    if not old.strip():
        summary = f"Insert {_quoted(new)}"
    elif not new.strip():
        summary = f"Remove {_quoted(old)}"
    else:
        summary = f"Replace {_quoted(old)} with {_quoted(new)}"
    return summary + (
        f", and {len(edits) - 1} more {'edits' if len(edits) > 2 else 'edit'}" if edits[1:] else ""
    )
