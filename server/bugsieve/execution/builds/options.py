"""Takes from a build's options for javac and for the JVM those that the fast path can follow."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from bugsieve.execution.builds.model import Compilation

_WITH_VALUE = frozenset(
    """-d -s -h -classpath -cp --class-path -sourcepath --source-path --module-path -p --patch-module
    -encoding -processorpath --processor-path --processor-module-path -processor -source --source -target
    --target --release --add-exports --add-opens --add-reads --add-modules --module-version
    -bootclasspath""".split()
)
_CLASSPATHS = ("-classpath", "-cp", "--class-path", "--module-path", "-p", "--patch-module")
_PROCESSOR_PATHS = ("-processorpath", "--processor-path", "--processor-module-path")
_LEVELS = ("-source", "--source", "-target", "--target", "--release")
_KEPT_FLAG = re.compile(r"--enable-preview$|-parameters$|-Werror$|-Xlint|-nowarn$")
_IN_JDK = re.compile(r"(?:java|jdk)\.")
_DROPPED_FROM_JVM = re.compile(
    r"-XX:\+Use\w+GC$|-Xms|-agentlib:jdwp|-Xrunjdwp|-javaagent:.*(?:jacoco|bugsieve-recorder)"
    r"|-Djdk\.module\.|-Dorg\.gradle\.internal\.worker"
)
_PROCESSOR_SERVICE = "META-INF/services/javax.annotation.processing.Processor"


def _pairs(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if equals and name in _WITH_VALUE:
            yield name, value
        else:
            yield word, next(words, "") if word in _WITH_VALUE else ""


def takes_value(option: str) -> bool:
    return option in _WITH_VALUE


def _entries(pairs: Sequence[tuple[str, str]], names: Sequence[str]) -> list[Path]:
    values = (
        value.partition("=")[2] if name == "--patch-module" else value
        for name, value in pairs
        if name in names
    )
    return list(dict.fromkeys(Path(one) for value in values for one in value.split(os.pathsep) if one))


def _for_classpath(name: str, value: str) -> list[str]:
    """Returns an option about the JDK's modules as code outside any module needs it."""
    if name == "--add-modules":
        return [f"{name}={module}" for module in value.split(",") if _IN_JDK.match(module)]
    is_kept = name in ("--add-exports", "--add-opens") and _IN_JDK.match(value)
    return [f"{name}={value.partition('=')[0]}=ALL-UNNAMED"] if is_kept else []


def _is_processor(entry: Path) -> bool:
    with suppress(OSError, BadZipFile), ZipFile(entry) as jar:
        return _PROCESSOR_SERVICE in jar.NameToInfo
    return (entry / _PROCESSOR_SERVICE).is_file()


def lombok_among(entries: Sequence[Path]) -> Path | None:
    return next((one for one in entries if re.fullmatch(r"lombok(?:-\d.*|-edge.*)?\.jar", one.name)), None)


def compilation_from(arguments: Sequence[str], is_test: bool) -> Compilation:
    """`arguments` are javac's, with the source roots as the source path."""
    pairs = list(_pairs(arguments))
    values, classpath, options = dict(pairs), _entries(pairs, _CLASSPATHS), list[str]()
    for name, value in pairs:
        if name in _LEVELS:
            options += name, value
        elif name != "--add-opens":
            options += [name] if _KEPT_FLAG.match(name) else _for_classpath(name, value)
    sources, output = _entries(pairs, ("-sourcepath", "--source-path")), Path(values["-d"])
    path = [] if "-proc:none" in values else _entries(pairs, _PROCESSOR_PATHS) or classpath
    lombok, generated = lombok_among(path), _entries(pairs, ["-s"])
    may_generate = not is_test or any(any(folder.rglob("*.java")) for folder in generated)
    return Compilation(
        sources,
        output,
        [output, *(entry for entry in classpath if entry != output and entry not in sources)],
        options,
        values.get("-encoding", ""),
        lombok,
        may_generate and any(_is_processor(entry) for entry in path if entry != lombok),
        any((root / "module-info.java").is_file() for root in sources),
    )


def jvm_options(arguments: Sequence[str]) -> tuple[list[str], list[Path]]:
    """Returns the options for the tests' JVM, and what its module path adds to the classpath."""
    pairs, options = list(_pairs(arguments)), []
    for name, value in pairs:
        if takes_value(name):
            options += _for_classpath(name, value)
        elif name.startswith("-") and not _DROPPED_FROM_JVM.match(name):
            options.append(name)
    return options, [*_entries(pairs, ["--patch-module"]), *_entries(pairs, ("--module-path", "-p"))]
