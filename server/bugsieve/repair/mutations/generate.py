"""Applies every mutation operator to a method."""

import itertools
from collections import defaultdict
from itertools import islice

from bugsieve.java.diff import Hunk
from bugsieve.java.features import Features
from bugsieve.java.source import Method
from bugsieve.repair.mutations import calls, conditions, operators, statements, synthesis, values
from bugsieve.repair.mutations.ingredients import Ingredients, Mutation

MAX_TOKENS = 1200
"""Of a longer method, only so many tokens around the hint are changed."""
_MAX_SYNTHESIZED = 60_000
_MUTATORS = [one for module in (operators, values, calls, conditions, statements) for one in module.MUTATORS]


def _in_every_copy(method: Method, mutations: list[Mutation]) -> list[Mutation]:
    """Returns mutations that make the same small edit at each place where the same tokens repeat."""
    words = method.words
    copies: dict[tuple[object, ...], dict[int, Hunk]] = defaultdict(dict)
    for kind, (hunk, *others) in mutations:
        if not others and len(hunk.words) <= 5 and words[hunk.start - 1] not in (";", "{", "}"):
            copies[kind, words[hunk.start - 2 : hunk.end + 1], hunk.words][hunk.start] = hunk
    found = ((key[0], sorted(hunks.values())) for key, hunks in copies.items() if len(hunks) > 1)
    return [
        (f"each {kind}", tuple(hunks))
        for kind, hunks in found
        if all(first.end < second.start for first, second in itertools.pairwise(hunks))
    ]


def mutations(method: Method, features: Features, hint: range | None, wide: bool = False) -> list[Mutation]:
    """Returns the method's mutations. `wide` adds synthesized code."""
    length = len(method.words)
    first = max(min((hint.start if hint else 0) - MAX_TOKENS // 2, length - MAX_TOKENS), 0)
    ingredients = Ingredients(method, features, range(first, min(first + MAX_TOKENS, length)))
    found = [
        one for mutator in _MUTATORS for one in mutator(ingredients) if one[1][0].start in ingredients.focus
    ]
    found += _in_every_copy(method, found)
    more = (one for mutator in synthesis.MUTATORS for one in mutator(ingredients)) if wide else ()
    return [*found, *islice(more, _MAX_SYNTHESIZED)]
