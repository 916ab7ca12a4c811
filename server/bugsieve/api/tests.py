"""What a request says about the user's tests."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bugsieve.errors import InputError
from bugsieve.workspace.state import Workspace

if TYPE_CHECKING:
    from bugsieve.execution.project_tests import TestOptions


@dataclass(frozen=True)
class Tests:
    command: str = ""
    junit: tuple[str, ...] = ()
    failing: bool = False
    classpath: str = ""
    budget: float | None = None
    unconfined: bool = False

    @property
    def are_named(self) -> bool:
        return bool(self.command or self.junit or self.failing)


def require_trust(workspace: Workspace) -> None:
    if not workspace.is_trusted:
        raise InputError("tests do not run in an untrusted workspace")


def test_options(
    tests: Tests, root: Path, folder: Path, budget: float, workspace: Workspace
) -> "TestOptions":
    """`budget` serves if the request has none. A classpath from the settings is relative to the project."""
    from bugsieve.execution.project_tests import TestOptions
    from bugsieve.java.projects import read_classpath

    given, setting = tests.classpath, workspace.user_settings().classpath_of(root)
    if not (given or setting) or tests.command:
        classpath = None
    else:
        classpath = tuple(read_classpath(given, folder.resolve()) if given else read_classpath(setting, root))
    return TestOptions(
        root,
        folder.resolve(),
        tests.budget or budget,
        tests.command,
        tests.junit,
        classpath,
        not tests.unconfined,
        tests.failing,
    )
