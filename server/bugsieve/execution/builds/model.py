"""How a build compiles and tests a project. Paths into the project lead to its scratch copy."""

from pathlib import Path

import msgspec

JUNIT_4, JUNIT_5, TESTNG = "JUnit4", "JUnit5", "TestNG"


class Compilation(msgspec.Struct, eq=False):
    """One run of javac, such as that of a module's main code."""

    sources: list[Path]
    output: Path
    classpath: list[Path]
    """With the module path, since the fast path runs everything from the classpath."""
    options: list[str] = []
    encoding: str = ""
    lombok: Path | None = None
    has_processors: bool = False
    """True if annotation processors other than Lombok may generate code from these sources."""
    is_modular: bool = False


class TestTask(msgspec.Struct, eq=False):
    """One JVM in which the build runs tests of a module."""

    module: Path
    name: str
    """What the build calls it."""
    class_folders: list[Path]
    classpath: list[Path]
    folder: Path
    """The tests' working folder."""
    frameworks: list[str] = msgspec.field(default_factory=lambda: [JUNIT_4, JUNIT_5, TESTNG])
    """Those that it runs, if they are on the classpath."""
    jdk: Path | None = None
    jvm_options: list[str] = []
    properties: dict[str, str] = {}
    environment: dict[str, str] = {}
    includes: list[str] = []
    excludes: list[str] = []
    """Patterns for the paths of test classes. With no `includes`, any class may hold tests."""
    reports: Path | None = None


class Build(msgspec.Struct):
    tool: str
    """`Maven` or `Gradle`. It is empty where the user gave a classpath."""
    folder: Path
    """Where the tool runs."""
    modules: list[Path]
    """Those that it was asked to build."""
    compilations: list[Compilation]
    tasks: list[TestTask]
    error: str = ""
    """Why a part of it failed."""
    program: str = ""

    def compilation_of(self, source: Path) -> Compilation | None:
        holders = (one for one in reversed(self.compilations) if any(map(source.is_relative_to, one.sources)))
        return next(holders, None)

    def libraries(self) -> list[Path]:
        listed = (entry for one in self.compilations for entry in one.classpath)
        return list(dict.fromkeys([*listed, *(entry for task in self.tasks for entry in task.classpath)]))
