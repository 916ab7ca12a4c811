"""How long work reports its progress, and stops once nobody waits for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[str, int, int], None]
"""A callback that takes a step's name, the units done, and the total units, or 0 if that is unknown."""
_checks: ContextVar[tuple[Callable[[], None], ...]] = ContextVar("checks", default=())


def check_cancelled() -> None:
    """Raises if the work is no longer wanted."""
    for check in _checks.get():
        check()


@contextmanager
def cancellation_scope(check: Callable[[], None]) -> Iterator[None]:
    """Inside it, `check_cancelled` calls `check`, which raises to stop the work."""
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)
