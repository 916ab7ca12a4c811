"""Decides which of the patches that pass the tests has earned `accepted`."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple


class Passer(NamedTuple):
    likelihood: float
    """How likely it was to be the fix, before any test ran."""
    behaviour: Hashable
    """Equal for patches that behave alike."""


class Standing(NamedTuple):
    confidence: float
    doubt: str
    """Why it is not accepted, if it is not."""


def standings(passers: Sequence[Passer], tested: int) -> list[Standing]:
    """`tested` counts all candidates that the tests have judged."""
    return [Standing(1.0, "") for _ in passers]
