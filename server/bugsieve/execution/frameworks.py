"""Which test frameworks a classpath can run."""

import re
from collections.abc import Sequence
from pathlib import Path

from bugsieve.errors import FastPathError
from bugsieve.execution.builds.model import JUNIT_4, JUNIT_5, TESTNG, TestTask
from bugsieve.execution.classpath import class_bytes

_LAUNCHER, _ENGINE = "org.junit.platform.launcher.Launcher", "org.junit.jupiter.engine.JupiterTestEngine"
_MARKERS = {JUNIT_4: "org.junit.runner.Request", JUNIT_5: _LAUNCHER, TESTNG: "org.testng.TestNG"}
_PACKAGES = {
    JUNIT_5: ("org.junit.jupiter.api.Test", "org.junit.jupiter.params.", "spock.lang.", "net.jqwik."),
    TESTNG: ("org.testng.annotations.",),
}
_SIBLING_JARS = (
    ("junit-jupiter-api", "junit-jupiter-engine"),
    ("junit-platform-commons", "junit-platform-engine"),
    ("junit-platform-commons", "junit-platform-launcher"),
)
_GRADLE_HASH = re.compile(r"[0-9a-f]{30,40}")


def _siblings(jar: Path, present: str, needed: str) -> list[Path]:
    """Gradle's cache keeps each jar in a folder that is named after its checksum."""
    beside = Path(str(jar).replace(present, needed))
    if _GRADLE_HASH.fullmatch(jar.parent.name):
        return sorted(beside.parents[1].glob(f"*/{beside.name}"))
    return [beside] if beside.is_file() else []


def with_launcher(classpath: list[Path]) -> list[Path]:
    """Adds JUnit 5's engine and launcher from beside its other jars. A given classpath often lacks them."""
    for present, needed in _SIBLING_JARS:
        if not any(needed in entry.name for entry in classpath):
            holders = [entry for entry in classpath if present in entry.name]
            classpath = [*classpath, *(jar for one in holders for jar in _siblings(one, present, needed))]
    return classpath


def _has(classpath: Sequence[Path], name: str) -> bool:
    likeliest = sorted(classpath, key=lambda entry: not re.search("junit|testng", entry.name))
    return class_bytes(likeliest, name) is not None


def available_frameworks(task: TestTask) -> list[str]:
    found = [name for name in task.frameworks if _has(task.classpath, _MARKERS[name])]
    if JUNIT_5 in found and len(task.frameworks) == len(_MARKERS) and not _has(task.classpath, _ENGINE):
        found.remove(JUNIT_5)
    return found


def lacking_framework(types: frozenset[str], available: Sequence[str]) -> str:
    """Returns the framework that a test class with these types needs, if it is not available."""
    for name, packages in _PACKAGES.items():
        if name not in available and any(one.startswith(packages) for one in types):
            return name
    return ""


def require_framework(task: TestTask, types: frozenset[str], available: Sequence[str]) -> None:
    if lacking_framework(types, available) == JUNIT_5:
        jar = "junit-jupiter-engine" if _has(task.classpath, _LAUNCHER) else "junit-platform-launcher"
        raise FastPathError(f"{jar} is not on the classpath; add it to the tests' dependencies")
    if not available:
        raise FastPathError("no test was found: neither JUnit 4 nor JUnit 5 nor TestNG is on the classpath")
