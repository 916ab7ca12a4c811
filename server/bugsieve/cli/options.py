"""The options that name the user's tests."""

from typing import NamedTuple

from bugsieve.api import InputError


class TestOptions(NamedTuple):
    command: str | None
    junit: tuple[str, ...]
    classpath: str | None
    budget: float | None
    unconfined: bool

    def checked(self) -> "TestOptions | None":
        """Returns None if no test is named."""
        names = tuple(name for listed in self.junit for name in listed.replace(",", " ").split())
        if self.command is not None and self.junit:
            raise InputError("give --test or --junit, not both")
        if self.classpath is not None and not self.junit:
            raise InputError("--classpath goes with --junit")
        if self.command is None and not self.junit:
            if self.budget or self.unconfined:
                raise InputError(
                    f"{'--budget' if self.budget else '--unconfined'} goes with --test or --junit"
                )
            return None
        if not names and not (self.command or "").strip():
            raise InputError(f"{'--junit' if self.junit else '--test'} is empty")
        return self._replace(junit=names)
