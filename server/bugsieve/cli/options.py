"""The options that name the user's tests."""

from collections.abc import Iterator
from contextlib import contextmanager

from bugsieve.api import ConfinementError, InputError
from bugsieve.api.tests import Tests


def read_tests(
    command: str | None,
    junit: tuple[str, ...],
    failing: bool,
    classpath: str | None,
    budget: float | None,
    unconfined: bool,
) -> Tests:
    names = tuple(name for listed in junit for name in listed.replace(",", " ").split())
    kinds = {"--test": command is not None, "--junit": bool(junit), "--failing": failing}
    if len(given := [option for option, is_given in kinds.items() if is_given]) > 1:
        raise InputError(f"give {given[0]} or {given[1]}, not both")
    if given and not (names or failing or (command or "").strip()):
        raise InputError(f"{given[0]} is empty")
    if classpath is not None and command is not None:
        raise InputError("--classpath goes with --junit or --failing")
    return Tests(command or "", names, failing, classpath or "", budget, unconfined)


def if_named(tests: Tests) -> Tests | None:
    """For a command that runs tests only if it is told which."""
    if tests.are_named:
        return tests
    if tests.classpath:
        raise InputError("--classpath goes with --junit or --failing")
    if tests.budget or tests.unconfined:
        raise InputError(
            f"{'--budget' if tests.budget else '--unconfined'} goes with --junit, --failing or --test"
        )
    return None


@contextmanager
def naming_the_remedy(what_runs: str) -> Iterator[None]:
    try:
        yield
    except ConfinementError as error:
        raise InputError(f"{error}; --unconfined would run {what_runs} with your full rights") from None
