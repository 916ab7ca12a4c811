"""Turns the cascade's fixes into the plain data that front ends get."""

import os
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from bugsieve.api.results import LocatedFinding, MethodKey, MethodResult, Proposal
from bugsieve.java.source import Method
from bugsieve.repair.filters.compiler import whole_patch
from bugsieve.repair.findings import Inspection
from bugsieve.repair.outcomes import Fix, Stage
from bugsieve.workspace.diffs import git_diff
from bugsieve.workspace.edits import TextEdit, apply
from bugsieve.workspace.patches import Patch, Reader, change_of
from bugsieve.workspace.settings import repository_root

_ID_LENGTH = 7
_LONGEST_LEAD = 80


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def _diff_root(path: Path) -> Path:
    """Outside a repository, `git apply` takes paths from the working folder."""
    here = Path.cwd().resolve()
    return repository_root(path) or (here if path.is_relative_to(here) else path.parent)


def _sides(path: Path, method: Method, patch: Patch) -> tuple[str, str]:
    """Returns the pieces that the patch changes, before and after. Another file's get its name."""
    pieces: dict[tuple[Path, bytes, int], list[TextEdit]] = {}
    for change in patch:
        pieces.setdefault((change.path, change.anchor, change.occurrence), []).extend(change.edits)
    before, after = [], []
    for (file, anchor, _), edits in pieces.items():
        lead = _text(method.lead)[-_LONGEST_LEAD:] if (file, anchor) == (path, method.data) else ""
        head = lead if file == path else f"// {file.name}\n"
        before.append(head + _text(anchor))
        after.append(head + _text(apply(anchor, sorted(edits))))
    return "\n\n".join(before), "\n\n".join(after)


def proposal(path: Path, method: Method, fix: Fix, read: Reader) -> Proposal:
    patch = whole_patch(path, method, fix.edits, fix.elsewhere)
    diff, (before, after) = git_diff(patch, read, _diff_root(path)), _sides(path, method, patch)
    return Proposal(
        id=sha256(os.fsencode(path) + diff.encode()).hexdigest()[:_ID_LENGTH],
        title=fix.title,
        learner=fix.learner,
        verdict=fix.verdict,
        confidence=fix.confidence,
        reason=fix.reason,
        basis=fix.basis,
        rule=fix.rule,
        is_tested=fix.is_tested,
        line=method.source.line_of(method.start + fix.span[0]),
        fixed=_text(fix.fixed),
        before=before,
        after=after,
        patch=patch,
        diff=diff,
    )


def key_of(method: Method) -> MethodKey:
    own = change_of(Path(), method.source.data, method.start, method.end, ())
    return own.anchor, own.occurrence


def method_result(
    path: Path, method: Method, fixes: Iterable[Fix], trace: Sequence[Stage], read: Reader
) -> MethodResult:
    proposals = [proposal(path, method, fix, read) for fix in fixes]
    return MethodResult(path, method.name, method.line, key_of(method), proposals, list(trace))


def findings_of(
    path: Path, method: Method, inspection: Inspection, read: Reader | None
) -> list[LocatedFinding]:
    """Without `read`, the fixes are left out."""
    findings = []
    for one in inspection.findings:
        start, end = (method.start + offset for offset in one.span)
        fix = proposal(path, method, one.fix, read) if one.fix and read else None
        findings.append(LocatedFinding(one.rule, one.reason, method.source.line_of(start), (start, end), fix))
    return findings


def inspection_result(path: Path, method: Method, inspection: Inspection, read: Reader) -> MethodResult:
    findings = findings_of(path, method, inspection, read)
    fixes = [finding.fix for finding in findings if finding.fix]
    return MethodResult(path, method.name, method.line, key_of(method), fixes, inspection.trace, findings)
