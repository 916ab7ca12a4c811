"""The `invalid` filter: the flaws that an edit brings into a method, where the file makes them evident."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from bugsieve.java.scope import Declared, Scope
from bugsieve.java.source import Method, detach
from bugsieve.repair.filters.flaws.names import name_flaws
from bugsieve.repair.filters.flaws.statements import statement_flaws
from bugsieve.repair.filters.flaws.types import type_flaws


class _Detached(Scope):
    """A method parsed on its own, which is far quicker than its file, with the file's names around it."""

    def __init__(self, method: Method, home: Scope) -> None:
        super().__init__(method)
        self._home = home
        self.is_open = home.is_open
        self.imports = home.imports

    def variable(self, name: str, offset: int) -> Declared | None:
        return super().variable(name, offset) or self._home.variable(name, self._home.method.start)

    def field(self, name: str) -> Declared | None:
        return self._home.field(name)

    def methods(self, name: str) -> list[Declared]:
        return self._home.methods(name)


class Validity:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._home = Scope(method)

    def _flaws(self, method: Method) -> Iterator[str]:
        scope = _Detached(method, self._home)
        for check in (statement_flaws, name_flaws, type_flaws):
            yield from check(scope)

    @cached_property
    def _known(self) -> set[str]:
        original = detach(self._method.data)
        return set(self._flaws(original)) if original else set()

    def flaw(self, fixed: bytes, words: Sequence[str]) -> str:
        """Why the fixed method, which should have these tokens, cannot stand. Nothing if it may."""
        method = detach(fixed)
        if method is None or method.words != tuple(words):
            return "it breaks the syntax"
        if method.signature != self._method.signature:
            return "it changes the method's name or parameters"
        try:
            return next((flaw for flaw in self._flaws(method) if flaw not in self._known), "")
        except RecursionError:
            return "it is nested too deeply to be judged"
