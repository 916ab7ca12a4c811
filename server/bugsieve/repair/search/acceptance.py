"""Decides which of the patches that pass the tests has earned `accepted`.

Patches that behave alike are one hypothesis. One is accepted if it outweighs all its rivals together, and if
the tests are strict enough that passing them is unlikely to be luck.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from bugsieve.execution.suite import Behaviour

_LEAST_SHARE = 0.6
"""Of the likelihood of all passing patches, which the accepted behaviour must hold."""
_MOST_LUCK, _FEW_RIVALS = 0.05, 2
"""The largest share of the tested candidates that may pass with another behaviour, unless they are so few."""
_NEEDLESS_CHANGE = 0.15
"""Multiplies a patch's likelihood if a rival mends the tests while it changes less of the behaviour."""
_SERIOUS_RIVAL = 0.25
"""That rival must have this share of the patch's likelihood, since a mere fit to the test changes least."""


class Passer(NamedTuple):
    likelihood: float
    """How likely it was to be the fix, before any test ran."""
    behaviour: Behaviour | None


class Standing(NamedTuple):
    confidence: float
    doubt: str
    """Why it is not accepted, if it is not."""


def _changed_inputs(behaviour: Behaviour, original: Behaviour) -> frozenset[int]:
    return frozenset(n for n, (new, old) in enumerate(zip(behaviour, original, strict=True)) if new != old)


def _needlessly_wide(
    weights: Mapping[Hashable, float], known: set[Behaviour], original: Behaviour
) -> list[Behaviour]:
    """The original is right on most inputs, so a patch should not change more of them than it has to."""
    changed = {behaviour: _changed_inputs(behaviour, original) for behaviour in known}
    return [
        behaviour
        for behaviour, inputs in changed.items()
        if any(
            fewer and fewer < inputs and weights[other] >= _SERIOUS_RIVAL * weights[behaviour]
            for other, fewer in changed.items()
        )
    ]


def _doubt(rivals: int) -> str:
    others = "another patch" if rivals == 1 else f"{rivals} other patches"
    return (
        f"{others} with other behaviour pass{'es' if rivals == 1 else ''} too; one more test would settle it"
    )


def standings(passers: Sequence[Passer], original: Behaviour | None, tested: int) -> list[Standing]:
    """`tested` counts all the candidates that the tests have judged."""
    keys = [one.behaviour or number for number, one in enumerate(passers)]
    weights: dict[Hashable, float] = defaultdict(float)
    for key, one in zip(keys, passers, strict=True):
        weights[key] += one.likelihood
    known = {one.behaviour for one in passers if one.behaviour}
    for behaviour in _needlessly_wide(weights, known, original) if original else ():
        weights[behaviour] *= _NEEDLESS_CHANGE
    found = []
    for key in keys:
        rivals, share = len(keys) - keys.count(key), weights[key] / sum(weights.values())
        is_accepted = share >= _LEAST_SHARE and rivals <= max(_MOST_LUCK * tested, _FEW_RIVALS)
        luck = (rivals + 1) / (tested + 2)
        found.append(Standing(share * (1 - luck), "" if is_accepted else _doubt(rivals)))
    return found
