"""Compiles sources in the helper's JVM."""

import os
from base64 import b64decode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bugsieve.java.jvm.process import Jvm

Texts = Mapping[Path, bytes]
"""The UTF-8 text of source files."""
Classes = dict[str, bytes]
"""Class files, by their binary names."""


class CompileError(NamedTuple):
    source: int
    """Its place among the texts, or -1."""
    line: int
    message: str


class Compiled(NamedTuple):
    errors: list[CompileError]
    classes: Classes


class Javac(NamedTuple):
    classpath: Sequence[Path] = ()
    sourcepath: Sequence[Path] = ()
    options: Sequence[str] = ()
    level: int | None = None
    """The Java version to compile for, as far as the JDK can. The options must then name none."""
    lombok: Path | None = None

    def _ask(self, request: str, jvm: Jvm, texts: Texts, seconds: float) -> Compiled:
        paths = (os.pathsep.join(map(str, listed)) for listed in (self.classpath, self.sourcepath))
        settings = *paths, "\n".join(self.options), self.level or 0, self.lombok or ""
        sources = (
            field for path, data in texts.items() for field in (path, data.decode("utf-8-sig", "replace"))
        )
        compiled = Compiled([], {})
        for answer in jvm.ask(request, *settings, *sources, seconds=seconds):
            match answer.split(" ", 3):
                case ["class", name, code]:
                    compiled.classes[name] = b64decode(code)
                case [_, source, line, message]:
                    compiled.errors.append(CompileError(int(source), int(line), " ".join(message.split())))
        return compiled

    def compile(self, jvm: Jvm, texts: Texts, seconds: float) -> Compiled:
        return self._ask("compile", jvm, texts, seconds)

    def check(self, jvm: Jvm, texts: Texts, seconds: float) -> list[CompileError]:
        """It is quicker than `compile`, and makes no classes."""
        return self._ask("check", jvm, texts, seconds).errors
