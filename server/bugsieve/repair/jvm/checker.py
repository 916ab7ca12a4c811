"""The compiler's part of the `invalid` filter: the errors that an edit adds to those that the file has."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import RLock, Timer

from bugsieve.errors import InputError
from bugsieve.java.projects import class_folders, source_roots
from bugsieve.java.source import Method
from bugsieve.repair.jvm.copies import with_copies
from bugsieve.repair.jvm.process import EndedError, Jvm, jdk

_IDLE, _PATIENCE = 300.0, 30.0
"""Seconds: until an unused JVM ends, and until a compilation is given up."""
_COPY = re.compile(r"\$\d+(?=\()|(?:java\.lang\.)?Void(?:\[\])+,?")


class _Warm:
    """The one JVM of this process's checks."""

    def __init__(self) -> None:
        self.lock = RLock()
        self._jvm: Jvm | None = None
        self._timer: Timer | None = None

    def start(self) -> Jvm:
        with self.lock:
            if self._jvm is None or not self._jvm.is_running:
                self._jvm = Jvm("-Xmx1g", "-Xms24m", "-Xss16m", "-XX:MaxHeapFreeRatio=50")
            if self._timer:
                self._timer.cancel()
            self._timer = Timer(_IDLE, self._jvm.close)
            self._timer.daemon = True
            self._timer.start()
            return self._jvm


_warm = cache(_Warm)


class Checker:
    """What cannot be resolved, such as a library, is an error of the original too, and so is not judged."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __call__(self, method: Method, texts: Sequence[bytes]) -> list[str]:
        copies, roots = with_copies(method, [method.data, *texts]), source_roots(self._path, method.source)
        paths = (os.pathsep.join(map(str, listed)) for listed in (class_folders(roots), roots))
        with (
            _warm().lock,
            suppress(EndedError, InputError, OSError),
        ):  # without a compiler the other checks stand
            errors = _warm().start().compile("check", *paths, self._path.name, copies.text, seconds=_PATIENCE)
            (original, *own), others = copies.sort(
                [e._replace(message=_COPY.sub("", e.message)) for e in errors]
            )
            known = others.union(original)
            return [next((message for message in listed if message not in known), "") for listed in own]
        return [""] * len(texts)


def checker_for(path: Path | None) -> Checker | None:
    """Nothing without a JDK."""
    return Checker(path or Path("Untitled.java")) if jdk() else None
