"""Finds the compile errors that an edit adds to those that the code already has."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock, Timer

from bugsieve.errors import InputError
from bugsieve.java.jvm.javac import CompileError, Javac, Texts
from bugsieve.java.jvm.mutant_schemata import with_copies
from bugsieve.java.jvm.process import EndedError, Jvm, jdk
from bugsieve.java.parser import parts
from bugsieve.java.projects import class_folders, source_roots
from bugsieve.java.source import Initializer, Method, detach
from bugsieve.workspace.build_settings import declared_java_level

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

    def __init__(self, path: Path, classpath: Sequence[Path] = ()) -> None:
        self._path, self._classpath = path, classpath

    def _errors(self, method: Method, texts: Texts) -> list[CompileError]:
        roots = source_roots(self._path, method.source)
        javac = Javac([*class_folders(roots), *self._classpath], roots, level=declared_java_level(self._path))
        errors = javac.check(_warm.start(), texts, _PATIENCE)
        return [error._replace(message=_COPY.sub("", error.message)) for error in errors]

    def _messages(self, method: Method, texts: Texts) -> list[str]:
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

    def patch_error(self, method: Method, before: Texts, after: Texts) -> str:
        """The same for a patch that reaches beyond the method, given the texts of its files."""
        with _warm.lock, suppress(EndedError, InputError, OSError):
            return first_new_error(self._messages(method, before), self._messages(method, after))
        return ""


def checker_for(path: Path, classpath: Sequence[Path] = ()) -> Checker | None:
    """Returns None without a JDK."""
    return Checker(path, classpath) if jdk() else None
