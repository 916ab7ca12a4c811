"""The compiler's part of the `invalid` filter: the errors that an edit adds to those that the file has."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock, Timer

from bugsieve.errors import InputError
from bugsieve.java.jvm.mutant_schemata import with_copies
from bugsieve.java.jvm.process import CompileError, EndedError, Jvm, jdk
from bugsieve.java.parser import parts
from bugsieve.java.projects import class_folders, read_classpath, source_roots
from bugsieve.java.source import Method, detach
from bugsieve.workspace.decoding import to_text
from bugsieve.workspace.settings import project_root

_IDLE, _PATIENCE = 300.0, 30.0
"""Seconds: until an unused JVM ends, and until a compilation is given up."""
_SMALL_HEAP = (
    "-Xms24m",
    "-Xmn16m",
    "-XX:MinHeapFreeRatio=20",
    "-XX:MaxHeapFreeRatio=30",
    "-XX:SoftRefLRUPolicyMSPerMB=0",
)
_LONGEST_MESSAGE = 160
_COPY = re.compile(r"\$\d+(?=\()")


class _Warm:
    """The one JVM of this process's checks."""

    def __init__(self) -> None:
        self.lock = RLock()
        self._jvm: Jvm | None = None
        self._timer: Timer | None = None

    def start(self) -> Jvm:
        with self.lock:
            if self._jvm is None or not self._jvm.is_running:
                self._jvm = Jvm("-Xmx1g", "-Xss16m", *_SMALL_HEAP)
            if self._timer:
                self._timer.cancel()
            self._timer = Timer(_IDLE, self._jvm.close)
            self._timer.daemon = True
            self._timer.start()
            return self._jvm


_warm = _Warm()


def _head(text: bytes) -> tuple[str, ...]:
    """What the rest of the file depends on: all before the body, and a call of another constructor."""
    if (method := detach(text)) is None:
        return ()
    first = parts(method.body)[:1]
    delegates = (
        first
        and first[0].type == "explicit_constructor_invocation"
        and method.source.text(first[0]).startswith("this")
    )
    end = first[0].end_byte if delegates else method.body.start_byte
    return tuple(token.text for token in method.tokens if token.end <= end)


class Checker:
    """What cannot be resolved, such as a library, is an error of the original too, and so is not judged."""

    def __init__(self, path: Path, classpath: str) -> None:
        self._path, self._classpath = path, classpath

    def _errors(self, method: Method, text: str) -> list[CompileError]:
        roots = source_roots(self._path, method.source)
        classes = [*class_folders(roots), *read_classpath(self._classpath, project_root(self._path.parent))]
        paths = (os.pathsep.join(map(str, listed)) for listed in (classes, roots))
        errors = _warm.start().compile("check", *paths, self._path.name, text, seconds=_PATIENCE)
        return [error._replace(message=_COPY.sub("", error.message)) for error in errors]

    def __call__(self, method: Method, texts: Sequence[bytes]) -> list[str]:
        copies, head = with_copies(method, [method.data, *texts]), _head(method.data)
        with _warm.lock, suppress(EndedError, InputError, OSError):  # the other checks still stand
            (original, *own), others = copies.sort(self._errors(method, copies.text))
            known, found = others.union(original), []
            for text, messages in zip(texts, own, strict=True):
                if known.issuperset(messages) and _head(text) != head:  # only in its place can it be judged
                    messages = [e.message for e in self._errors(method, to_text(method.file_with(text)))]
                found.append(next((one[:_LONGEST_MESSAGE] for one in messages if one not in known), ""))
            return found
        return [""] * len(texts)


def checker_for(path: Path | None, classpath: str = "") -> Checker | None:
    """Nothing without a JDK."""
    return Checker(path or Path("Untitled.java"), classpath) if jdk() else None
