"""The `invalid` filter: rejects an edit that brings in a compile error, where the file alone shows that."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from bugsieve.java.scope import Declared, Scope
from bugsieve.java.source import Method, detach
from bugsieve.repair.filters.flaws.names import name_flaws
from bugsieve.repair.filters.flaws.statements import statement_flaws
from bugsieve.repair.filters.flaws.types import type_flaws


class _DetachedScope(Scope):
    """The scope of a method parsed on its own, which is quick. Other names resolve in the original file."""

    def __init__(self, method: Method, file_scope: Scope) -> None:
        super().__init__(method)
        self._file_scope = file_scope
        self.may_inherit = file_scope.may_inherit
        self.imports = file_scope.imports

    def variable(self, name: str, offset: int) -> Declared | None:
        return super().variable(name, offset) or self._file_scope.variable(
            name, self._file_scope.method.start
        )

    def field(self, name: str) -> Declared | None:
        return self._file_scope.field(name)

    def methods(self, name: str) -> list[Declared]:
        return self._file_scope.methods(name)


class Validity:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._file_scope = Scope(method)

    def _flaws(self, method: Method) -> Iterator[str]:
        scope = _DetachedScope(method, self._file_scope)
        for check in (statement_flaws, name_flaws, type_flaws):
            yield from check(scope)

    @cached_property
    def _original_flaws(self) -> set[str]:
        original = detach(self._method.data, like=self._method)
        return set(self._flaws(original)) if original else set()

    def flaw(self, fixed: bytes, words: Sequence[str]) -> str:
        """Returns the error that the fix brings in, or an empty string. `words` are its expected tokens."""
        method = detach(fixed, like=self._method)
        if method is None or method.words != tuple(words):
            return "it breaks the syntax"
        if method.signature != self._method.signature:
            return "it changes the method's name or parameters"
        try:
            return next((flaw for flaw in self._flaws(method) if flaw not in self._original_flaws), "")
        except RecursionError:
            return "it is nested too deeply to be judged"
