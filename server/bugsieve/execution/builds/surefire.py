"""Learns how Surefire runs a module's tests, from the JVM that it starts for them."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from bugsieve.errors import InputError
from bugsieve.execution.builds.model import JUNIT_4, JUNIT_5, TESTNG, TestTask
from bugsieve.execution.builds.options import jvm_options
from bugsieve.execution.builds.patterns import class_filter
from bugsieve.java.jvm.process import QUICK_START, jdk

_SOURCE = Path(__file__).with_name("Recorder.java")
_MAVENS_OWN_VARIABLE = re.compile(r"MAVEN_|JAVA_TOOL_OPTIONS$|(?:OLD)?PWD$|SHLVL$|_$")
_SUITE_ENTRY = re.compile(r"""<(class|package)\s+name\s*=\s*["']([^"']+)""")
_DEFAULT_INCLUDES, _DEFAULT_EXCLUDES = ("**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"), ("**/*$*",)

Fork = list[tuple[str, str]]
"""What the agent wrote down of one JVM."""


def recorder_option(folder: Path, records: Path) -> str:
    """Builds the agent in the folder, and returns the JVM option that makes it write to `records`."""
    javac = [str(Path(jdk() or "", "javac")), *(f"-J{option}" for option in QUICK_START), "-proc:none"]
    command = [*javac, "--release", "8", "-cp", str(folder), "-d", str(folder), str(_SOURCE)]
    if subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode:
        raise InputError("this JDK cannot compile for Java 8, which asking Maven needs")
    with ZipFile(jar := folder / "bugsieve-recorder.jar", "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Premain-Class: Recorder\n")
        for path in folder.glob("Recorder*.class"):
            archive.write(path, path.name)
    return f'"-javaagent:{jar}={records}"'


def _below(fields: Mapping[str, str], prefix: str) -> dict[str, str]:
    return {key.removeprefix(prefix): value for key, value in fields.items() if key.startswith(prefix)}


def _numbered(settings: Mapping[str, str], name: str) -> list[str]:
    listed = {int(key): value for key, value in _below(settings, name).items() if key.isdigit()}
    return [listed[number] for number in sorted(listed)]


def _frameworks(settings: Mapping[str, str], classpath: list[Path]) -> list[str]:
    provider = settings["providerConfiguration"].lower()
    if "testng" in provider:
        return [TESTNG, JUNIT_4] if settings.get("junit") == "true" else [TESTNG]
    if "platform" not in provider:
        return [JUNIT_4]
    engines = {"junit-vintage-engine": JUNIT_4, "testng-engine": TESTNG}
    return [JUNIT_5, *(one for jar, one in engines.items() if any(jar in path.name for path in classpath))]


def _suite_patterns(files: list[str]) -> Iterator[str]:
    """Yields the classes that TestNG's suite files name."""
    for file in files:
        with suppress(OSError):
            for kind, name in _SUITE_ENTRY.findall(Path(file).read_text(errors="replace")):
                path = name.replace(".", "/")
                yield path if kind == "class" else f"{path.removesuffix('/*')}/{'**/' * name.endswith('*')}*"


def _test_properties(settings: Mapping[str, str]) -> dict[str, str]:
    """Returns what Surefire hands to the test framework, as system properties."""
    lines = (line.partition("=") for line in settings.get("configurationParameters", "").splitlines())
    groups = {"included": settings.get("groups", ""), "excluded": settings.get("excludegroups", "")}
    return {key.strip(): value.strip() for key, _, value in lines if value} | {
        f"bugsieve.groups.{kind}": value for kind, value in groups.items() if value
    }


def read_fork(record: Path) -> Fork:
    words = record.read_text("utf-8").split("\0")
    return list(zip(words[::2], words[1::2], strict=False))


def was_started_in(fork: Fork, log: str) -> bool:
    """The last word of its command names a temporary file, and Maven logs that command."""
    return dict(fork)["command"].rpartition(" ")[2] in log


def class_patterns(parameters: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Returns the includes and the excludes, from the goal's parameters as Maven logs them."""
    includes, excludes = (
        [one for one in parameters.get(name, "")[1:-1].split(", ") if one]
        for name in ("includes", "excludes")
    )
    return includes or list(_DEFAULT_INCLUDES), excludes or list(_DEFAULT_EXCLUDES)


def task_of(pairs: Fork, parameters: Mapping[str, str], environment: Mapping[str, str]) -> TestTask:
    """`environment` is that of Maven. Only what the tests get beyond it is kept."""
    fields = dict(pairs)
    settings, properties = _below(fields, "surefire."), _below(fields, "property.")
    options, modules = jvm_options([value for key, value in pairs if key == "option"])
    provider = (Path(entry) for entry in _numbered(settings, "surefireClassPathUrl."))
    own = [Path(settings["testClassesDirectory"]), *modules, *map(Path, _numbered(settings, "classPathUrl."))]
    classpath = [*own, *(jar for jar in provider if os.path.join("org", "apache", "maven") not in str(jar))]
    suites, (includes, excludes) = _numbered(settings, "testSuiteXmlFiles"), class_patterns(parameters)
    is_included = class_filter(includes, excludes)
    includes += (name for name in _numbered(settings, "tc.") if not is_included(name))  # as by `includesFile`
    return TestTask(
        module=Path(properties.get("basedir") or fields["folder"]),
        name="test",
        class_folders=own[:1],
        classpath=list(dict.fromkeys(classpath)),
        folder=Path(fields["folder"]),
        frameworks=_frameworks(settings, classpath),
        jdk=Path(fields["jdk"]),
        jvm_options=[*(["-da"] if settings.get("enableAssertions") == "false" else []), *options],
        properties=properties | _test_properties(settings),
        environment={
            name: value
            for name, value in _below(fields, "environment.").items()
            if environment.get(name) != value and not _MAVENS_OWN_VARIABLE.match(name)
        },
        includes=list(_suite_patterns(suites)) or includes,
        excludes=[] if suites else excludes,
        reports=Path(settings["reportsDirectory"]),
    )
