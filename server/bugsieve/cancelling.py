"""How long work reports its progress, and stops once nobody waits for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[str, int, int], None]
"""It is told a step, how much of it is done, and of how much, or 0."""
_checks: ContextVar[tuple[Callable[[], None], ...]] = ContextVar("checks", default=())


def check_cancelled() -> None:
    """Raises if the work is no longer wanted."""
    for check in _checks.get():
        check()


@contextmanager
def stopped_by(check: Callable[[], None]) -> Iterator[None]:
    """Inside it, `check_cancelled` calls `check`, which raises to stop the work."""
    token = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(token)
