"""The classpath of a module's tests, from Maven or Gradle."""

import os
import re
import shutil
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.execution.scratch import Scratch

_BUILD_TIMEOUT_SECONDS = 1800
_CLASSPATH_FILE = "bugsieve.classpath"
_GRADLE_TASK = f"""allprojects {{
    pluginManager.withPlugin('java') {{
        def classpath = sourceSets.test.runtimeClasspath + sourceSets.main.compileClasspath
        def answer = file('{_CLASSPATH_FILE}')
        tasks.register('bugsieveClasspath') {{
            dependsOn classpath
            doLast {{ answer.setText(classpath.asPath, 'UTF-8') }}
        }}
    }}
}}
"""
_BUILD_ERROR = re.compile(
    r"^\[ERROR\] +(?!COMPILATION)(\S.*)|^(.*error: .*)|What went wrong:\s+(.*(?:\n> .*)?)", re.MULTILINE
)
_SIBLING_JARS = (
    ("junit-jupiter-api", "junit-jupiter-engine"),
    ("junit-platform-commons", "junit-platform-engine"),
    ("junit-platform-commons", "junit-platform-launcher"),
)


def _build_tool(name: str, module: Path, scratch: Scratch) -> str:
    """Returns the project's wrapper script for a build tool, or else the tool on PATH."""
    folders = (folder for folder in (module, *module.parents) if folder.is_relative_to(scratch.copy))
    wrapper = shutil.which(f"{name}w", path=os.pathsep.join(map(str, folders)))
    if not (found := wrapper or shutil.which(name)):
        raise InputError(f"{name} is not on PATH; install it, or give the classpath")
    return found


def built_classpath(module: Path, scratch: Scratch) -> list[Path]:
    """Builds the module, which is a folder of the scratch copy, and returns its tests' classpath."""
    if (module / "pom.xml").is_file():
        tool, outputs = "Maven", [module / "target" / "test-classes", module / "target" / "classes"]
        folder = [
            one
            for one in (module, *module.parents)
            if (one / "pom.xml").is_file() and one.is_relative_to(scratch.copy)
        ][-1]
        command = [
            _build_tool("mvn", module, scratch),
            "-B",
            "-q",
            "test-compile",
            "dependency:build-classpath",
        ]
        command += [f"-Dmdep.outputFile={_CLASSPATH_FILE}", "-DoutputEncoding=UTF-8"]
        command += ["-am", "-pl", module.relative_to(folder).as_posix()] if folder != module else []
    else:
        tool, outputs, folder, script = "Gradle", [], module, scratch.folder / "classpath.gradle"
        script.write_text(_GRADLE_TASK)
        command = [
            _build_tool("gradle", module, scratch),
            "--no-daemon",
            "-q",
            "-I",
            str(script),
            "bugsieveClasspath",
        ]
    ran = scratch.run_build(command, folder, _BUILD_TIMEOUT_SECONDS)
    if ran.status != 0 or not (module / _CLASSPATH_FILE).is_file():
        found = _BUILD_ERROR.search(ran.output)
        message = " ".join((found[found.lastindex or 0] if found else ran.output[-300:]).split())
        raise InputError(
            f"{tool} gave no classpath: {message.replace(str(scratch.copy), str(scratch.root))[:400]}"
        )
    return [
        *outputs,
        *map(Path, filter(None, (module / _CLASSPATH_FILE).read_text("utf-8").strip().split(os.pathsep))),
    ]


def with_launcher(classpath: list[Path]) -> list[Path]:
    """Adds JUnit 5's engine and launcher from beside its other jars. Maven adds them only to run tests."""
    for present, needed in _SIBLING_JARS:
        if not any(needed in entry.name for entry in classpath):
            siblings = (
                Path(str(entry).replace(present, needed)) for entry in classpath if present in entry.name
            )
            classpath = [*classpath, *filter(Path.is_file, siblings)]
    return classpath
