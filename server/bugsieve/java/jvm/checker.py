"""Finds the compile errors that an edit adds to those that the code already has."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock, Timer

from bugsieve.errors import InputError
from bugsieve.java.jvm.mutant_schemata import with_copies
from bugsieve.java.jvm.process import CompileError, EndedError, Jvm, jdk
from bugsieve.java.parser import parts
from bugsieve.java.projects import class_folders, read_classpath, source_roots
from bugsieve.java.source import Initializer, Method, detach
from bugsieve.workspace.build_settings import declared_java_level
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


class _WarmJvm:
    """The one JVM that all checks of this process share."""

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


_warm = _WarmJvm()


def _head(text: bytes) -> tuple[str, ...]:
    """Returns the tokens that other code depends on: all before the body, and a call of `this(…)`."""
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


def first_new_error(before: Iterable[str], after: Iterable[str]) -> str:
    known = set(before)
    return next((message[:_LONGEST_MESSAGE] for message in after if message not in known), "")


class Checker:
    """What cannot be resolved, such as a library, is an error of the original too, and so is not judged."""

    def __init__(self, path: Path, classpath: str = "") -> None:
        self._path, self._classpath = path, classpath

    def _errors(self, method: Method, texts: Mapping[Path, bytes]) -> list[CompileError]:
        roots = source_roots(self._path, method.source)
        classes = [*class_folders(roots), *read_classpath(self._classpath, project_root(self._path.parent))]
        paths = (os.pathsep.join(map(str, listed)) for listed in (classes, roots))
        request = f"check {declared_java_level(self._path) or ''}".strip()
        errors = _warm.start().compile(request, *paths, *source_fields(texts), seconds=_PATIENCE)
        return [error._replace(message=_COPY.sub("", error.message)) for error in errors]

    def _messages(self, method: Method, texts: Mapping[Path, bytes]) -> list[str]:
        return [error.message for error in self._errors(method, texts)]

    def method_errors(self, method: Method, texts: Sequence[bytes]) -> list[str]:
        """Returns for each new text of the method the first error that it adds, or an empty string."""
        if isinstance(method, Initializer):  # a class cannot hold copies of one
            before = {self._path: method.source.data}
            return [self.patch_error(method, before, {self._path: method.file_with(one)}) for one in texts]
        schema, head = with_copies(method, [method.data, *texts]), _head(method.data)
        with _warm.lock, suppress(EndedError, InputError, OSError):  # the other checks still stand
            (original, *own), others = schema.sort(self._errors(method, {self._path: schema.data}))
            known, found = others.union(original), []
            for text, messages in zip(texts, own, strict=True):
                if known.issuperset(messages) and _head(text) != head:  # only in its place can it be judged
                    messages = self._messages(method, {self._path: method.file_with(text)})
                found.append(first_new_error(known, messages))
            return found
        return [""] * len(texts)

    def patch_error(self, method: Method, before: Mapping[Path, bytes], after: Mapping[Path, bytes]) -> str:
        """The same for a patch that reaches beyond the method, given the texts of its files."""
        with _warm.lock, suppress(EndedError, InputError, OSError):
            return first_new_error(self._messages(method, before), self._messages(method, after))
        return ""


def checker_for(path: Path, classpath: str = "") -> Checker | None:
    """Returns None without a JDK."""
    return Checker(path, classpath) if jdk() else None


def source_fields(texts: Mapping[Path, bytes]) -> list[str]:
    """Returns the files as the helper's requests take them."""
    return [
        field
        for path, data in texts.items()
        for field in (str(path), data.decode("utf-8-sig", errors="replace"))
    ]
