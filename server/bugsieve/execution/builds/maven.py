"""Asks Maven how it compiles and tests modules, and has it run tests."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from bugsieve.execution.builds.layout import MAVEN, Scope
from bugsieve.execution.builds.messages import failure_message
from bugsieve.execution.builds.model import Build, Compilation, TestTask
from bugsieve.execution.builds.options import compilation_from, takes_value
from bugsieve.execution.builds.surefire import read_task, recorder_option
from bugsieve.execution.frameworks import with_launcher
from bugsieve.execution.scratch import Scratch

_SKIPPED_CHECKS = """animal.sniffer checkstyle cpd enforcer fmt forbiddenapis formatter impsort jacoco japicmp
    license maven.javadoc modernizer pmd rat sort spotbugs spotless.apply spotless.check spring-javaformat"""
"""These plug-ins judge or reformat the code, and do not change what the tests do."""
_GOAL = re.compile(r"\[INFO\] --- (\S+)")
_PARAMETER = re.compile(r"\[DEBUG\] +\([fs]\) (\w+) = (.*)")
_DEFAULT_INCLUDES = "**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"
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


def _unforked_task(lines: list[str], tests: Compilation) -> TestTask | None:
    """Where Surefire starts no JVM, its parameters in the log have to do."""
    values = {found[1]: found[2] for found in map(_PARAMETER.match, lines) if found}
    if values.get("forkCount") != "0" and values.get("forkMode") != "never":
        return None
    module, reports = Path(values["basedir"]), Path(values["reportsDirectory"])
    classpath, includes = with_launcher(tests.classpath), list(_DEFAULT_INCLUDES)
    return TestTask(module, "test", [tests.output], classpath, module, includes=includes, reports=reports)


def describe(program: str, scope: Scope, scratch: Scratch, is_own_code: bool) -> Build:
    """Builds the modules and their tests. No test runs."""
    records = Path(tempfile.mkdtemp(dir=scratch.temporary))
    options = f"{recorder_option(records, records)} {scratch.environment.get('JAVA_TOOL_OPTIONS', '')}"
    log = records / "maven.log"
    command = [*_command(program, scope.top, scope.modules), "--fail-never", "-X", "-l", str(log), "test"]
    ran = scratch.run_build(command, scope.top, {"JAVA_TOOL_OPTIONS": options}, is_own_code)
    lines = log.read_text(errors="replace").splitlines() if log.exists() else ran.output.splitlines()
    tasks = [read_task(record, scratch.environment) for record in sorted(records.glob("*.fork"))]
    build, forked = Build(MAVEN, scope.top, scope.modules, [], tasks), len(tasks)
    for goal, own in _goals(lines):
        if compilation := _compilation(goal, own):
            build.compilations.append(compilation)
        elif "surefire" in goal and build.compilations:
            tasks += filter(None, [_unforked_task(own, build.compilations[-1])])
    failures = [line for line in lines if line.startswith("[ERROR] Failed to execute goal")]
    is_only_stopped = len(tasks) > forked and all("surefire" in line for line in failures)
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
