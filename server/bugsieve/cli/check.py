"""`bugsieve check`."""

from collections.abc import Sequence
from pathlib import Path

from bugsieve.api import Workspace
from bugsieve.api.check import check, pre_commit_base
from bugsieve.cli.results import show_findings
from bugsieve.cli.terminal import ProgressLine, pluralize, print_error, print_json, say


def run(paths: Sequence[Path], since: str | None, pre_commit: bool, as_json: bool, sarif: bool) -> int:
    workspace = Workspace()
    if pre_commit and since is None:
        since = pre_commit_base(paths)
    with ProgressLine() as progress:
        result = check(paths, since, workspace, progress, in_processes=True)
    for note in result.skipped:
        print_error(f"skipped {note}")
    if as_json:
        print_json(result.to_json())
    elif sarif:
        from bugsieve.cli.sarif import to_sarif

        print_json(to_sarif(result, workspace))
    else:
        for method in result.methods:
            show_findings(method)
        findings = sum(len(method.findings) for method in result.methods)
        say(f"{pluralize(findings, 'finding')} in {pluralize(result.checked, 'method')}.")
    return 1 if result.methods else 0
