"""Judges anyone's change: whether it compiles, what it does to the tests, and what the rules find in it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from bugsieve.api.inputs import name_of
from bugsieve.api.tests import Tests, require_trust, test_options
from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.execution.command_verification import verify_by_command
from bugsieve.execution.regression import describe_not_run
from bugsieve.execution.verification import Verification, verify_by_tests
from bugsieve.java.paths import is_generated
from bugsieve.java.projects import build_root
from bugsieve.java.source import Source
from bugsieve.repair.findings import inspector_for
from bugsieve.workspace.changes import MAX_DIFF_BYTES, Changes, changes_of_diff, changes_since
from bugsieve.workspace.settings import is_excluded, project_root, repository_root
from bugsieve.workspace.state import Workspace, read_bytes, read_limited

_BUDGET = 3600.0


@dataclass(frozen=True)
class VerifyRequest:
    folder: Path
    diff: bytes | None = None
    """A unified diff against the working tree."""
    since: str = "HEAD"
    """Without a diff, the change is how the working tree differs from this revision."""
    tests: Tests = field(default_factory=Tests)
    """Those that have to pass. All that can reach the change run in any case."""


class NewFinding(NamedTuple):
    path: Path
    line: int
    rule: str
    reason: str


@dataclass(frozen=True)
class VerifyResult:
    root: Path
    files: int
    tests: Verification
    findings: list[NewFinding]

    @property
    def is_complete(self) -> bool:
        return not (self.tests.error or self.tests.not_run)

    @property
    def is_good(self) -> bool:
        return self.is_complete and not (self.tests.broken or self.tests.unmended)

    @property
    def not_run(self) -> str:
        return describe_not_run(self.tests.not_run)

    @property
    def summary(self) -> str:
        tests = self.tests
        if tests.error:
            return f"It does not compile: {tests.error}"
        counts = {
            "mends": len(tests.mended),
            "breaks": len(tests.broken),
            "leaves failing": len(tests.failing),
        }
        effects = ", ".join(
            f"{verb} {count:,}" for verb, count in counts.items() if count or verb == "breaks"
        )
        ran = (
            f"Of {tests.ran:,} test{'s' * (tests.ran != 1)} that ran, it {effects}."
            if tests.ran
            else "No test ran."
        )
        return f"It compiles. {ran}" + (f" {self.not_run}." if self.not_run else "")

    def shown(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def to_json(self) -> dict[str, Any]:
        tests = self.tests

        def names(listed: Any) -> list[str]:
            return sorted(name.rstrip("#") for name in listed)

        return {
            "compiles": not tests.error,
            "mended": names(tests.mended),
            "broken": names(tests.broken),
            "failing": names(tests.failing),
            "ran": tests.ran,
            "complete": self.is_complete,
            "unreached": [{"path": self.shown(path), "line": line} for path, line in tests.unreached],
            "findings": [one._asdict() | {"path": self.shown(one.path)} for one in self.findings],
            "messages": {name.rstrip("#"): said for name, said in (tests.broken | tests.failing).items()},
            "summary": self.summary,
        }


def read_diff(source: Path | BinaryIO) -> bytes:
    if isinstance(source, Path):
        return read_bytes(source, MAX_DIFF_BYTES)
    return read_limited(source, name_of(source), MAX_DIFF_BYTES)


def _new_findings(changes: Changes, workspace: Workspace) -> Iterator[NewFinding]:
    """A finding is old if the methods that the change replaces had one with its rule and reason."""
    for path, change in changes.items():
        if path.suffix != ".java" or change.after is None or is_generated(change.after):
            continue
        if is_excluded(path, project_root(path.parent), settings := workspace.settings(path.parent)):
            continue
        inspector = inspector_for(settings.disabled_rules)
        old, new = (Source(workspace.decoded(path, data or b"").data, path=path) for data in change)
        same = {one.data for one in old.methods_and_initializers} & {
            one.data for one in new.methods_and_initializers
        }
        before, after = (
            [
                NewFinding(path, source.line_of(method.start + found.span[0]), found.rule, found.reason)
                for method in source.methods_and_initializers
                if method.data not in same
                for found in inspector.locate(method).findings
            ]
            for source in (old, new)
        )
        known = Counter(one[2:] for one in before)
        for finding in after:
            known[finding[2:]] -= 1
            yield from [finding] if known[finding[2:]] < 0 else ()


def verify(request: VerifyRequest, workspace: Workspace, progress: Progress) -> VerifyResult:
    """No file of the project changes. It raises ConfinementError if the tests cannot run confined."""
    require_trust(workspace)
    if not (folder := request.folder.resolve()).is_dir():
        raise InputError(f"{request.folder}: no such folder")
    repository = repository_root(folder / "any")
    root, workspace = repository or build_root(folder / "any"), replace(workspace)
    if request.diff is not None:
        changes = changes_of_diff(request.diff, root, workspace)
    elif repository:
        changes = changes_since(request.since, root, workspace)
    else:
        raise InputError(f"--since needs git, and {request.folder} is in no repository")
    if not changes:
        raise InputError(
            "the patch changes nothing" if request.diff else f"nothing has changed since {request.since}"
        )
    options = test_options(request.tests, root, folder, _BUDGET, workspace)
    judged = (verify_by_command if options.command else verify_by_tests)(
        options, changes, workspace, progress
    )
    return VerifyResult(root, len(changes), judged, list(_new_findings(changes, workspace)))
