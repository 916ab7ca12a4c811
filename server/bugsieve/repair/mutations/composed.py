"""Expressions, tests and statements that the method nowhere holds, built from its variables.

They are too many and too seldom right to be offered unseen, so only the search with tests tries them.
"""

from collections.abc import Iterator
from itertools import islice, permutations, product

from bugsieve.java.diff import Hunk
from bugsieve.java.flow import completes
from bugsieve.java.scope import BOXES, INTEGERS, NUMBERS
from bugsieve.repair.mutations.guesses import fits
from bugsieve.repair.mutations.ingredients import (
    BINDS,
    PRIMARY,
    Ingredients,
    Mutation,
    Value,
    Words,
    distinct,
    is_literal,
    is_name,
)
from bugsieve.repair.mutations.library import signatures
from bugsieve.repair.mutations.values import length_of, numbers_at

_VARIABLES, _OPERANDS, _FILLINGS = 8, 6, 6
_EFFECTS = ("add", "put", "remove", "append", "push", "pop", "poll", "set", "reverse", "clear")


def _variables(ingredients: Ingredients, place: int) -> list[Value]:
    return list(islice(filter(is_name, ingredients.values_at(place)), _VARIABLES))


def _fillings(ingredients: Ingredients, place: int, wanted: str) -> list[Words]:
    suited = (v for v in ingredients.values_at(place) if v.type and fits(v.type, wanted) and v.type != "null")
    return [value.words for value in islice(suited, _FILLINGS)]


def _calls(ingredients: Ingredients, place: int, receiver: Value, owner: str) -> Iterator[Value]:
    """Of each known method of it, with what is at hand for the arguments."""
    declared = ingredients.variable(receiver.words[0], ingredients.method.tokens[place].start)
    for name, parameters, result in signatures(owner):
        *wanted, given = (ingredients.guesses.argument(kind, declared) for kind in (*parameters, result))
        for arguments in islice(
            product(*(_fillings(ingredients, place, kind) for kind in wanted)), 2 * _FILLINGS
        ):
            listed = [word for words in arguments for word in (",", *words)][1:]
            yield Value((*receiver.bound(PRIMARY), ".", name, "(", *listed, ")"), BOXES.get(given, given))


def _values(ingredients: Ingredients, place: int) -> Iterator[Value]:
    variables, numbers = _variables(ingredients, place), numbers_at(ingredients, place, _OPERANDS)
    for number in numbers:
        yield from (
            Value((*number.words, sign, by), number.type, BINDS[sign])
            for sign, by in ("+1", "-1", "/2", "*2", "%2")
        )
    for left, right in permutations(numbers[:4], 2):
        yield from (Value((*left.words, sign, *right.words), left.type, BINDS[sign]) for sign in "+-*/%")
    for variable in variables:
        if variable.type.endswith("[]"):
            length = length_of(variable) or variable
            indexes = [("0",), (*length.words, "-", "1"), *(v.words for v in variables if v.type in INTEGERS)]
            yield from (Value((*variable.words, "[", *index, "]"), variable.type[:-2]) for index in indexes)
        yield from _calls(ingredients, place, variable, variable.type)
    yield from _calls(ingredients, place, Value(("Character",), ""), "Character")


def _tests(ingredients: Ingredients, place: int, composed: list[Value]) -> Iterator[Value]:
    at_hand = [v for v in ingredients.values_at(place) if v.binds >= BINDS["+"] and v.type in NUMBERS]
    subjects = distinct((v for v in at_hand if not is_literal(v)), _OPERANDS)
    bounds = distinct(
        [Value(("0",), "int"), Value(("1",), "int"), Value(("2",), "int"), *at_hand], 3 + 2 * _OPERANDS
    )
    for subject in subjects:
        for sign in ("==", "!=", "<", "<=", ">", ">="):
            yield from (
                Value((*subject.words, sign, *v.words), "boolean", BINDS[sign])
                for v in bounds
                if v != subject
            )
        yield from (
            Value((*subject.bound(BINDS["%"]), "%", "2", sign, "0"), "boolean", BINDS[sign])
            for sign in ("==", "!=")
        )
    for value in (one for one in composed if one.type == "boolean"):
        yield from (value, Value(("!", *value.words), "boolean"))


def _expressions(ingredients: Ingredients) -> Iterator[Mutation]:
    for site in ingredients.targets:
        value, kind = site.value, site.value.type
        if site.role in ("target", "statement") or site.node.type.startswith(("paren", "assign")) or not kind:
            continue
        composed = list(_values(ingredients, site.start))
        if kind == "boolean":
            for test in _tests(ingredients, site.start, composed):
                yield site.becomes("other test", test.words, test.binds)
                for sign in ("&&", "||") if site.needs <= BINDS["||"] else ():
                    yield site.becomes(
                        f"clause after {sign}", (*value.bound(BINDS[sign]), sign, *test.words), BINDS[sign]
                    )
            continue
        if site.end - site.start <= 8:
            for other in (
                one
                for one in (*ingredients.values_at(site.start), *composed)
                if one.type and fits(one.type, kind)
            ):
                yield site.becomes("expression to borrowed", other.words, other.binds)
        if kind in NUMBERS and site.needs <= BINDS["+"] and not is_literal(value):
            for sign, words in product("+-*/%", _fillings(ingredients, site.start, kind)):
                yield site.becomes("term added", (*value.bound(BINDS[sign]), sign, *words), BINDS[sign])
        elif value.binds == PRIMARY:
            longer = (call for call in _calls(ingredients, site.start, value, kind) if call.type == kind)
            yield from (site.becomes("call appended", call.words) for call in longer)


def _statements(ingredients: Ingredients) -> Iterator[Mutation]:
    for block, listed in ingredients.blocks:
        places = [ingredients.span(one)[0] for one in listed]
        places += [ingredients.span(block)[1] - 1] * (block.type == "block" and completes(block))
        for place in filter(ingredients.focus.__contains__, places):
            for variable in _variables(ingredients, place):
                calls = (
                    c
                    for c in _calls(ingredients, place, variable, variable.type)
                    if c.words[2].startswith(_EFFECTS)
                )
                yield from (("call made", (Hunk(place, place, (*call.words, ";")),)) for call in calls)
                if variable.type.endswith("List"):
                    yield (
                        "sorted",
                        (
                            Hunk(
                                place, place, ("Collections", ".", "reverse", "(", *variable.words, ")", ";")
                            ),
                        ),
                    )
                for sign, words in product(
                    ("=", "+=") if variable.type in (*NUMBERS, "String") else "=",
                    _fillings(ingredients, place, variable.type),
                ):
                    yield "assigned", (Hunk(place, place, (*variable.words, sign, *words, ";")),)
        for statement in (
            one for one in listed if one.type.startswith(("expression", "return", "break", "continue"))
        ):
            start, end = ingredients.span(statement)
            for test in (
                _tests(ingredients, start, list(_values(ingredients, start)))
                if start in ingredients.focus and completes(statement)
                else ()
            ):
                yield (
                    "guarded",
                    (Hunk(start, start, ("if", "(", *test.words, ")", "{")), Hunk(end, end, ("}",))),
                )


GENERATORS = (_expressions, _statements)
