"""How the tests of one class ended, and what a change did to that."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from bugsieve.execution.builds.reports import ReportedTest
from bugsieve.execution.runner import CaseResult, without_hashes

_PARAMETERS = re.compile(r"(?<=[\w$])[\[({].*", re.DOTALL)
_NO_ASSERTION = re.compile(r"(?![\w.$]*(?:Assert|Comparison|Failures|Overflow|mockito))[\w.$]+Error\b")


class Outcomes(msgspec.Struct):
    """A test's name is `package.Class#method`. A failure outside any test, as in a set-up, has no method."""

    passed: dict[str, int] = {}
    """How often each test passed, since one with parameters runs many times."""
    failed: dict[str, tuple[str, str]] = {}
    """The name and the message of each failure, by an id that tells a test's parameters apart."""

    @property
    def failing(self) -> dict[str, str]:
        """Each test that fails, with its first message."""
        return dict(reversed(self.failed.values()))

    @property
    def count(self) -> int:
        return sum(self.passed.values()) + len(self.failed)

    @property
    def may_be_environmental(self) -> bool:
        """True if an error such as a missing class hints that the build sets the tests up otherwise."""
        return any(_NO_ASSERTION.match(message) for _, message in self.failed.values())

    def has_failures_of(self, other: "Outcomes") -> bool:
        """A build's report may name a test by its display name, and then only numbers can be compared."""
        own, others = ({name.partition("#")[2] for name in one.failing} for one in (self, other))
        known = {name.partition("#")[2] for name in (*other.passed, *other.failing)}
        return (
            own == others
            if own <= known
            else bool(own) == bool(others) and len(self.failed) <= len(other.failed)
        )


class Difference(NamedTuple):
    mended: list[str]
    broken: dict[str, str]
    """With their messages."""
    failing: dict[str, str]
    """Those that failed before too."""
    gone: list[str]
    """Those that passed before, and did not run."""


def _outcomes(tests: Iterable[tuple[str, str, str]]) -> Outcomes:
    passed, failed = Counter[str](), {}
    for identity, name, failure in tests:
        if failure:
            failed[without_hashes(identity)] = name, failure
        else:
            passed[name] += 1
    return Outcomes(dict(passed), failed)


def plain_name(name: str) -> str:
    """Returns a test's name without its parameters."""
    return _PARAMETERS.sub("", name)


def outcomes_of(cases: Iterable[CaseResult]) -> Outcomes:
    return _outcomes((case.id, plain_name(case.name), case.failure) for case in cases)


def reported_outcomes(tests: Iterable[ReportedTest]) -> Outcomes:
    return _outcomes(
        (f"{one.holder}#{one.name}", f"{one.holder}#{one.method or one.name}", one.failure) for one in tests
    )


def merged(classes: Iterable[Outcomes]) -> Outcomes:
    whole = Outcomes()
    for one in classes:
        whole.passed |= one.passed
        whole.failed |= one.failed
    return whole


def difference(before: Outcomes, after: Outcomes) -> Difference:
    """A new test that fails is broken, unless its class failed in its set-up before."""
    old, new = before.failing, after.failing
    never_ran = {name for name in old if name.endswith("#")}
    broken = {
        name: message
        for identity, (name, message) in reversed(after.failed.items())
        if identity not in before.failed
        if name in before.passed or name[: name.index("#") + 1] not in never_ran
    }
    has_run = [name for name in old if name in after.passed or (name in never_ran and after.passed)]
    return Difference(
        [name for name in has_run if name not in new],
        broken,
        {name: message for name, message in new.items() if name not in broken},
        [name for name in before.passed if name not in after.passed and name not in new],
    )
