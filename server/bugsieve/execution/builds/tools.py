"""The build tools behind one interface."""

from collections.abc import Sequence

import msgspec

from bugsieve.execution.builds import gradle, maven
from bugsieve.execution.builds.layout import MAVEN, Scope
from bugsieve.execution.builds.model import Build, TestTask
from bugsieve.execution.scratch import Scratch


def describe(scope: Scope, scratch: Scratch, is_own_code: bool) -> Build:
    """Builds the copy from nothing. The user's own code builds freely, and any other confined."""
    scratch.remove_outputs()
    build = (maven.describe if scope.tool == MAVEN else gradle.describe)(scope, scratch, is_own_code)
    return msgspec.structs.replace(build, error=scratch.as_users(build.error))


def test_command(build: Build, task: TestTask, classes: Sequence[str], scratch: Scratch) -> list[str]:
    return (maven.test_command if build.tool == MAVEN else gradle.test_command)(build, task, classes, scratch)
