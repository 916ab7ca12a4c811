"""The classpath of a module's tests, from Maven or Gradle."""

import os
import re
import shutil
from pathlib import Path

from bugsieve.errors import InputError
from bugsieve.execution.scratch import Scratch

_PATIENCE = 1800
_ANSWER = "bugsieve.classpath"
_GRADLE_TASK = f"""allprojects {{
    pluginManager.withPlugin('java') {{
        def classpath = sourceSets.test.runtimeClasspath + sourceSets.main.compileClasspath
        def answer = file('{_ANSWER}')
        tasks.register('bugsieveClasspath') {{
            dependsOn classpath
            doLast {{ answer.setText(classpath.asPath, 'UTF-8') }}
        }}
    }}
}}
"""
_COMPLAINT = re.compile(
    r"^\[ERROR\] +(?!COMPILATION)(\S.*)|^(.*error: .*)|What went wrong:\s+(.*(?:\n> .*)?)", re.MULTILINE
)
_BESIDE = (
    ("junit-jupiter-api", "junit-jupiter-engine"),
    ("junit-platform-commons", "junit-platform-engine"),
    ("junit-platform-commons", "junit-platform-launcher"),
)


def _program(name: str, module: Path, scratch: Scratch) -> str:
    """The project's wrapper, if it has one."""
    folders = (folder for folder in (module, *module.parents) if folder.is_relative_to(scratch.copy))
    wrapper = shutil.which(f"{name}w", path=os.pathsep.join(map(str, folders)))
    if not (found := wrapper or shutil.which(name)):
        raise InputError(f"{name} is not on PATH; install it, or give the classpath")
    return found


def built_classpath(module: Path, scratch: Scratch) -> list[Path]:
    """Builds the module, which is a folder of the copy."""
    if (module / "pom.xml").is_file():
        tool, outputs = "Maven", [module / "target" / "test-classes", module / "target" / "classes"]
        folder = [
            one
            for one in (module, *module.parents)
            if (one / "pom.xml").is_file() and one.is_relative_to(scratch.copy)
        ][-1]
        command = [_program("mvn", module, scratch), "-B", "-q", "test-compile", "dependency:build-classpath"]
        command += [f"-Dmdep.outputFile={_ANSWER}", "-DoutputEncoding=UTF-8"]
        command += ["-am", "-pl", module.relative_to(folder).as_posix()] if folder != module else []
    else:
        tool, outputs, folder, script = "Gradle", [], module, scratch.folder / "classpath.gradle"
        script.write_text(_GRADLE_TASK)
        command = [
            _program("gradle", module, scratch),
            "--no-daemon",
            "-q",
            "-I",
            str(script),
            "bugsieveClasspath",
        ]
    ran = scratch.run_build(command, folder, _PATIENCE)
    if ran.status != 0 or not (module / _ANSWER).is_file():
        found = _COMPLAINT.search(ran.output)
        said = " ".join((found[found.lastindex or 0] if found else ran.output[-300:]).split())
        raise InputError(
            f"{tool} gave no classpath: {said.replace(str(scratch.copy), str(scratch.root))[:400]}"
        )
    return [
        *outputs,
        *map(Path, filter(None, (module / _ANSWER).read_text("utf-8").strip().split(os.pathsep))),
    ]


def with_launcher(classpath: list[Path]) -> list[Path]:
    """Maven adds JUnit 5's engine and launcher only when it runs tests. They lie beside the other jars."""
    for present, needed in _BESIDE:
        if not any(needed in entry.name for entry in classpath):
            beside = (
                Path(str(entry).replace(present, needed)) for entry in classpath if present in entry.name
            )
            classpath = [*classpath, *filter(Path.is_file, beside)]
    return classpath
