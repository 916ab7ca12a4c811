"""Compiles a project's files as its build does, in a warm JVM. That is confined, since Lombok may run."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

import msgspec

from bugsieve.errors import FastPathError
from bugsieve.execution.builds.model import Build, Compilation
from bugsieve.execution.scratch import Scratch
from bugsieve.java.jvm.javac import Classes, Compiled, CompileError, Javac, Texts
from bugsieve.java.jvm.process import SOURCES, EndedError, Jvm, tools_of
from bugsieve.workspace.folders import cache_folder, write_whole

_SECONDS = 600.0
_JVM_OPTIONS = "-Xmx1g", "-Xss16m"
_LEVEL_OPTIONS = ("-source", "--source", "-target", "--target", "--release")


def _without_level(options: Sequence[str]) -> list[str]:
    return [
        one
        for before, one in zip(["", *options], options, strict=False)
        if not {before, one} & {*_LEVEL_OPTIONS}
    ]


class Compiler:
    def __init__(self, build: Build, scratch: Scratch) -> None:
        self._build, self._scratch = build, scratch
        self.tools = next(filter(None, (task.jdk and tools_of(task.jdk) for task in build.tasks)), None)
        """The programs of the build's JDK. With None, the user's own JDK serves."""
        self._jvm: Jvm | None = None

    def start(self) -> Jvm:
        if not (self._jvm and self._jvm.is_running):
            self._jvm = self._scratch.start_jvm(_JVM_OPTIONS, self._scratch.temporary, self.tools)
        return self._jvm

    def _compilations(self, texts: Texts) -> list[Compilation]:
        holders = {self._build.compilation_of(self._scratch.inside(path)) for path in texts}
        return [one for one in self._build.compilations if one in holders] or self._build.compilations[-1:]

    def _javac(self, texts: Texts) -> Javac:
        compilations = self._compilations(texts)
        classpath = dict.fromkeys(entry for one in compilations for entry in one.classpath)
        uses_lombok = any(b"lombok" in text for text in texts.values())
        lombok = next(filter(None, (one.lombok for one in compilations)), None) if uses_lombok else None
        options = compilations[-1].options if compilations else []
        return Javac([*classpath, self.start().classes], options=options, lombok=lombok)

    def compile(self, texts: Texts, is_strict: bool = False) -> Compiled:
        """Only if it `is_strict` do warnings count where the build says so."""
        javac = self._javac(texts)
        if not (is_strict and "-Werror" in javac.options):
            lenient = [one for one in javac.options if one != "-Werror" and not one.startswith("-Xlint")]
            javac = javac._replace(options=[*lenient, "-nowarn"])
        try:
            return javac.compile(self.start(), texts, _SECONDS)
        except EndedError as error:  # odd code can crash the compiler
            return Compiled([CompileError(0, 0, str(error))], {})

    def strict_errors(self, texts: Texts, level: int | None) -> list[str]:
        """Returns what the build would refuse, and what that version of Java lacks."""
        javac = self._javac(texts)
        if level and not any(one.startswith(("--release", "--add-", "--enable-")) for one in javac.options):
            javac = javac._replace(options=_without_level(javac.options), level=level)
        elif "-Werror" not in javac.options:
            return []
        return [error.message for error in javac.check(self.start(), texts, _SECONDS)]

    def adapters(self, frameworks: Sequence[str], classpath: Sequence[Path]) -> Classes:
        """Returns the classes that call these test frameworks. They are kept for each version of them."""
        texts = {path: path.read_bytes() for path in (SOURCES / f"{name}.java" for name in frameworks)}
        jars = [(one.name, one.stat().st_size) for one in classpath if one.is_file()]
        key = sha1(repr([texts, jars, self.start().classes.name]).encode(errors="replace")).hexdigest()
        path = cache_folder() / "adapters-1" / key
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.msgpack.decode(path.read_bytes(), type=Classes)
        javac = Javac([*classpath, self.start().classes], options=["-source", "11", "-target", "11"])
        errors, classes = javac.compile(self.start(), texts, _SECONDS)
        if errors:
            raise FastPathError(f"this version of the test framework cannot be used: {errors[0].message}")
        with suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            write_whole(path, msgspec.msgpack.encode(classes))
        return classes

    def close(self) -> None:
        if self._jvm:
            self._jvm.close()
