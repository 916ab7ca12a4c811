"""The commands and their options. Each imports its work only when it runs, which keeps start-up short."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import click

from bugsieve.api import InputError, Workspace
from bugsieve.cli.options import if_named, read_tests
from bugsieve.cli.terminal import pluralize, print_error, say

_Command = TypeVar("_Command", bound=Callable[..., Any])
_PATH = click.Path(path_type=Path)
_COUNT = click.IntRange(1)
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_repo = click.option("--repo", type=_PATH, default=".", metavar="DIR", help="The project. [default: .]")
_apply = click.option("--apply", is_flag=True, help="Write the best accepted fix into its file.")
_ranker = click.option("--ranker", type=click.Choice(["default", "semirfl"]), help="The ranking model.")


def _file_or_stdin(path: Path) -> Path | BinaryIO:
    return sys.stdin.buffer if str(path) == "-" else path


def _tests(command: _Command) -> _Command:
    """Adds the options that make the user's tests the filter."""
    options = (
        click.option("--test", "command", metavar="COMMAND", help="Test with this command, in a copy."),
        click.option(
            "--junit",
            multiple=True,
            metavar="CLASS",
            help="Or with this JUnit or TestNG class, or CLASS#METHOD.",
        ),
        click.option(
            "--failing", is_flag=True, help="Or with the tests that fail, by the report or by a run."
        ),
        click.option("--classpath", metavar="CP", help="Of the tests. [default: ask Maven or Gradle]"),
        click.option(
            "--budget",
            type=click.FloatRange(0, 86_400, min_open=True),
            metavar="SECONDS",
            help="For the tests. [default: 60; for verify, 3600]",
        ),
        click.option("--unconfined", is_flag=True, help="Let candidates touch any file, process and server."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bugsieve", prog_name="bugsieve")
def bugsieve() -> None:
    """From a Java bug report to a fix, offline."""


@bugsieve.command()
@click.argument("report", type=click.Path(path_type=Path, allow_dash=True))
@_repo
@click.option("--at", metavar="REV", help="Read this commit and its ancestors, not the working tree.")
@click.option("--top", type=_COUNT, default=10, show_default=True, metavar="N", help="How many files.")
@_ranker
@click.option("--fix", is_flag=True, help="Search the suspects for a fix that passes the tests.")
@_tests
@_apply
@_json
def localize(
    report: Path,
    repo: Path,
    at: str | None,
    top: int,
    ranker: str | None,
    fix: bool,
    apply: bool,
    as_json: bool,
    **tests: Any,
) -> int:
    """Rank the files that a bug report points at. REPORT is a file, or - for standard input."""
    if not fix:
        gc.disable()  # it makes many objects and no garbage, and ends soon
    from bugsieve.api.localize import LocalizeRequest, read_report
    from bugsieve.cli.localize import run

    asked = if_named(read_tests(**tests))
    if fix != bool(asked) or (apply and not fix):
        raise InputError("--fix goes with --junit, --failing or --test, and they and --apply go with --fix")
    if fix and at:
        raise InputError("--fix changes the working tree, so it does not go with --at")
    return run(
        LocalizeRequest(read_report(_file_or_stdin(report)), repo, top, at, ranker), asked, apply, as_json
    )


@bugsieve.command()
@click.argument("file", type=_PATH, required=False)
@_repo
@click.option(
    "--line", type=_COUNT, metavar="N", help="Only the method that holds this line, which is a hint."
)
@click.option(
    "--top", type=_COUNT, default=3, show_default=True, metavar="N", help="How many fixes a method."
)
@_tests
@_apply
@_json
def fix(
    file: Path | None, repo: Path, line: int | None, top: int, apply: bool, as_json: bool, **tests: Any
) -> int:
    """Suggest fixes for the methods of a Java file, or search for one that passes the tests."""
    from bugsieve.cli.fix import run

    if line and not file:
        raise InputError("--line goes with a FILE")
    return run(file, repo, line, top, if_named(read_tests(**tests)), apply, as_json)


@bugsieve.command()
@click.argument("patch", type=click.Path(path_type=Path, allow_dash=True), required=False)
@click.option(
    "--since", metavar="REV", help="Judge what has changed in the working tree since this revision."
)
@_repo
@_tests
@_json
def verify(patch: Path | None, since: str | None, repo: Path, as_json: bool, **tests: Any) -> int:
    """Judge a change by the tests that reach it. PATCH is a unified diff, or - for standard input."""
    from bugsieve.api.verify import VerifyRequest, read_diff
    from bugsieve.cli.verify import run

    if (patch is None) == (since is None):
        raise InputError("give a PATCH or --since REV" + (", not both" if patch else ""))
    diff = read_diff(_file_or_stdin(patch)) if patch else None
    return run(VerifyRequest(repo, diff, since or "", read_tests(**tests)), as_json)


@bugsieve.command("apply")
@click.argument("patch_id", metavar="ID")
def apply_shown(patch_id: str) -> int:
    """Write a patch that `fix` has shown, accepted or not."""
    from bugsieve.cli.fix import run_apply

    return run_apply(patch_id)


@bugsieve.command()
@click.argument("paths", type=_PATH, nargs=-1, required=True)
@click.option("--since", metavar="REV", help="Only the methods that have changed since this revision.")
@click.option("--pre-commit", is_flag=True, help="As a hook of pre-commit: check what it was asked to.")
@_json
@click.option("--sarif", is_flag=True, help="Print SARIF 2.1.0.")
def check(paths: tuple[Path, ...], since: str | None, pre_commit: bool, as_json: bool, sarif: bool) -> int:
    """Show what is almost surely a bug in Java files and folders. Exits with 1 if there is any."""
    from bugsieve.cli.check import run

    if as_json and sarif:
        raise InputError("give --json or --sarif, not both")
    return run(paths, since, pre_commit, as_json, sarif)


@bugsieve.command()
@_repo
@click.option("--fixes", type=_COUNT, default=100, show_default=True, metavar="N", help="How many to replay.")
@_ranker
@_json
def evaluate(repo: Path, fixes: int, ranker: str | None, as_json: bool) -> None:
    """Replay the repository's recent fixes, to see how well localization works there."""
    from bugsieve.cli.evaluate import run

    run(repo, fixes, ranker, as_json)


@bugsieve.group()
def issues() -> None:
    """Earlier bug reports, which improve localization."""


@issues.command("import")
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
@_repo
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd"]),
    help="How to read dates such as 05/03/2024, if the file leaves that open.",
)
def import_issues(file: Path, repo: Path, date_order: str | None) -> None:
    """Import the JSON of `gh issue list`, or JIRA's CSV export."""
    from bugsieve.api import issues

    result = issues.import_issues(_file_or_stdin(file), repo, Workspace(), date_order)
    imported = pluralize(result.imported, "issue")
    say(f"Imported {imported}; {result.linked:,} linked to commits that name their key.")


@bugsieve.group(invoke_without_command=True)
@_json
@click.pass_context
def learners(context: click.Context, as_json: bool) -> None:
    """List the learners, in the cascade's order."""
    from bugsieve.cli.learners import show

    if context.invoked_subcommand is None:
        show(as_json)


@learners.command()
@click.argument("learner", metavar="lm|FOLDER")
@click.option("--model", metavar="NAME", help="For lm: a model on the Hugging Face Hub, or its folder.")
def add(learner: str, model: str | None) -> None:
    """Download and prepare the language model, or put an exported learner into the cascade."""
    from bugsieve.cli.learners import add

    add(learner, model)


@learners.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a learner that was added."""
    from bugsieve.api.learners import remove_learner

    remove_learner(name)
    click.echo(f"Removed {name}.")


@bugsieve.command()
@click.option(
    "--stdio", is_flag=True, expose_value=False, help="Talk over standard input and output (the default)."
)
def serve() -> None:
    """Run the language server."""
    from bugsieve.lsp.server import serve

    serve()


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its pool would spin, and no array here is large
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    atexit.register(gc.freeze)  # spares the last collection, which would visit every module
    try:
        sys.exit(bugsieve.main(prog_name="bugsieve", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        print_error(error.format_message())
    except (InputError, OSError) as error:
        print_error(str(error))
    except click.Abort:
        sys.exit(130)
    sys.exit(2)
