"""Asks Gradle how it compiles and tests modules, and has it run tests."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from bugsieve.execution.builds.layout import GRADLE, Scope
from bugsieve.execution.builds.messages import failure_message
from bugsieve.execution.builds.model import JUNIT_4, JUNIT_5, TESTNG, Build, TestTask
from bugsieve.execution.builds.options import compilation_from, jvm_options
from bugsieve.execution.scratch import Scratch

_SCRIPT = Path(__file__).with_name("describe.gradle")
_PLAIN = ("--console=plain", "-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.vfs.watch=false")


class _Compilation(msgspec.Struct):
    name: str
    arguments: list[str]


class _Task(msgspec.Struct, rename="camel"):
    module: str
    name: str
    folder: str
    class_folders: list[str]
    classpath: list[str]
    framework: str
    jdk: str | None
    arguments: list[str]
    environment: dict[str, str]
    includes: list[str]
    excludes: list[str]
    included_names: list[str]
    excluded_names: list[str]
    included_groups: str
    excluded_groups: str
    reports: str


class _Record(msgspec.Struct):
    compilations: list[_Compilation]
    task: _Task


def _frameworks(task: _Task) -> list[str]:
    if "Platform" not in task.framework:
        return [TESTNG if "TestNG" in task.framework else JUNIT_4]
    engines = {"junit-vintage-engine": JUNIT_4, "testng-engine": TESTNG}
    return [JUNIT_5, *(one for jar, one in engines.items() if any(jar in path for path in task.classpath))]


def _name_pattern(name: str) -> str:
    """A pattern of Gradle's `filter` names classes with dots, and its star crosses packages."""
    body = ".*".join(re.escape(part.replace(".", "/")) for part in name.split("*"))
    return f"%regex[(?:.*/)?{body}(?:/.*|\\.class)]"


def _task(task: _Task) -> TestTask:
    groups = {"included": task.included_groups, "excluded": task.excluded_groups}
    return TestTask(
        module=Path(task.module),
        name=task.name,
        class_folders=list(map(Path, task.class_folders)),
        classpath=list(map(Path, dict.fromkeys(task.classpath))),
        folder=Path(task.folder),
        frameworks=_frameworks(task),
        jdk=Path(task.jdk) if task.jdk else None,
        jvm_options=jvm_options(task.arguments)[0],
        properties={f"bugsieve.groups.{kind}": value for kind, value in groups.items() if value},
        environment=task.environment,
        includes=task.includes or list(map(_name_pattern, task.included_names)),
        excludes=[*task.excludes, *map(_name_pattern, task.excluded_names)],
        reports=Path(task.reports),
    )


def describe(program: str, scope: Scope, scratch: Scratch, is_own_code: bool) -> Build:
    """Builds the modules and their tests. No test runs."""
    records = Path(tempfile.mkdtemp(dir=scratch.temporary))
    (records / "modules").write_text("\n".join(map(str, scope.modules)), "utf-8")
    command = [program, *_PLAIN, "--no-daemon", "--no-parallel", "--continue"]
    command += "-q", "-I", str(_SCRIPT), f"-Dbugsieve.records={records}", ":bugsieveDescribe"
    ran = scratch.run_build(command, scope.top, {}, is_own_code)
    found = [msgspec.json.decode(path.read_bytes(), type=_Record) for path in sorted(records.glob("*.json"))]
    compilations = [
        compilation_from(one.arguments, "Test" in one.name)
        for last in found[-1:]
        for one in last.compilations
    ]
    error = failure_message(ran.output) if ran.status != 0 else ""
    return Build(GRADLE, scope.top, scope.modules, compilations, [_task(one.task) for one in found], error)


def test_command(build: Build, task: TestTask, classes: Sequence[str]) -> list[str]:
    """Without `classes`, it runs all the tests of the module."""
    command = [build.program, *_PLAIN, "--offline", "--no-build-cache", task.name]
    return [*command, *(word for name in classes for word in ("--tests", name))]
