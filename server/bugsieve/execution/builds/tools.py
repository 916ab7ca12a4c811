"""The build tools behind one interface."""

import re
from collections.abc import Sequence

import msgspec

from bugsieve.execution.builds import gradle, maven
from bugsieve.execution.builds.layout import MAVEN, Scope, programs
from bugsieve.execution.builds.model import Build, TestTask
from bugsieve.execution.scratch import Scratch

_WRAPPER_FAILURE = re.compile(r"(?i)\.wrapper\.|(?:maven|gradle)-wrapper|Failed to fetch|WrapperMain")
"""A wrapper script cannot download its tool, or lacks its jar."""


def describe(scope: Scope, scratch: Scratch, is_own_code: bool) -> Build:
    """Builds the copy from nothing. The user's own code builds freely, and any other confined."""
    ask = maven.describe if scope.tool == MAVEN else gradle.describe
    scratch.remove_outputs()
    for program in programs(scope, scratch.copy):
        build = ask(program, scope, scratch, is_own_code)
        if build.compilations or not _WRAPPER_FAILURE.search(build.error):
            break
    return msgspec.structs.replace(build, error=scratch.as_users(build.error), program=program)


def test_command(build: Build, task: TestTask, classes: Sequence[str]) -> list[str]:
    return (maven.test_command if build.tool == MAVEN else gradle.test_command)(build, task, classes)
