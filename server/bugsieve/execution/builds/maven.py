"""Asks Maven how it compiles and tests modules, and has it run tests."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from bugsieve.execution.builds.layout import MAVEN, Scope
from bugsieve.execution.builds.messages import failure_message
from bugsieve.execution.builds.model import Build, Compilation, TestTask
from bugsieve.execution.builds.options import compilation_from, takes_value
from bugsieve.execution.builds.surefire import (
    class_patterns,
    read_fork,
    recorder_option,
    task_of,
    was_started_in,
)
from bugsieve.execution.frameworks import with_launcher
from bugsieve.execution.scratch import Scratch

_SKIPPED_CHECKS = """animal.sniffer checkstyle cpd enforcer fmt forbiddenapis formatter impsort jacoco japicmp
    license maven.javadoc modernizer pmd rat sort spotbugs spotless.apply spotless.check spring-javaformat"""
"""These plug-ins judge or reformat the code, and do not change what the tests do."""
_GOAL = re.compile(r"\[INFO\] --- (\S+)")
_PARAMETER = re.compile(r"\[DEBUG\] +\([fs]\) (\w+) = (.*)")
_OPTION_START = re.compile(r" (?=-\S)")


def _command(program: str, top: Path, modules: Iterable[Path]) -> list[str]:
    command = [program, "-B", "-Dstyle.color=never"]
    command += (f"-D{name}.skip=true" for name in _SKIPPED_CHECKS.split())
    listed = [Path(os.path.relpath(module, top)).as_posix() for module in modules]
    return [*command, "-am", "-pl", ",".join(listed)]


def _arguments(line: str) -> Iterator[str]:
    """Maven prints javac's options without quotes, though a path may hold spaces."""
    for option in _OPTION_START.split(line.removeprefix("[DEBUG]").strip()):
        name, _, value = option.partition(" ")
        yield from (name, value) if takes_value(name) else [option]


def _goals(log: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """Yields each goal that ran, with its lines."""
    goal, lines = "", list[str]()
    for line in log:
        if started := _GOAL.match(line):
            yield goal, lines
            goal, lines = started[1], []
        lines.append(line)
    yield goal, lines


def _compilation(goal: str, lines: list[str]) -> Compilation | None:
    listed = (later for line, later in pairwise(lines) if line.startswith("[DEBUG] Command line options:"))
    arguments = list(_arguments(next(listed, "")))
    return compilation_from(arguments, goal.endswith(":testCompile")) if "-d" in arguments else None


def _unforked_task(parameters: Mapping[str, str], tests: Compilation) -> TestTask:
    """Where Surefire starts no JVM, its parameters have to do."""
    module, (includes, excludes) = Path(parameters["basedir"]), class_patterns(parameters)
    task = TestTask(module, "test", [tests.output], with_launcher(tests.classpath), module)
    task.includes, task.excludes, task.reports = includes, excludes, Path(parameters["reportsDirectory"])
    return task


def describe(program: str, scope: Scope, scratch: Scratch, is_own_code: bool) -> Build:
    """Builds the modules and their tests. No test runs."""
    records = Path(tempfile.mkdtemp(dir=scratch.temporary))
    options = f"{recorder_option(records, records)} {scratch.environment.get('JAVA_TOOL_OPTIONS', '')}"
    log = records / "maven.log"
    command = [*_command(program, scope.top, scope.modules), "--fail-never", "-X", "-l", str(log), "test"]
    ran = scratch.run_build(command, scope.top, {"JAVA_TOOL_OPTIONS": options}, is_own_code)
    lines = log.read_text(errors="replace").splitlines() if log.exists() else ran.output.splitlines()
    forks = list(map(read_fork, sorted(records.glob("*.fork"))))
    build, is_stopped = Build(MAVEN, scope.top, scope.modules, [], []), False
    for goal, own in _goals(lines):
        if compilation := _compilation(goal, own):
            build.compilations.append(compilation)
        elif "surefire" in goal:
            parameters = {found[1]: found[2] for found in map(_PARAMETER.match, own) if found}
            commands = "\n".join(line for line in own if "Forking command line" in line)
            is_unforked = parameters.get("forkCount") == "0" or parameters.get("forkMode") == "never"
            # It may start a JVM for each class, all alike.
            if fork := next((one for one in forks if was_started_in(one, commands)), None):
                build.tasks.append(task_of(fork, parameters, scratch.environment))
            elif is_unforked and build.compilations:
                build.tasks.append(_unforked_task(parameters, build.compilations[-1]))
                is_stopped = True
    failures = [line for line in lines if line.startswith("[ERROR] Failed to execute goal")]
    is_only_stopped = is_stopped and all("surefire" in line for line in failures)
    if ran.status != 0 or ("[INFO] BUILD FAILURE" in lines and not is_only_stopped):
        build.error = failure_message("\n".join(line for line in lines if not line.startswith("[DEBUG]")))
    return build


def test_command(build: Build, task: TestTask, classes: Sequence[str]) -> list[str]:
    """Without `classes`, it runs all the tests of the module."""
    command = [
        *_command(build.program, build.folder, [task.module]),
        "--offline",
        "-Dmaven.test.failure.ignore=true",
    ]
    chosen = ",".join(f"{name.replace('.', '/')},{name.replace('.', '/')}$*" for name in classes)
    only = [f"-Dtest={chosen}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]
    return [*command, *(only if classes else ()), "test"]
