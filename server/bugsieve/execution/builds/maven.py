"""Asks Maven how it compiles and tests modules, and has it run tests."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bugsieve.execution.builds.layout import MAVEN, Scope, program
from bugsieve.execution.builds.messages import failure_message
from bugsieve.execution.builds.model import Build, Compilation, TestTask
from bugsieve.execution.builds.options import compilation_from, takes_value
from bugsieve.execution.builds.surefire import read_task, recorder_option
from bugsieve.execution.scratch import Scratch

_SKIPPED_CHECKS = """animal.sniffer checkstyle cpd enforcer fmt forbiddenapis formatter impsort jacoco japicmp
    license maven.javadoc modernizer pmd rat sort spotbugs spotless.apply spotless.check spring-javaformat"""
"""These plug-ins judge or reformat the code, and do not change what the tests do."""
_GOAL = re.compile(r"\[INFO\] --- (\S+)")
_OPTION_START = re.compile(r" (?=-\S)")


def _command(top: Path, modules: Iterable[Path], scratch: Scratch) -> list[str]:
    command = [program("mvn", top, scratch.copy), "-B", "-Dstyle.color=never"]
    command += (f"-D{name}.skip=true" for name in _SKIPPED_CHECKS.split())
    listed = [Path(os.path.relpath(module, top)).as_posix() for module in modules]
    return [*command, "-am", "-pl", ",".join(listed)]


def _arguments(line: str) -> Iterator[str]:
    """Maven prints javac's options without quotes, though a path may hold spaces."""
    for option in _OPTION_START.split(line.removeprefix("[DEBUG]").strip()):
        name, _, value = option.partition(" ")
        yield from (name, value) if takes_value(name) else [option]


def _compilations(log: Iterator[str]) -> Iterator[Compilation]:
    goal = ""
    for line in log:
        if started := _GOAL.match(line):
            goal = started[1]
        elif line.startswith("[DEBUG] Command line options:") and "-d" in (
            arguments := list(_arguments(next(log, "")))
        ):
            yield compilation_from(arguments, goal.endswith(":testCompile"))


def describe(scope: Scope, scratch: Scratch, is_own_code: bool) -> Build:
    """Builds the modules and their tests. No test runs."""
    records = Path(tempfile.mkdtemp(dir=scratch.temporary))
    options = f"{recorder_option(records, records)} {scratch.environment.get('JAVA_TOOL_OPTIONS', '')}"
    log = records / "maven.log"
    command = [*_command(scope.top, scope.modules, scratch), "--fail-never", "-X", "-l", str(log), "test"]
    ran = scratch.run_build(command, scope.top, {"JAVA_TOOL_OPTIONS": options}, is_own_code)
    lines = log.read_text(errors="replace").splitlines() if log.exists() else ran.output.splitlines()
    tasks = [read_task(record, scratch.environment) for record in sorted(records.glob("*.fork"))]
    has_failed = ran.status != 0 or any(line.startswith("[INFO] BUILD FAILURE") for line in lines)
    error = (
        failure_message("\n".join(one for one in lines if not one.startswith("[DEBUG]")))
        if has_failed
        else ""
    )
    return Build(MAVEN, scope.top, scope.modules, list(_compilations(iter(lines))), tasks, error)


def test_command(build: Build, task: TestTask, classes: Sequence[str], scratch: Scratch) -> list[str]:
    """Without `classes`, it runs all the tests of the module."""
    command = [
        *_command(build.folder, [task.module], scratch),
        "--offline",
        "-Dmaven.test.failure.ignore=true",
    ]
    chosen = ",".join(f"{name.replace('.', '/')},{name.replace('.', '/')}$*" for name in classes)
    only = [f"-Dtest={chosen}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]
    return [*command, *(only if classes else ()), "test"]
